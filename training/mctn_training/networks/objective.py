"""The coupled translation and prediction objective, over rows with any mix of things to learn."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.batches import NO_TAG, Batch
from mctn_training.networks.mctn import Scorer, Translators
from mctn_training.recipe import CorpusSettings


def class_log_probabilities(
    outputs: Tensor, threshold: Tensor, temperature: Tensor, neutral_temperature: Tensor | None
) -> Tensor:
    """The differentiable form of `mctn.calibration.Calibration`: from rows x 2 to rows x 3."""
    scores, neutrality = outputs.unbind(dim=1)
    log = functional.logsigmoid
    if neutral_temperature is None:
        low, high = (-threshold - scores) / temperature, (threshold - scores) / temperature
        neutral = log(high) + log(-low) + torch.log(-torch.expm1(low - high))
        return torch.stack([log(low), neutral, log(-high)], dim=1)
    felt, sign = (threshold - neutrality) / neutral_temperature, scores / temperature
    return torch.stack([log(felt) + log(-sign), log(-felt), log(felt) + log(sign)], dim=1)


class Objective(nn.Module):
    weights: Tensor
    own_neutral: Tensor

    def __init__(
        self, scorer: Scorer, translators: Translators | None, corpora: Sequence[CorpusSettings]
    ) -> None:
        super().__init__()
        self.scorer = scorer
        self.translators = translators
        self.register_buffer("weights", torch.tensor([corpus.weight for corpus in corpora]))
        # Corpora disagree on what neutral means and on how noisy they are, so each has its scale.
        # With a class head, those that calibrate the model share the one that it is served with.
        self.register_buffer("own_neutral", torch.tensor([not c.calibration for c in corpora]))
        self.log_thresholds = nn.Parameter(torch.full((len(corpora),), 0.7).log())
        self.log_temperatures = nn.Parameter(torch.full((len(corpora),), 0.5).log())

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        scorer = self.scorer
        states = scorer.states(batch.text)
        outputs = scorer.judge(states)
        losses = self._sentence_losses(outputs, batch)
        if scorer.tagger:
            tags = scorer.tag(states).mT
            surprise = functional.cross_entropy(
                tags, batch.tags, ignore_index=NO_TAG, reduction="sum"
            )
            losses["tags"] = surprise / len(outputs)
        if scorer.exits:
            losses |= self._exit_losses(scorer.exits(states), outputs.detach(), batch)
        if self.translators:
            losses |= self.translators(scorer.first, states[:3], batch.features)
        return losses

    def _exit_losses(self, early: Tensor, late: Tensor, batch: Batch) -> dict[str, Tensor]:
        """Means over the exits, which learn from the last layer as well as from the rows."""
        judgements = early[..., :2].unbind(dim=1)
        own = [loss for one in judgements for loss in self._sentence_losses(one, batch).values()]
        gaps = torch.stack([_gap(one, late) for one in judgements], dim=1)
        return {
            "exit": torch.stack(own).sum() / len(judgements) + gaps.mean(),
            # Doubt is the logarithm of the gap to be expected, fitted by Poisson's likelihood.
            "doubt": functional.poisson_nll_loss(early[..., 2], gaps.detach()),
        }

    def _sentence_losses(self, outputs: Tensor, batch: Batch) -> dict[str, Tensor]:
        scores, neutrality = outputs.unbind(dim=1)
        weights = self.weights[batch.corpus]
        taught = _distance(scores, batch.teacher)
        if self.scorer.class_head:
            taught = taught + _cross_entropy(neutrality, batch.teacher_neutral)
        classes = self._classes(outputs, batch.corpus)
        surprise = functional.nll_loss(classes, batch.label, ignore_index=-1, reduction="none")
        return {
            "score": (weights * _distance(scores, batch.score)).mean(),
            "label": (weights * surprise).mean(),
            "teacher": taught.mean(),
            "twins": _gap(*outputs[batch.twins.T]).sum() / len(outputs),
        }

    def _classes(self, outputs: Tensor, corpus: Tensor) -> Tensor:
        temperature = self.log_temperatures.exp()[corpus]
        if not self.scorer.class_head:
            threshold = self.log_thresholds.exp()[corpus]
            return class_log_probabilities(outputs, threshold, temperature, None)
        # The factor lets a threshold travel far enough, at the rate that suits the other weights.
        threshold = 3 * (self.log_thresholds * self.own_neutral)[corpus]
        return class_log_probabilities(outputs, threshold, temperature, torch.ones_like(threshold))


def _gap(one: Tensor, other: Tensor) -> Tensor:
    """How far apart two judgements are, in score and in the probability of neutral."""
    return (one[:, 0] - other[:, 0]).abs() / 2 + (one[:, 1].sigmoid() - other[:, 1].sigmoid()).abs()


def _distance(scores: Tensor, targets: Tensor) -> Tensor:
    """Absolute error, smoothed near zero. A NaN target costs nothing."""
    targets = torch.where(targets.isnan(), scores.detach(), targets)
    return functional.smooth_l1_loss(scores, targets, beta=0.7, reduction="none")


def _cross_entropy(logits: Tensor, shares: Tensor) -> Tensor:
    """A NaN share costs nothing."""
    cost = functional.binary_cross_entropy_with_logits(
        logits, shares.nan_to_num(), reduction="none"
    )
    return cost * ~shares.isnan()
