"""The recurrent layers that are exported: encoders and the prediction head."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from mctn_training.networks.sequences import Sequences

Cell = type[nn.GRU] | type[nn.LSTM]


def run_recurrent(rnn: nn.RNNBase, inputs: Sequences) -> Tensor:
    """Every step's state. Packing keeps padding out of the backward direction."""
    lengths = inputs.lengths.cpu()
    steps = inputs.values.shape[1]
    if int(lengths.min()) == steps:
        unpadded: Tensor = rnn(inputs.values)[0]
        return unpadded
    if isinstance(rnn, nn.LSTM):
        return _run_unpacked(rnn, inputs)
    packed = pack_padded_sequence(inputs.values, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(rnn(packed)[0], batch_first=True, total_length=steps)[0]


def _run_unpacked(lstm: nn.LSTM, inputs: Sequences) -> Tensor:
    """Packing costs an LSTM its fused CPU kernel, so the backward direction reads a copy of
    each row with its padding moved to the front."""
    values, lengths = inputs
    if not lstm.bidirectional:
        states: Tensor = lstm(values)[0]
        return states
    steps = torch.arange(values.shape[1], device=values.device)

    def rolled(rows: Tensor, by: Tensor) -> Tensor:
        return rows.take_along_dim(((steps + by[:, None]) % len(steps))[..., None], dim=1)

    plain, moved = lstm(torch.cat([values, rolled(values, lengths)]))[0].chunk(2)
    width = lstm.hidden_size
    return torch.cat([plain[..., :width], rolled(moved[..., width:], -lengths)], dim=-1)


def attend(weights: Tensor, states: Sequences) -> Tensor:
    """The mean of the real steps, under the softmax of `weights` (rows x steps)."""
    shares = weights.masked_fill(~states.mask, -torch.inf).softmax(dim=1)
    return (shares[..., None] * states.values).sum(dim=1)


class Encoder(nn.Module):
    """Bidirectional, with both directions added together and, if `residual`, to the input."""

    def __init__(
        self, width: int, dropout: float, cell: Cell = nn.GRU, *, residual: bool = True
    ) -> None:
        super().__init__()
        self.residual = residual
        self.dropout = nn.Dropout(dropout)
        self.rnn = cell(width, width, batch_first=True, bidirectional=True)

    def forward(self, inputs: Sequences) -> Sequences:
        states = run_recurrent(self.rnn, inputs.holding(self.dropout(inputs.values)))
        forward, backward = states.chunk(2, dim=-1)
        return inputs.holding((inputs.values + forward if self.residual else forward) + backward)


class Head(nn.Module):
    """A recurrent layer, attention pooling and a score: one per row, or else rows x `outputs`."""

    def __init__(
        self, width: int, head_width: int, dropout: float, cell: Cell = nn.GRU, outputs: int = 1
    ) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.rnn = cell(width, head_width, batch_first=True)
        self.attention = nn.Linear(head_width, 1)
        self.output = nn.Linear(head_width, outputs)

    def forward(self, joint: Sequences) -> Tensor:
        states = run_recurrent(self.rnn, joint.holding(self.dropout(joint.values)))
        pooled = attend(self.attention(states)[..., 0], joint.holding(states))
        scores: Tensor = self.output(pooled).squeeze(1)
        return scores
