"""Fit the scale that turns scores into class probabilities."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mctn.calibration import Calibration
from mctn.schema import LABELS
from mctn_training.networks.objective import class_log_probabilities

# Some trust in the starting scale, so that a few rows cannot wreck it.
_PRIOR = 3


def calibrate(outputs: Tensor, classes: Sequence[int], start: Calibration) -> Calibration:
    """The scale with the best Brier score, for rows x 2 of scores and neutralities.

    Likelihood would let a few wrong labels flatten the probabilities of every other row.
    """
    truth = torch.eye(len(LABELS))[list(classes)]
    shifts = torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([shifts], max_iter=100, line_search_fn="strong_wolfe")

    def scale() -> tuple[Tensor, Tensor, Tensor | None]:
        factors = shifts.exp()
        temperature = start.temperature * factors[1]
        if start.neutral_temperature is None:
            return start.threshold * factors[0], temperature, None
        return start.threshold + shifts[0], temperature, start.neutral_temperature * factors[2]

    def cost() -> Tensor:
        optimiser.zero_grad()
        errors = class_log_probabilities(outputs, *scale()).exp() - truth
        loss = (_PRIOR * shifts.square().sum() + errors.square().sum()) / len(truth)
        torch.autograd.backward(loss)
        return loss.detach()

    optimiser.step(cost)  # type: ignore[no-untyped-call]
    return Calibration(*(round(value.item(), 4) for value in scale() if value is not None))
