"""From a file's bytes to turns or rows. Nothing here knows a model."""

from mctn.readers.call import Call, PendingCall, Turn
from mctn.readers.columns import ROLES, ColumnError
from mctn.readers.formats import kind_of
from mctn.readers.sources import (
    ExactNumber,
    Frame,
    Row,
    Source,
    Table,
    calls_in,
    is_transcript_json,
    open_source,
    read_call,
    text_size,
)

__all__ = [
    "ROLES",
    "Call",
    "ColumnError",
    "ExactNumber",
    "Frame",
    "PendingCall",
    "Row",
    "Source",
    "Table",
    "Turn",
    "calls_in",
    "is_transcript_json",
    "kind_of",
    "open_source",
    "read_call",
    "text_size",
]
