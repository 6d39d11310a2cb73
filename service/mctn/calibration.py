"""From a network's outputs to a label and probabilities."""

import math
from dataclasses import dataclass

from mctn.schema import MAX_SCORE, Prediction

# Numbers are rounded to this many decimal places, which is far finer than any model can tell.
PLACES = 5
_UNITS = 10.0**PLACES


@dataclass(frozen=True)
class Calibration:
    """The most probable class never contradicts the score's sign.

    From a score alone, neutral lies within `threshold` of zero, blurred by `temperature`. A network
    with a class head also gives a neutrality. Then neutral lies where that exceeds `threshold`,
    blurred by `neutral_temperature`, and the score divides what is left between the two signs.
    """

    threshold: float
    temperature: float
    neutral_temperature: float | None = None

    def __post_init__(self) -> None:
        band_or_blur = (
            self.threshold if self.neutral_temperature is None else self.neutral_temperature
        )
        if not (self.temperature > 0 and band_or_blur > 0 and math.isfinite(self.threshold)):
            raise ValueError("A calibration's scales must be above zero.")

    def predict(self, score: float, neutrality: float = 0.0) -> Prediction:
        """The prediction for a raw score, which is first held within the scale."""
        if math.isnan(score + neutrality):
            raise ArithmeticError("The model gave a score that is not a number.")
        if abs(score) > MAX_SCORE:
            score = math.copysign(MAX_SCORE, score)
        # Rounding to whole units is several times as fast as rounding to places.
        score = round(score * _UNITS) / _UNITS
        if self.neutral_temperature is None:
            negative = _logistic((-self.threshold - score) / self.temperature)
            positive = _logistic((score - self.threshold) / self.temperature)
        else:
            felt = _logistic((self.threshold - neutrality) / self.neutral_temperature)
            positive = felt * _logistic(score / self.temperature)
            negative = felt - positive
        negative, positive = round(negative * _UNITS), round(positive * _UNITS)
        neutral = max(0.0, _UNITS - negative - positive)
        if neutral >= negative and neutral >= positive:
            label = "neutral"
        else:
            label = "positive" if score > 0 else "negative"
        probabilities = {
            "negative": negative / _UNITS,
            "neutral": neutral / _UNITS,
            "positive": positive / _UNITS,
        }
        return Prediction(score, label, probabilities)


def _logistic(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)  # This form cannot overflow.
