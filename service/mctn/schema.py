"""The shapes that go in and come out, each defined once."""

from dataclasses import dataclass
from typing import NamedTuple

from mctn.errors import InputError

LABELS = ("negative", "neutral", "positive")
MAX_SCORE = 3.0


class Utterance(NamedTuple):
    """What someone said, and the question that it answers, if any."""

    text: str
    question: str | None = None


@dataclass(slots=True)
class Target:
    """A thing that is talked about, and the feeling toward it."""

    text: str
    offset: int
    length: int
    score: float
    label: str


@dataclass(slots=True)
class Reason:
    """A word, and how far it moved the score."""

    text: str
    offset: int
    length: int
    weight: float


@dataclass(slots=True)
class Prediction:
    """A result, or nulls and an `error` for an item with nothing to judge."""

    score: float | None
    label: str | None
    probabilities: dict[str, float] | None
    error: InputError | None = None
    targets: list[Target] | None = None
    mixed: bool | None = None
    reasons: list[Reason] | None = None
