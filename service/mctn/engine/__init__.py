"""Runs graphs: the runtime, batching and scheduling."""
