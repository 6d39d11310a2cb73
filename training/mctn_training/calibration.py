"""Fit the scale that turns scores into class probabilities."""

from collections.abc import Sequence

import torch

from mctn.prediction import MAX_SCORE, Calibration
from mctn_training.networks.objective import class_log_probabilities

# About this many rows' worth of trust in the starting scale, so that a few rows cannot wreck it.
_PRIOR_ROWS = 10


def calibrate(scores: Sequence[float], classes: Sequence[int], start: Calibration) -> Calibration:
    """The most likely threshold and temperature."""
    inputs, truth = torch.tensor(scores).clamp(-MAX_SCORE, MAX_SCORE), torch.tensor(classes)
    prior = torch.tensor([start.threshold, start.temperature]).log()
    logs = prior.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([logs], max_iter=100, line_search_fn="strong_wolfe")

    def cost() -> torch.Tensor:
        optimiser.zero_grad()
        likelihood = class_log_probabilities(inputs, *logs.exp()).gather(1, truth[:, None]).sum()
        loss = (_PRIOR_ROWS * (logs - prior).square().sum() - likelihood) / len(truth)
        torch.autograd.backward(loss)
        return loss.detach()

    optimiser.step(cost)  # type: ignore[no-untyped-call]
    threshold, temperature = logs.exp().tolist()
    return Calibration(round(threshold, 4), round(temperature, 4))
