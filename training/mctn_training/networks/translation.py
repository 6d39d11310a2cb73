"""The decoder, which exists only in training."""

import torch
from torch import Tensor, nn

from mctn_training.networks.recurrent import Cell, attend
from mctn_training.networks.sequences import Sequences


class Decoder(nn.Module):
    """Unrolls to any length, attending to the encoder's states. It never sees the true target."""

    def __init__(self, width: int, cell: Cell = nn.GRU) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.energy = nn.Linear(width, 1, bias=False)
        self.cell = (nn.LSTMCell if cell is nn.LSTM else nn.GRUCell)(width, width)

    def forward(self, encoded: Sequences, lengths: Tensor) -> Sequences:
        keys = self.key(encoded.values)
        state = attend(torch.zeros_like(keys[..., 0]), encoded).tanh()
        memory = torch.zeros_like(state)
        states = []
        for _ in range(int(lengths.max())):
            energies = self.energy(torch.tanh(keys + self.query(state)[:, None]))[..., 0]
            attended = attend(energies, encoded)
            if isinstance(self.cell, nn.LSTMCell):
                state, memory = self.cell(attended, (state, memory))
            else:
                state = self.cell(attended, state)
            states.append(state)
        return Sequences(torch.stack(states, dim=1), lengths)


def translation_error(predicted: Tensor, target: Sequences) -> Tensor:
    """Mean squared error over real steps."""
    return (predicted - target.values)[target.mask].square().mean()
