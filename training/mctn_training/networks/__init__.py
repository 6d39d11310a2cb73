"""The torch modules that recipes compose."""
