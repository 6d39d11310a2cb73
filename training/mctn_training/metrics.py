"""Measures of a model, with MMSA's definitions for those that the field reports."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def correlation(predicted: ArrayLike, truth: ArrayLike) -> float:
    """Pearson's, and zero where either side is constant."""
    pair = np.array([predicted, truth], float)
    return float(np.corrcoef(pair)[0, 1]) if np.ptp(pair, axis=1).all() else 0.0


def f1(predicted: ArrayLike, truth: ArrayLike, *, weighted: bool) -> float:
    """The mean over classes, plain or weighted by how often each is true."""
    predicted, truth = np.asarray(predicted), np.asarray(truth)
    classes = np.union1d(predicted, truth)[:, None]
    said, true = predicted == classes, truth == classes
    per_class = 2 * (said & true).sum(axis=1) / (said.sum(axis=1) + true.sum(axis=1))
    return float(np.average(per_class, weights=true.sum(axis=1) if weighted else None))


def score_metrics(predicted: Floats, truth: Floats) -> dict[str, float]:
    """`has0` counts zero as positive, as the MCTN paper does; `non0` leaves those rows out."""
    return {
        "acc2_has0": float(np.mean((predicted >= 0) == (truth >= 0))),
        "f1_has0": f1(predicted >= 0, truth >= 0, weighted=True),
        **polarity_metrics(predicted, truth),
        "acc7": float(np.mean(predicted.clip(-3, 3).round() == truth.clip(-3, 3).round())),
        "mae": float(np.abs(predicted - truth).mean()),
        "correlation": correlation(predicted, truth),
    }


def polarity_metrics(predicted: Floats, truth: Floats) -> dict[str, float]:
    said, true = predicted[truth != 0] > 0, truth[truth != 0] > 0
    if not len(true):
        return {}
    return {"acc2_non0": float(np.mean(said == true)), "f1_non0": f1(said, true, weighted=True)}


def class_metrics(probabilities: Floats, truth: NDArray[np.int_]) -> dict[str, float]:
    predicted = probabilities.argmax(axis=1)
    return {
        "acc3": float(np.mean(predicted == truth)),
        "macro_f1": f1(predicted, truth, weighted=False),
        "ece": calibration_error(probabilities.max(axis=1), predicted == truth),
    }


def calibration_error(confidence: Floats, correct: NDArray[np.bool_], bins: int = 10) -> float:
    """Expected calibration error of the top class, over bins of equal width."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, weights=confidence - correct)).sum() / len(correct))
