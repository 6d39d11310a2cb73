"""Weights as a bundle stores them: matrices in 8 bits with a scale per row, under torch's names."""

from collections.abc import Mapping

import torch
from torch import Tensor

SCALE = ".scale"
# Weights that were never rounded lie a quarter of a step from a whole one, on average.
_CLOSE = 0.24


def is_integer_operand(name: str, weight: Tensor) -> bool:
    """Whether the CPU graph multiplies by this matrix without turning it back into floats."""
    return ".transformer.layers." in name and name.endswith(".weight") and weight.ndim == 2


def quantise(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Fine-tuning moves rounded weights by less than a step, which plain rounding would undo.

    So a matrix that still lies close to whole steps is rounded up or down at random, without bias.
    """
    generator = torch.Generator().manual_seed(0)
    stored = {}
    for name, weight in weights.items():
        weight = weight.detach().cpu().contiguous()
        if weight.ndim < 2 or len(weight) == 1:
            stored[name] = weight
            continue
        # Without VNNI, x86 adds pairs of products in 16 bits, which larger values would overflow.
        largest = 64 if is_integer_operand(name, weight) else 127
        scale = weight.abs().amax(dim=1).clamp(min=1e-12) / largest
        steps = weight / scale[:, None]
        if (steps - steps.round()).abs().mean() < _CLOSE:
            steps += 0.998 * (torch.rand(steps.shape, generator=generator) - 0.5)
        stored[name] = steps.round().to(torch.int8)
        stored[name + SCALE] = scale
    return stored


def dequantise(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: weight * stored[name + SCALE][:, None] if weight.dtype == torch.int8 else weight
        for name, weight in stored.items()
        if not name.endswith(SCALE)
    }
