"""What a model scored on the test split with each seed, and whether another scored differently."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import binomtest
from torch import Tensor

from mctn_training.metrics import Floats, f1, score_metrics
from mctn_training.papers.networks.predictor import prediction_error
from mctn_training.papers.runs import Run, truth

# The heading, scale and decimals of each measure.
MEASURES = {
    "accuracy": ("Accuracy", 100, 1),
    "f1": ("F1", 100, 1),
    "mae": ("MAE", 1, 3),
    "correlation": ("Correlation", 1, 3),
}


@dataclass(frozen=True)
class Result:
    """`outputs` is seeds x utterances, x classes unless they are scores. Folds are pooled."""

    outputs: Floats
    truth: NDArray[Any]

    @classmethod
    def of(
        cls, seeds: Sequence[Sequence[Run]], outputs: Callable[[Run], Tensor] = Run.outputs
    ) -> Self:
        pooled = torch.stack([torch.cat([outputs(run) for run in runs]) for runs in seeds])
        return cls(pooled.numpy(), torch.cat([truth(run.fold.test) for run in seeds[0]]).numpy())

    def measures(self) -> dict[str, list[float]]:
        """Each measure with each seed. A score of zero counts as positive, as in the papers."""
        said, true = self._classes()
        found = {
            "accuracy": (said == true).mean(axis=1).tolist(),
            "f1": [f1(row, true, weighted=True) for row in said],
        }
        if self.outputs.ndim == 2:
            scored = [score_metrics(row, self.truth) for row in self.outputs]
            found |= {name: [seed[name] for seed in scored] for name in ("mae", "correlation")}
        return found

    def correct(self) -> Floats:
        """For each utterance, the share of seeds that got its class right."""
        said, true = self._classes()
        return np.asarray((said == true).mean(axis=0))

    def _classes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        if self.outputs.ndim == 2:
            return self.outputs >= 0, self.truth >= 0
        return self.outputs.argmax(axis=2), self.truth


def best_test_accuracy(runs: Sequence[Run]) -> float:
    """What one seed would score if its epoch were chosen on the test split. Only a diagnosis."""
    epochs = torch.cat([run.outputs_by_epoch() for run in runs], dim=1)
    true = torch.cat([truth(run.fold.test) for run in runs])
    return max(Result(epochs.numpy(), true.numpy()).measures()["accuracy"])


def validation_measures(run: Run) -> dict[str, float]:
    """The kept epoch of a run that watched its validation split, and its scores there."""
    epochs, true = run.outputs_by_epoch(), truth(run.fold.valid)
    errors = [float(prediction_error(outputs, true)) for outputs in epochs]
    kept = int(np.argmin(errors))
    accuracies = Result(epochs.numpy(), true.numpy()).measures()["accuracy"]
    return {"error": errors[kept], "accuracy": accuracies[kept], "epoch": kept + 1}


def sign_test(first: Result, second: Result) -> float:
    """Two-sided p, over the utterances that one model gets right more often than the other."""
    lead = first.correct() - second.correct()
    wins, decided = int((lead > 0).sum()), int((lead != 0).sum())
    return float(binomtest(wins, decided).pvalue) if decided else 1.0


def summary(measure: str, values: Sequence[float]) -> str:
    """The mean, and the standard deviation over seeds if there are several."""
    _, scale, decimals = MEASURES[measure]
    mean = f"{scale * np.mean(values):.{decimals}f}"
    return f"{mean} ± {scale * np.std(values, ddof=1):.{decimals}f}" if len(values) > 1 else mean
