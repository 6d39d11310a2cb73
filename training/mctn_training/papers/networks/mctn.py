"""The variants in Figure 5 of Pham et al., from the parts that the shipped models train with."""

from torch import nn

from mctn_training.networks.mctn import Back, Translators
from mctn_training.networks.recurrent import Cell, Encoder
from mctn_training.networks.sequences import Sequences
from mctn_training.networks.sources import standardise
from mctn_training.networks.translation import Decoder
from mctn_training.papers.experiment import ModelSettings
from mctn_training.papers.networks.attention import AttentionEncoder, BlindDecoder
from mctn_training.papers.networks.fusion import (
    Fusion,
    Losses,
    Modalities,
    Widths,
    group_steps,
    group_width,
    side_by_side,
    total,
)

_BACK: dict[str, Back] = {"cyclic": "predicted", "both-ways": "true"}
_JOINT = "J"


def recurrent_cell(settings: ModelSettings) -> Cell:
    return nn.GRU if settings.cell == "gru" else nn.LSTM


def _encoder(settings: ModelSettings) -> nn.Module:
    if settings.cell == "transformer":
        return AttentionEncoder(settings)
    cell = recurrent_cell(settings)
    return Encoder(settings.width, settings.dropout, cell, residual=settings.residual)


class Mctn(Fusion):
    """One encoder for each target. With Transformers for its seq2seq models, it is Trans-MCTN."""

    def __init__(self, settings: ModelSettings, widths: Widths, groups: list[str]) -> None:
        super().__init__()
        self.inputs, *self.targets = groups
        self.width = settings.width
        self.source = nn.Sequential(
            nn.Dropout(settings.dropout), nn.Linear(group_width(self.inputs, widths), self.width)
        )
        self.encoders = nn.ModuleList(_encoder(settings) for _ in range(len(self.targets) or 1))
        self.translators = None
        if settings.variant != "untranslated":
            self.translators = Translators(
                self.width,
                [*self.targets, ""][:2],
                {target: group_width(target, widths) for target in self.targets},
                lambda width: (
                    BlindDecoder(settings)
                    if settings.cell == "transformer"
                    else Decoder(width, recurrent_cell(settings))
                ),
                _BACK.get(settings.variant),
            )

    def forward(self, features: Modalities) -> tuple[Sequences, Losses]:
        source = group_steps(self.inputs, features)
        stages = [source.holding(standardise(self.source(source.values)))]
        for encoder in self.encoders:
            stages.append(encoder(stages[-1]))
        if not (self.training and self.translators):
            return stages[-1], {}
        targets = {target: group_steps(target, features) for target in self.targets}
        return stages[-1], self.translators(self.encoders[0], (*stages[:2], stages[-1]), targets)


class DoubleMctn(Fusion):
    """A separate model each way, side by side, which a third may translate onward."""

    def __init__(self, settings: ModelSettings, widths: Widths) -> None:
        super().__init__()
        source, target, *onward = settings.groups
        self.inputs = source + target
        self.width = settings.width * (1 if onward else 2)
        self.there = Mctn(settings, widths, [source, target])
        self.back = Mctn(settings, widths, [target, source])
        widths = {**widths, _JOINT: 2 * settings.width}
        self.onward = Mctn(settings, widths, [_JOINT, *onward]) if onward else None

    def forward(self, features: Modalities) -> tuple[Sequences, Losses]:
        encodings, losses = zip(self.there(features), self.back(features), strict=True)
        joint = side_by_side(encodings)
        if not self.onward:
            return joint, total(*losses)
        joint, second = self.onward({**features, _JOINT: joint})
        return joint, total(*losses, {f"second_{name}": loss for name, loss in second.items()})


class EarlyFusion(Fusion):
    """Plain concatenation. Under the recurrent head, this is the early-fusion LSTM."""

    def __init__(self, settings: ModelSettings, widths: Widths) -> None:
        super().__init__()
        self.inputs = "".join(settings.groups)
        self.width = group_width(self.inputs, widths)

    def forward(self, features: Modalities) -> tuple[Sequences, Losses]:
        return group_steps(self.inputs, features), {}
