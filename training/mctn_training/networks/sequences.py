"""Padded sequences with their lengths."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


class Sequences(NamedTuple):
    """`values` is rows x steps (x width). A row that lacks this modality has length zero."""

    values: Tensor
    lengths: Tensor

    @classmethod
    def pad(cls, rows: Sequence[Tensor], device: torch.device) -> "Sequences":
        lengths = torch.tensor([len(row) for row in rows], device=device)
        return cls(pad_sequence(list(rows), batch_first=True).to(device), lengths)

    @property
    def mask(self) -> Tensor:
        steps = torch.arange(self.values.shape[1], device=self.lengths.device)
        return steps < self.lengths[:, None]

    def holding(self, values: Tensor) -> "Sequences":
        return Sequences(values, self.lengths)

    def select(self, rows: Tensor) -> "Sequences":
        lengths = self.lengths[rows]
        return Sequences(self.values[rows, : int(lengths.max())], lengths)


class States(NamedTuple):
    """What a scorer computes on the way to its head. `layers` are a transformer's."""

    source: Sequences
    first: Sequences
    second: Sequences
    layers: list[Tensor]

    def per_token(self) -> Tensor:
        """What the explainer reads: each token as it came in, and in its sentence."""
        ends = [self.layers[0], self.layers[-1]] if self.layers else []
        return torch.cat([self.source.values, self.second.values, *ends], dim=-1)
