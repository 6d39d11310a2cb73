"""What every reader makes of a file: a call, which is a list of turns."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from mctn.errors import InputError

SkippedKind = Literal[
    "annotations", "repeats", "headers", "notices", "quotes", "empty", "unreadable_times"
]


@dataclass(slots=True)
class Turn:
    """Words from one speaker: a message, a paragraph, a caption, or a single timed word."""

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    # Captions mark a change of speaker with ">>" or a dash, without saying who it is.
    new_voice: bool = False
    # What the file says that the speaker is, in its own words, such as "user" or "AGENT".
    role: str | None = None
    # A message that was sent on its own. No sentence runs into it or out of it.
    separate: bool = False


@dataclass
class Call:
    """One conversation, with a count of everything in its file that was not speech."""

    format: str
    turns: list[Turn] = field(default_factory=list)
    skipped: Counter[SkippedKind] = field(default_factory=Counter)
    # Each turn is scored as it stands, as exactly one segment.
    verbatim: bool = False
    # For a table, the name of the column that was read for each role.
    columns: dict[str, str] | None = None
    # When the first turn was, if the file gives dates.
    date: datetime | None = None


@dataclass
class PendingCall:
    """A call that has been found. `read` can run in another process, and fails for it alone."""

    name: str | None
    read: Callable[[], Call]
    # Roughly how many characters there are to read.
    size: int = 0
    # In a table, the first cell of each column that is not blank in its rows.
    fields: dict[str, Any] = field(default_factory=dict)


def broken(line: int, cause: str) -> InputError:
    """The error for a fault at a known line of a file."""
    return InputError("broken_file", f"Line {line} {cause}.")
