"""From turns to sentences, and from their predictions to speakers, topics and calls."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    # The doors that have not moved to mctn.pipeline yet still import these names from here.
    if name in ("Transcript", "read_transcript"):
        return getattr(import_module("mctn.conversation.transcript"), name)
    if name in ("TranscriptResult", "predict_transcript", "summarise"):
        return getattr(import_module("mctn.conversation.result"), name)
    raise AttributeError(name)
