"""Each variant as a fusion of modalities, composed from the shared parts."""
