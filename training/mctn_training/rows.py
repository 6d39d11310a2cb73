"""One example, whatever corpus it came from."""

import zlib
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctn.schema import LABELS

Split = Literal["train", "valid", "test"]
Features = NDArray[np.float32]

NEGATIVE, NEUTRAL, POSITIVE = range(3)
CLASSES = {label: index for index, label in enumerate(LABELS)}


class Mark(NamedTuple):
    """A target: its characters in the text, and the class of the feeling toward it."""

    start: int
    end: int
    label: int


@dataclass(slots=True)
class Row:
    """Anything to learn may be missing. `features` maps a modality to an array of steps x width.

    `marks` is None where nobody looked for targets, and empty where there are none. `parts` are the
    sentences that a composed text was made from. A teacher reads `english` in place of a translated
    text. `rationale` is the characters that people marked as the reason for their label.
    """

    text: str
    split: Split = "train"
    score: float | None = None
    label: int | None = None
    features: dict[str, Features] = field(default_factory=dict)
    teacher: float | None = None
    teacher_neutral: float | None = None
    corpus: int = 0
    parts: tuple[str, ...] = ()
    question: str | None = None
    marks: tuple[Mark, ...] | None = None
    english: str | None = None
    rationale: tuple[int, int] | None = None

    @property
    def is_labelled(self) -> bool:
        return self.score is not None or self.label is not None

    @property
    def true_class(self) -> int:
        """The label, or else the score's class: neutral when it rounds to zero."""
        if self.label is not None:
            return self.label
        assert self.score is not None
        return NEUTRAL if abs(self.score) <= 0.5 else POSITIVE if self.score > 0 else NEGATIVE

    @property
    def true_value(self) -> float:
        """The score, or else the class as -1, 0 or 1."""
        return self.true_class - 1 if self.score is None else self.score


def lottery(key: str) -> float:
    """A number in [0, 1) that is always the same for the same key."""
    return zlib.crc32(key.encode(errors="replace")) / 2**32


def hold_out(key: str, share: float) -> Split:
    """For a corpus with no validation split: rows that share a key stay together."""
    return "valid" if lottery(f"{key} held out") < share else "train"
