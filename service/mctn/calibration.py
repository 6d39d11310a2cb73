"""From a score to a label and probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mctn.schema import MAX_SCORE, Prediction


@dataclass(frozen=True)
class Calibration:
    """An ordinal scale: neutral lies within `threshold` of zero, blurred by `temperature`.

    The band is symmetric, so the most probable class never contradicts the score's sign.
    """

    threshold: float
    temperature: float

    def predict(self, score: float) -> Prediction:
        if math.isnan(score):
            raise ArithmeticError("The model gave a score that is not a number.")
        score = max(-MAX_SCORE, min(MAX_SCORE, score))
        width = 2 * self.temperature
        negative = 0.5 - 0.5 * math.tanh((self.threshold + score) / width)
        positive = 0.5 - 0.5 * math.tanh((self.threshold - score) / width)
        neutral = 1 - negative - positive
        if neutral >= negative and neutral >= positive:
            label = "neutral"
        else:
            label = "positive" if score > 0 else "negative"
        probabilities = {"negative": negative, "neutral": neutral, "positive": positive}
        return Prediction(score, label, probabilities)


def combine(scores: Sequence[float], lengths: Sequence[int]) -> float:
    """One score for the pieces of a long text, in which neutral filler counts for little."""
    weights = [
        length * (0.01 + score**2 / (1 + score**2))
        for score, length in zip(scores, lengths, strict=True)
    ]
    return sum(score * weight for score, weight in zip(scores, weights, strict=True)) / sum(weights)
