"""The mean of some scores, and how sure it is."""

import math
from collections.abc import Sequence
from typing import Any

from mctn.schema import LABELS, MAX_SCORE

# Three calls can agree by chance, and their own spread would then promise too much. So every
# group's spread is blended with that of a few typical scores, which soon cease to matter.
_TYPICAL_SPREAD = 1.5
_TYPICAL_COUNT = 4


def figures_of(scores: Sequence[float], labels: Sequence[str | None]) -> dict[str, Any]:
    """The fields of `Figures`. There must be at least one score."""
    mean = math.fsum(scores) / len(scores)
    freedom = len(scores) - 1 + _TYPICAL_COUNT
    squares = sum((score - mean) ** 2 for score in scores) + _TYPICAL_COUNT * _TYPICAL_SPREAD**2
    margin = _student_t(freedom) * math.sqrt(squares / freedom / len(scores))
    return {
        "count": len(scores),
        "score": round(mean, 4),
        "low": round(max(-MAX_SCORE, mean - margin), 4),
        "high": round(min(MAX_SCORE, mean + margin), 4),
        **{label: labels.count(label) for label in LABELS},
    }


def _student_t(freedom: int) -> float:
    """How many standard errors hold 95% of means: the first terms of Student's t as a series."""
    return 1.96 + 2.372 / freedom + 2.823 / freedom**2 + 2.556 / freedom**3
