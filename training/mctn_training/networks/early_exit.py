"""Heads part of the way up a transformer, each of which answers the sentences it is sure of."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.networks.recurrent import Encoder, attend
from mctn_training.networks.sequences import Sequences, States
from mctn_training.recipe import TransformerSettings


class Exit(nn.Module):
    """Gives rows x 3: a score, a neutrality, and its doubt that the last layer would agree."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.encoder = Encoder(width, dropout=0)
        self.attention = nn.Linear(width, 1)
        self.pooled = nn.Linear(width, width)
        self.output = nn.Linear(width, 3)

    def forward(self, layer: Sequences) -> Tensor:
        states = self.encoder(layer.holding(functional.relu(self.hidden(layer.values))))
        pooled = attend(self.attention(states.values)[..., 0], states)
        outputs: Tensor = self.output(functional.relu(self.pooled(pooled)))
        return outputs


class EarlyExits(nn.Module):
    """A sentence leaves by the first exit whose doubt is below its limit.

    The limits are set after training. Until then, no sentence leaves.
    """

    limits: Tensor

    def __init__(self, settings: TransformerSettings, inputs: int, width: int) -> None:
        super().__init__()
        self.after = nn.ModuleDict({str(n): Exit(inputs, width) for n in settings.exit_layers})
        self._layers_saved = torch.tensor([settings.layers - n for n in settings.exit_layers])
        self.register_buffer("limits", torch.full((len(self.after),), -torch.inf))

    def forward(self, states: States) -> Tensor:
        """Rows x exits x 3."""
        outputs = [
            head(states.source.holding(states.layers[int(layer)]))
            for layer, head in self.after.items()
        ]
        return torch.stack(outputs, dim=1)

    def allow(self, gap_per_layer: float) -> None:
        """Let a sentence leave if the gap to be expected is under this for each layer saved."""
        self.limits.copy_((gap_per_layer * self._layers_saved).log())

    def prevail(self, early: Tensor, late: Tensor) -> Tensor:
        """Rows x 2: the outputs of the first exit that is sure, or else the last layer's."""
        for outputs, limit in reversed([*zip(early.unbind(1), self.limits.tolist(), strict=True)]):
            late = torch.where(outputs[:, 2:] < limit, outputs[:, :2], late)
        return late
