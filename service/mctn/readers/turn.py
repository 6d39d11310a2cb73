"""What every reader makes of a file: a list of turns."""

from collections import Counter
from dataclasses import dataclass, field

from mctn.readers.call import Skipped, Turn, broken

__all__ = ["Reading", "Turn", "broken"]


@dataclass
class Reading:
    """One call. If it is `final`, each turn is scored as it stands."""

    format: str
    turns: list[Turn] = field(default_factory=list)
    skipped: Skipped = field(default_factory=Counter)
    final: bool = False
