"""One example, whatever corpus it came from."""

import zlib
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mctn.schema import LABELS

Split = Literal["train", "valid", "test"]
Features = NDArray[np.float32]

NEGATIVE, NEUTRAL, POSITIVE = range(3)
CLASSES = {label: index for index, label in enumerate(LABELS)}


@dataclass(slots=True)
class Row:
    """Any target may be missing. `features` maps a modality to an array of steps x width.

    `parts` are the sentences that a composed text was made from.
    """

    text: str
    split: Split = "train"
    score: float | None = None
    label: int | None = None
    features: dict[str, Features] = field(default_factory=dict)
    teacher: float | None = None
    corpus: int = 0
    parts: tuple[str, ...] = ()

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
