"""Sentiment of what people say, from the words alone."""

from mctn.errors import BundleError, DeviceError, InputError, MctnError
from mctn.model import Model, load
from mctn.schema import Prediction, TranscriptResult, Utterance

__all__ = [
    "BundleError",
    "DeviceError",
    "InputError",
    "MctnError",
    "Model",
    "Prediction",
    "TranscriptResult",
    "Utterance",
    "load",
]
