"""One verdict for many sentences: a speaker's, a call's or a long text's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mctn.calibration import Calibration
from mctn.schema import Prediction


class Constants(NamedTuple):
    """`benchmarks/chats.py` fits these to rated chats."""

    # A sentence weighs 1, plus this times the square of its score.
    feeling: float = 1.0
    # People are polite by default, so the feeling in a complaint counts this many times.
    complaint: float = 2.0
    # The last sentence weighs this many times as much as the first.
    ending: float = 3.0
    # The least that a call weighs. Neutral makes up the rest, so one remark is not a verdict.
    least: float = 32.0


_FITTED = Constants()
# A call has its full least weight once it has this many sentences after the first.
_SENTENCES_FOR_THE_LEAST = 3
# With fewer words than this, as in "yeah", a plain sentence does less to dilute the others.
_FULL_WORDS = 4
# A verdict is neutral when it would round to zero.
_SCALE = Calibration(threshold=0.5, temperature=0.2)


def roll_up(scores: ArrayLike, words: ArrayLike, constants: Constants = _FITTED) -> float:
    """The score of sentences in the order they were said, given each one's score and length."""
    values = np.asarray(scores, float)
    count = len(values)
    if not count:
        return 0.0
    feeling = constants.feeling * values**2 * np.where(values < 0, constants.complaint, 1)
    lateness = constants.ending ** ((np.arange(count) + 0.5) / count - 0.5)
    weights = (np.clip(words, 1, _FULL_WORDS) / _FULL_WORDS + feeling) * lateness
    least = constants.least * min(1, (count - 1) / _SENTENCES_FOR_THE_LEAST)
    return float((weights * values).sum() / max(weights.sum(), least))


def verdict(score: float) -> Prediction:
    """The label and probabilities of a rolled-up score."""
    return _SCALE.predict(score)
