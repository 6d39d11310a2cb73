"""`mctn evaluate`: measure a model through the path that serves it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mctn.model import Model
from mctn.schema import LABELS
from mctn_training.corpora.own import read_labelled
from mctn_training.errors import TrainingError
from mctn_training.metrics import Floats, class_metrics, polarity_metrics, score_metrics
from mctn_training.rows import Row


def evaluate_file(model: Model, path: Path, split: str | None = None) -> dict[str, float]:
    """A table with no split column is all test rows."""
    split = split or "test"
    rows = [row for row in read_labelled(path, "test") if split in (row.split, "all")]
    if not rows:
        raise TrainingError(f"{path} has no {split} rows. Choose others with --split.")
    scores = [prediction.score for prediction in model.predict([row.text for row in rows])]
    return {
        "rows": len(rows),
        "refused": scores.count(None),
        **measure(rows, *outputs(model, scores)),
    }


def outputs(model: Model, scores: Sequence[float | None]) -> tuple[Floats, Floats]:
    """Scores and class probabilities. A refused row counts as a score of zero, not as absent."""
    filled = [score or 0.0 for score in scores]
    shares = [model.calibration.predict(score).probabilities or {} for score in filled]
    return np.array(filled), np.array([[share[label] for label in LABELS] for share in shares])


def measure(rows: Sequence[Row], scores: Floats, probabilities: Floats) -> dict[str, float]:
    truth = np.array([row.true_value for row in rows], float)
    scored = all(row.score is not None for row in rows)
    figures = (score_metrics if scored else polarity_metrics)(scores, truth)
    return figures | class_metrics(probabilities, np.array([row.true_class for row in rows]))
