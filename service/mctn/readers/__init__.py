"""From a file's bytes to turns or rows. Nothing here knows a model."""
