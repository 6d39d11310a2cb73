"""What every reader makes of a file: a list of turns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from mctn.errors import InputError


@dataclass(slots=True)
class Turn:
    """Words from one speaker: a paragraph, a caption, or a single timed word."""

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    # Captions mark a change of speaker with ">>" or a dash, without saying who it is.
    new_voice: bool = False


Skipped = Counter[Literal["annotations", "repeats", "headers", "empty", "unreadable_times"]]


@dataclass
class Reading:
    """One call. If it is `final`, each turn is scored as it stands."""

    format: str
    turns: list[Turn] = field(default_factory=list)
    skipped: Skipped = field(default_factory=Counter)
    final: bool = False


def broken(line: int, cause: str) -> InputError:
    return InputError("broken_file", f"Line {line} {cause}.")
