"""From a body's bytes to what it asks for. `submissions` decides which kind of body it is."""
