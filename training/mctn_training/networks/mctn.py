"""Hierarchical MCTN (Pham et al.): a scorer that is exported, and translators that are not."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from mctn.text.details import TAGS
from mctn_training.networks.early_exit import EarlyExits
from mctn_training.networks.explainer import Explainer
from mctn_training.networks.recurrent import Encoder, Head
from mctn_training.networks.sequences import Sequences, States
from mctn_training.networks.sources import TransformerSource, Weights, WordSource, under
from mctn_training.networks.spotter import Spotter
from mctn_training.networks.translation import Decoder, translation_error
from mctn_training.recipe import NetworkSettings

# What is translated back to the source: the predicted target (a cycle), the true one, or nothing.
Back = Literal["predicted", "true"] | None


class Scorer(nn.Module):
    """The source, both encoders and the heads. Whatever `weights` lacks starts at random."""

    def __init__(self, settings: NetworkSettings, weights: Weights) -> None:
        super().__init__()
        source = TransformerSource if settings.transformer else WordSource
        self.source = source(under("source.", weights), settings)
        self.first = Encoder(settings.width, settings.dropout)
        self.second = Encoder(settings.width, settings.dropout)
        self.class_head = settings.class_head
        self.head = Head(
            settings.width, settings.head_width, settings.dropout, outputs=1 + settings.class_head
        )
        self.tagger: nn.Linear | None = None
        self.spotter: Spotter | None = None
        self.spotter_layers = settings.spotter_layers
        self.exits: EarlyExits | None = None
        if isinstance(self.source, TransformerSource) and settings.transformer:
            width = self.source.transformer.width
            if settings.targets:
                self.tagger = nn.Linear(width, TAGS)
            if self.spotter_layers:
                self.spotter = Spotter(width * len(self.spotter_layers), 2 * settings.width)
            if settings.transformer.exit_layers:
                self.exits = EarlyExits(settings.transformer, width, settings.width)
        self.explainer: Explainer | None = None
        if (hidden := weights.get("explainer.hidden.weight")) is not None:
            self.explainer = Explainer(hidden.shape[1], hidden.shape[0]).requires_grad_(False)
        self.load_state_dict(weights, strict=False)

    def states(self, inputs: Sequences) -> States:
        source, layers = self.source(inputs)
        first = self.first(source)
        return States(source, first, self.second(first), layers)

    def judge(self, states: States) -> Tensor:
        """Rows x 2: the score, and the neutrality, which is zero without a class head."""
        outputs: Tensor = self.head(states.second)
        return outputs if self.class_head else torch.stack([outputs, torch.zeros_like(outputs)], 1)

    def tag(self, states: States) -> Tensor:
        """Rows x steps x tags: the logits that mark targets."""
        assert self.tagger
        logits: Tensor = self.tagger(states.layers[-1])
        if self.spotter:
            layers = torch.cat([states.layers[layer] for layer in self.spotter_layers], dim=-1)
            logits = logits + self.spotter(states.source.holding(layers))
        return logits

    def forward(self, inputs: Sequences) -> Tensor:
        """The score and the neutrality that are served."""
        states = self.states(inputs)
        outputs = self.judge(states)
        return self.exits.prevail(self.exits(states), outputs) if self.exits else outputs


class Translators(nn.Module):
    """Source to first target and back through one seq2seq, then its states to the second target."""

    def __init__(
        self,
        width: int,
        targets: Sequence[str],
        widths: Mapping[str, int],
        decoder: Callable[[int], nn.Module] = Decoder,
        back: Back = "predicted",
    ) -> None:
        super().__init__()
        self.targets = targets
        self.back = back
        self.first_decoder = decoder(width)
        self.second_decoder = decoder(width)
        self.to_source = nn.Linear(width, width)
        self.to_target = nn.ModuleDict(
            {name: nn.Linear(width, size) for name, size in widths.items()}
        )
        self.from_target = nn.Linear(widths.get(targets[0], 1), width)

    def forward(
        self, encoder: nn.Module, stages: Sequence[Sequences], features: Mapping[str, Sequences]
    ) -> dict[str, Tensor]:
        """Each loss, over the rows that have its target. `encoder` is the scorer's first."""
        source, first, second = stages
        first_name, second_name = self.targets
        losses = {}
        if first_name in features:
            rows = features[first_name].lengths > 0
            target, source = features[first_name].select(rows), source.select(rows)
            there = self._translate(self.first_decoder, first.select(rows), first_name, target)
            losses["translation"] = translation_error(there, target)
            if self.back:
                start = self.from_target(there if self.back == "predicted" else target.values)
                back = self.first_decoder(encoder(target.holding(start)), source.lengths)
                # Detached, or the source could collapse to whatever is easiest to rebuild.
                original = source.holding(source.values.detach())
                losses["cycle"] = translation_error(self.to_source(back.values), original)
        if second_name in features:
            rows = features[second_name].lengths > 0
            target = features[second_name].select(rows)
            there = self._translate(self.second_decoder, second.select(rows), second_name, target)
            losses["second_translation"] = translation_error(there, target)
        return losses

    def _translate(
        self, decoder: nn.Module, encoded: Sequences, name: str, like: Sequences
    ) -> Tensor:
        predicted: Tensor = self.to_target[name](decoder(encoded, like.lengths).values)
        return predicted
