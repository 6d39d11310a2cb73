"""Transcripts in; who felt what, and when, out.

bytes → a reader (captions, plain, vendors, calls) → turns → sentences → predictions → roll-up
"""

from mctn.conversation.result import TranscriptResult, predict_transcript, summarise
from mctn.conversation.transcript import Transcript, read_transcript

__all__ = ["Transcript", "TranscriptResult", "predict_transcript", "read_transcript", "summarise"]
