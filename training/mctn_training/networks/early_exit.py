"""A head part of the way up a transformer, which answers the sentences that it is sure of."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.networks.recurrent import attend
from mctn_training.networks.sequences import States


class EarlyExit(nn.Module):
    """Gives rows x 3: a score, a neutrality, and its doubt that the last layer would agree.

    A sentence leaves here when its doubt is below `limit`, which is set after training.
    """

    limit: Tensor

    def __init__(self, layer: int, inputs: int, width: int) -> None:
        super().__init__()
        self.layer = layer
        self.hidden = nn.Linear(inputs, width)
        self.attention = nn.Linear(width, 1)
        self.pooled = nn.Linear(width, width)
        self.output = nn.Linear(width, 3)
        self.register_buffer("limit", torch.tensor([-torch.inf]))

    def forward(self, states: States) -> Tensor:
        hidden = functional.relu(self.hidden(states.layers[self.layer]))
        pooled = attend(self.attention(hidden)[..., 0], states.source.holding(hidden))
        outputs: Tensor = self.output(functional.relu(self.pooled(pooled)))
        return outputs

    def prevail(self, early: Tensor, late: Tensor) -> Tensor:
        """Rows x 2: this head's outputs where it is sure, and the last layer's elsewhere."""
        return torch.where(early[:, 2:] < self.limit.to(early.device), early[:, :2], late)
