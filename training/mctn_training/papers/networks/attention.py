"""The Transformer of Vaswani et al., over padded sequences of vectors."""

import torch
from torch import Tensor, nn

from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import ModelSettings


def _placed(values: Tensor) -> Tensor:
    """With sinusoidal positions added."""
    _, steps, width = values.shape
    columns = torch.arange(width, device=values.device)
    angles = torch.arange(steps, device=values.device)[:, None] / 1e4 ** (columns // 2 * 2 / width)
    return values + torch.where(columns % 2 == 0, angles.sin(), angles.cos())


def _layers(
    kind: type[nn.TransformerEncoderLayer] | type[nn.TransformerDecoderLayer],
    settings: ModelSettings,
) -> nn.ModuleList:
    hidden = settings.expansion * settings.width
    return nn.ModuleList(
        kind(settings.width, settings.heads, hidden, settings.layer_dropout, batch_first=True)
        for _ in range(settings.layers)
    )


class AttentionEncoder(nn.Module):
    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = _layers(nn.TransformerEncoderLayer, settings)

    def forward(self, inputs: Sequences) -> Sequences:
        states = _placed(inputs.values)
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=~inputs.mask)
        return inputs.holding(states)


class AttentionDecoder(nn.Module):
    """Neither shifts nor masks what it is fed, since TransModality states neither."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.layers = _layers(nn.TransformerDecoderLayer, settings)

    def forward(self, encoded: Sequences, fed: Sequences) -> Sequences:
        states = _placed(fed.values)
        for layer in self.layers:
            states = layer(
                states,
                encoded.values,
                tgt_key_padding_mask=~fed.mask,
                memory_key_padding_mask=~encoded.mask,
            )
        return fed.holding(states)


class BlindDecoder(nn.Module):
    """Fed positions alone, so that like MCTN's decoder it never sees the true target."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.decoder = AttentionDecoder(settings)

    def forward(self, encoded: Sequences, lengths: Tensor) -> Sequences:
        rows, _, width = encoded.values.shape
        blank = encoded.values.new_zeros(rows, int(lengths.max()), width)
        decoded: Sequences = self.decoder(encoded, Sequences(blank, lengths))
        return decoded
