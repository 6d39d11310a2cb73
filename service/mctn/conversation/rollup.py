"""One verdict for many sentences: a speaker's, a call's or a long text's."""

import numpy as np
from numpy.typing import ArrayLike

from mctn.calibration import Calibration
from mctn.schema import Prediction

_PLAIN_WEIGHT = 0.1
_SCALE = Calibration(threshold=0.6, temperature=0.3)


def roll_up(scores: ArrayLike, words: ArrayLike) -> float:
    """The score of sentences in the order they were said, given each one's score and length."""
    values = np.asarray(scores, float)
    if not len(values):
        return 0.0
    weights = (_PLAIN_WEIGHT + values**2) * np.minimum(words, 4)
    return float(np.average(values, weights=weights))


def verdict(score: float) -> Prediction:
    """The label and probabilities of a rolled-up score."""
    return _SCALE.predict(score)
