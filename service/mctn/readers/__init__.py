"""From a file's bytes to turns or rows. Nothing here knows a model."""

from mctn.readers.call import Call, PendingCall, Turn
from mctn.readers.columns import ROLES, TEXT_COLUMNS, ColumnError, find_column
from mctn.readers.grids.grid import Frame, Row, cell_text
from mctn.readers.grids.json_rows import ExactNumber
from mctn.readers.kinds import kind_of
from mctn.readers.sources import (
    Source,
    calls_in,
    is_transcript_json,
    open_source,
    read_call,
    text_size,
)
from mctn.readers.tables import Table, open_table

__all__ = [
    "ROLES",
    "TEXT_COLUMNS",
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
    "cell_text",
    "find_column",
    "is_transcript_json",
    "kind_of",
    "open_source",
    "open_table",
    "read_call",
    "text_size",
]
