"""The coupled translation and prediction objective, over rows with any mix of targets."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.batches import Batch
from mctn_training.networks.mctn import Scorer, Translators


def class_log_probabilities(scores: Tensor, threshold: Tensor, temperature: Tensor) -> Tensor:
    """The differentiable form of `mctn.prediction.Calibration`: rows x 3."""
    low, high = (-threshold - scores) / temperature, (threshold - scores) / temperature
    neutral = functional.logsigmoid(high) + functional.logsigmoid(-low)
    neutral = neutral + torch.log(-torch.expm1(low - high))
    return torch.stack([functional.logsigmoid(low), neutral, functional.logsigmoid(-high)], dim=1)


class Objective(nn.Module):
    label_weights: Tensor

    def __init__(
        self, scorer: Scorer, translators: Translators | None, label_weights: Sequence[float]
    ) -> None:
        super().__init__()
        self.scorer = scorer
        self.translators = translators
        self.register_buffer("label_weights", torch.tensor(label_weights))
        # Corpora disagree on what neutral means and on how noisy they are, so each has its scale.
        self.log_thresholds = nn.Parameter(torch.full((len(label_weights),), 0.7).log())
        self.log_temperatures = nn.Parameter(torch.full((len(label_weights),), 0.5).log())

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        stages = self.scorer.stages(batch.text)
        scores = self.scorer.head(stages[-1])
        weights = self.label_weights[batch.corpus]
        classes = class_log_probabilities(
            scores,
            self.log_thresholds.exp()[batch.corpus],
            self.log_temperatures.exp()[batch.corpus],
        )
        surprise = functional.nll_loss(classes, batch.label, ignore_index=-1, reduction="none")
        losses = {
            "score": (weights * _distance(scores, batch.score)).mean(),
            "label": (weights * surprise).mean(),
            "teacher": _distance(scores, batch.teacher).mean(),
        }
        if self.translators:
            losses |= self.translators(self.scorer.first, stages, batch.features)
        return losses


def _distance(scores: Tensor, targets: Tensor) -> Tensor:
    """Absolute error, smoothed near zero. A NaN target costs nothing."""
    targets = torch.where(targets.isnan(), scores.detach(), targets)
    return functional.smooth_l1_loss(scores, targets, beta=0.7, reduction="none")
