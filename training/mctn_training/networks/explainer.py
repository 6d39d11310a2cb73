"""A head that says how far each token moved the score, in the same pass as the score."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Explainer(nn.Module):
    """From each token's states, side by side, to its signed weight."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.output = nn.Linear(width, 1)

    def forward(self, states: Tensor) -> Tensor:
        weights: Tensor = self.output(functional.relu(self.hidden(states)))
        return torch.squeeze(weights, -1)
