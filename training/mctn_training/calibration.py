"""Fit the scale that turns scores into class probabilities."""

from collections.abc import Sequence

import torch

from mctn.calibration import Calibration
from mctn.schema import LABELS, MAX_SCORE
from mctn_training.networks.objective import class_log_probabilities

# Some trust in the starting scale, so that a few rows cannot wreck it.
_PRIOR = 3


def calibrate(scores: Sequence[float], classes: Sequence[int], start: Calibration) -> Calibration:
    """The threshold and temperature with the best Brier score.

    Likelihood would let a few wrong labels flatten the probabilities of every other row.
    """
    inputs = torch.tensor(scores).clamp(-MAX_SCORE, MAX_SCORE)
    truth = torch.eye(len(LABELS))[list(classes)]
    prior = torch.tensor([start.threshold, start.temperature]).log()
    logs = prior.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([logs], max_iter=100, line_search_fn="strong_wolfe")

    def cost() -> torch.Tensor:
        optimiser.zero_grad()
        errors = class_log_probabilities(inputs, *logs.exp()).exp() - truth
        loss = (_PRIOR * (logs - prior).square().sum() + errors.square().sum()) / len(truth)
        torch.autograd.backward(loss)
        return loss.detach()

    optimiser.step(cost)  # type: ignore[no-untyped-call]
    threshold, temperature = logs.exp().tolist()
    return Calibration(round(threshold, 4), round(temperature, 4))
