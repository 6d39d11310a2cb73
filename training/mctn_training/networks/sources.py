"""Source encoders: from token ids to one vector of the network's width per token."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn import functional

from mctn.text.glove import GLOVE_WIDTH
from mctn_training.networks.sequences import Sequences
from mctn_training.networks.transformer import Transformer
from mctn_training.recipe import NetworkSettings

Weights = Mapping[str, Tensor]


def under(prefix: str, weights: Weights) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}


def standardise(states: Tensor) -> Tensor:
    """Every source ends here, so that the cycle loss has a target of fixed size."""
    return functional.layer_norm(states, states.shape[-1:])


class WordSource(nn.Module):
    """GloVe through a per-word MLP. A bundle stores the two folded into one narrow table."""

    glove: Tensor | None
    table: Tensor | None

    def __init__(self, weights: Weights, settings: NetworkSettings) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings.dropout)
        self.hidden = nn.Linear(GLOVE_WIDTH, settings.word_width)
        self.output = nn.Linear(settings.word_width, settings.width)
        self.register_buffer("glove", weights.get("glove"))
        self.register_buffer("table", weights.get("table"))
        # Without the vectors the table cannot be folded again, so the MLP must stay as it is.
        self.requires_grad_(self.glove is not None)

    def project(self, vectors: Tensor) -> Tensor:
        hidden = functional.relu(self.hidden(self.dropout(vectors)))
        return standardise(self.output(self.dropout(hidden)))

    def forward(self, ids: Sequences) -> tuple[Sequences, list[Tensor]]:
        """The vectors, and the layers' states, of which there are none here."""
        if self.glove is not None:
            distinct, places = ids.values.unique(return_inverse=True)  # type: ignore[no-untyped-call]
            return ids.holding(functional.embedding(places, self.project(self.glove[distinct]))), []
        assert self.table is not None
        return ids.holding(self.table[ids.values]), []


class TransformerSource(nn.Module):
    def __init__(self, weights: Weights, settings: NetworkSettings) -> None:
        super().__init__()
        assert settings.transformer
        self.transformer = Transformer(under("transformer.", weights), settings.transformer)
        self.output = nn.Linear(self.transformer.width, settings.width)

    def forward(self, ids: Sequences) -> tuple[Sequences, list[Tensor]]:
        """The vectors, and the states of the embeddings and of each layer."""
        layers = self.transformer(ids)
        return ids.holding(standardise(self.output(layers[-1]))), layers
