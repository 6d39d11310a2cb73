"""The mean of some scores, and how sure it is."""

import math
from collections import Counter
from typing import Any

from mctn.schema import LABELS, MAX_SCORE

# Three calls can agree by chance, and their own spread would then promise too much. So every
# group's spread is blended with that of a few typical scores, which soon cease to matter.
_TYPICAL_SPREAD = 1.5
_TYPICAL_COUNT = 4


class Scores:
    """A running total of scores and their labels."""

    __slots__ = ("count", "labels", "squares", "total")

    def __init__(self) -> None:
        self.count = 0
        self.total = self.squares = 0.0
        self.labels: Counter[str | None] = Counter()

    def add(self, score: float, label: str | None) -> None:
        """Count one more."""
        self.count += 1
        self.total += score
        self.squares += score**2
        self.labels[label] += 1

    def figures(self) -> dict[str, Any]:
        """The fields of `Figures`. There must be at least one score."""
        mean = self.total / self.count
        freedom = self.count - 1 + _TYPICAL_COUNT
        deviations = self.squares - mean * self.total + _TYPICAL_COUNT * _TYPICAL_SPREAD**2
        margin = _student_t(freedom) * math.sqrt(deviations / freedom / self.count)
        return {
            "count": self.count,
            "score": round(mean, 4),
            "low": round(max(-MAX_SCORE, mean - margin), 4),
            "high": round(min(MAX_SCORE, mean + margin), 4),
            **{label: self.labels[label] for label in LABELS},
        }


def _student_t(freedom: int) -> float:
    """How many standard errors hold 95% of means: the first terms of Student's t as a series."""
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
