"""`mctn evaluate`: measure a model through the path that serves it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mctn.model import Model
from mctn.schema import LABELS, Prediction
from mctn_training.corpora.own import read_labelled
from mctn_training.errors import TrainingError
from mctn_training.metrics import Floats, class_metrics, polarity_metrics, score_metrics
from mctn_training.rows import Row

_WORST = 10


@dataclass(frozen=True)
class Evaluation:
    """`confusion[truth][said]` counts rows, and `worst` lists the surest wrong answers."""

    figures: dict[str, float]
    confusion: dict[str, dict[str, int]]
    worst: list[dict[str, Any]]


def evaluate_file(
    model: Model, path: Path, split: str | None = None, columns: Mapping[str, str] | None = None
) -> Evaluation:
    """A table with no split column is all test rows. `columns` may name its text and label."""
    split = split or "test"
    rows = [row for row in read_labelled(path, "test", columns) if split in (row.split, "all")]
    if not rows:
        raise TrainingError(f"{path} has no {split} rows. Choose others with --split.")
    predictions = model.predict([row.text for row in rows])
    scores, probabilities = outputs(predictions)
    counts = {"rows": len(rows), "refused": sum(p.score is None for p in predictions)}
    truth, said = [row.true_class for row in rows], probabilities.argmax(axis=1).tolist()
    pairs = Counter(zip(truth, said, strict=True))
    wrong = [at for at in range(len(rows)) if truth[at] != said[at]]
    wrong.sort(key=lambda at: probabilities[at, truth[at]])
    return Evaluation(
        counts | measure(rows, scores, probabilities),
        {
            true: {label: pairs[row, column] for column, label in enumerate(LABELS)}
            for row, true in enumerate(LABELS)
        },
        [
            {
                "text": rows[at].text,
                "truth": LABELS[truth[at]],
                "label": LABELS[said[at]],
                "score": predictions[at].score,
            }
            for at in wrong[:_WORST]
        ],
    )


def outputs(predictions: Sequence[Prediction]) -> tuple[Floats, Floats]:
    """Scores and class probabilities. A refused row counts as neutral, not as absent."""
    refused = {"negative": 0.0, "neutral": 1.0, "positive": 0.0}
    shares = [prediction.probabilities or refused for prediction in predictions]
    scores = [prediction.score or 0.0 for prediction in predictions]
    return np.array(scores), np.array([[share[label] for label in LABELS] for share in shares])


def measure(rows: Sequence[Row], scores: Floats, probabilities: Floats) -> dict[str, float]:
    """Every figure that the rows' labels or scores allow."""
    truth = np.array([row.true_value for row in rows], float)
    scored = all(row.score is not None for row in rows)
    figures = (score_metrics if scored else polarity_metrics)(scores, truth)
    return figures | class_metrics(probabilities, np.array([row.true_class for row in rows]))
