"""What every variant is: a map from modalities to a joint sequence, with translation losses."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from mctn_training.networks.sequences import Sequences

# Both are keyed by a modality's letter.
Modalities = Mapping[str, Sequences]
Widths = Mapping[str, int]
Losses = dict[str, Tensor]


class Fusion(nn.Module):
    """Outside training it reads only the `inputs` modalities, and gives no losses."""

    inputs: str
    width: int

    def forward(self, features: Modalities) -> tuple[Sequences, Losses]:
        raise NotImplementedError


def group_width(group: str, widths: Widths) -> int:
    return sum(widths[letter] for letter in group)


def group_steps(group: str, features: Modalities) -> Sequences:
    return side_by_side(features[letter] for letter in group)


def side_by_side(sequences: Iterable[Sequences]) -> Sequences:
    """Concatenated step by step. A shorter sequence repeats its steps evenly to keep up."""
    parts = list(sequences)
    if len(parts) == 1:
        return parts[0]
    lengths = torch.stack([part.lengths for part in parts]).amax(dim=0)
    return Sequences(torch.cat([_stretched(part, lengths) for part in parts], dim=-1), lengths)


def _stretched(part: Sequences, lengths: Tensor) -> Tensor:
    if torch.equal(part.lengths, lengths):
        return part.values
    steps = torch.arange(int(lengths.max()), device=lengths.device)
    index = (steps * part.lengths[:, None] // lengths[:, None]).clamp(max=part.values.shape[1] - 1)
    return part.values.take_along_dim(index[..., None], dim=1)


def total(*parts: Losses) -> Losses:
    """Losses of the same name, added up."""
    sums: Losses = {}
    for part in parts:
        for name, loss in part.items():
            sums[name] = sums[name] + loss if name in sums else loss
    return sums
