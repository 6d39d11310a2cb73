"""Narrow a transformer's feed-forward layers, which do two thirds of its arithmetic."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from mctn_training.errors import TrainingError
from mctn_training.networks.mctn import Scorer
from mctn_training.networks.sequences import Sequences
from mctn_training.networks.transformer import Layer

# Of the mean variance, so that a unit that the sample never woke cannot make a matrix singular.
_DAMPING = 0.01


@torch.no_grad()
def prune(scorer: Scorer, sample: Iterable[Sequences], units: int) -> None:
    """Keep this many `units` in each layer, refitted to stand in for the rest on `sample`."""
    layers = [module for module in scorer.modules() if isinstance(module, Layer)]
    if not layers or any(layer.expand.adapted for layer in layers):
        raise TrainingError("`prune` needs a transformer without adapters.")
    for layer, moments in zip(layers, _moments(scorer, layers, sample), strict=True):
        mean = moments[-1, :-1]
        expand, contract = layer.expand, layer.contract
        covariance = moments[:-1, :-1] - mean.outer(mean)
        kept, refitted = _remove_units(contract.weight.double(), covariance, units)
        contract.bias.add_((contract.weight - refitted) @ mean)
        contract.weight = nn.Parameter(refitted[:, kept].float())
        expand.weight = nn.Parameter(expand.weight[kept])
        expand.bias = nn.Parameter(expand.bias[kept])


def _moments(scorer: Scorer, layers: list[Layer], sample: Iterable[Sequences]) -> Tensor:
    """For each layer, the mean outer product of its units' values, with a last unit of one."""
    seen: list[Tensor] = []
    hooks = [
        layer.contract.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
        for layer in layers
    ]
    total = torch.tensor(0.0, dtype=torch.double)
    for batch in sample:
        scorer(batch)
        values = nn.functional.pad(torch.stack(seen)[:, batch.mask], (0, 1), value=1)
        total = total + (values.mT @ values).double()
        seen.clear()
    for hook in hooks:
        hook.remove()
    return total / total[0, -1, -1]


def _remove_units(weight: Tensor, covariance: Tensor, units: int) -> tuple[Tensor, Tensor]:
    """Optimal Brain Surgeon (Hassibi and Stork): drop the unit that others replace best, in turn.

    Gives a mask of the units that are left, and the weights that make up for the others.
    """
    kept = torch.ones_like(covariance[0], dtype=torch.bool)
    damping = _DAMPING * covariance.diagonal().mean() * kept
    inverse = (covariance + damping.diag()).inverse()
    for _ in range(len(kept) - units):
        costs = weight.square().sum(dim=0) / inverse.diagonal()
        unit = int(costs.where(kept, torch.inf).argmin())
        shares = inverse[unit] / inverse[unit, unit]
        weight = weight.addr(weight[:, unit], shares, alpha=-1)
        inverse.addr_(inverse[unit].clone(), shares, alpha=-1)
        kept[unit] = False
    return kept, weight
