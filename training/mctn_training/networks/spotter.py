"""A head that helps the tagger to find where each target starts and ends."""

from torch import Tensor, nn
from torch.nn import functional

from mctn.text.details import TAGS
from mctn_training.networks.recurrent import Encoder
from mctn_training.networks.sequences import Sequences


class Spotter(nn.Module):
    """From each token's states, side by side, to a change in its tags' logits.

    A small transformer's last layer blurs neighbouring words, so this reads lower layers too.
    """

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.encoder = Encoder(width, dropout=0.2)
        self.output = nn.Linear(width, TAGS)

    def forward(self, layers: Sequences) -> Tensor:
        states = self.encoder(layers.holding(functional.relu(self.hidden(layers.values))))
        change: Tensor = self.output(states.values)
        return change
