"""TransModality (Wang, Wan and Wan), whose steps are a video's utterances."""

from torch import Tensor, nn

from mctn_training.networks.recurrent import Cell, run_recurrent
from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import ModelSettings
from mctn_training.papers.networks.attention import AttentionDecoder, AttentionEncoder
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


class Context(nn.Module):
    """Equations 1 and 2: a bidirectional layer over the utterances, then a dense one."""

    def __init__(self, inputs: int, settings: ModelSettings, cell: Cell) -> None:
        super().__init__()
        self.dropout = nn.Dropout(settings.dropout)
        self.rnn = cell(inputs, settings.width, batch_first=True, bidirectional=True)
        self.dense = nn.Linear(2 * settings.width, settings.width)

    def forward(self, inputs: Sequences) -> Sequences:
        states = run_recurrent(self.rnn, inputs.holding(self.dropout(inputs.values)))
        return inputs.holding(self.dense(self.dropout(states)).tanh())


class Translation(nn.Module):
    """One direction of a modality fusion cell."""

    def __init__(self, outputs: int, settings: ModelSettings) -> None:
        super().__init__()
        self.encoder = AttentionEncoder(settings)
        self.decoder = AttentionDecoder(settings)
        self.output = nn.Linear(settings.width, outputs)

    def error(self, decoded: Sequences, target: Sequences) -> Tensor:
        """Equation 3: mean absolute error against the input features."""
        mask = target.mask
        return nn.functional.l1_loss(self.output(decoded.values[mask]), target.values[mask])


class FusionCell(nn.Module):
    """Translates the source to the target and, unless `forward-only`, the result back."""

    def __init__(self, source: str, target: str, settings: ModelSettings, widths: Widths) -> None:
        super().__init__()
        self.source, self.target = source, target
        self.there = Translation(group_width(target, widths), settings)
        self.back = None
        if settings.variant != "forward-only":
            self.back = Translation(group_width(source, widths), settings)
        # The backward encoding has seen the true target, so `source-only` must do without it.
        self.encodings = 2 if settings.variant == "transmodality" else 1

    def forward(self, contexts: Modalities, features: Modalities) -> tuple[list[Sequences], Losses]:
        encoded = [self.there.encoder(contexts[self.source])]
        if not self.training and self.encodings == 1:
            return encoded, {}
        decoded = self.there.decoder(encoded[0], contexts[self.target])
        if self.back:
            encoded.append(self.back.encoder(decoded))
        losses = {}
        if self.training:
            losses["translation"] = self.there.error(decoded, group_steps(self.target, features))
            if self.back:
                returned = self.back.decoder(encoded[1], contexts[self.source])
                losses["cycle"] = self.back.error(returned, group_steps(self.source, features))
        return encoded[: self.encodings], losses


class TransModality(Fusion):
    """A cell from the source to each target. With LSTMs and no cells, it is bc-LSTM."""

    def __init__(self, settings: ModelSettings, widths: Widths) -> None:
        super().__init__()
        source, *targets = settings.groups
        baseline = settings.variant == "bc-lstm"
        self.contexts = nn.ModuleDict(
            {
                group: Context(
                    group_width(group, widths), settings, nn.LSTM if baseline else nn.GRU
                )
                for group in settings.groups
            }
        )
        cells = [FusionCell(source, target, settings, widths) for target in targets if not baseline]
        self.cells = nn.ModuleList(cells)
        self.kept = [source] if settings.variant == "source-only" else settings.groups
        self.inputs = "".join(self.kept)
        self.width = settings.width * (len(self.kept) + sum(cell.encodings for cell in cells))

    def forward(self, features: Modalities) -> tuple[Sequences, Losses]:
        contexts = {
            group: self.contexts[group](group_steps(group, features))
            for group in (self.contexts if self.training else self.kept)
        }
        parts, losses = [contexts[group] for group in self.kept], []
        for cell in self.cells:
            encodings, cell_losses = cell(contexts, features)
            parts += encodings
            losses.append(cell_losses)
        return side_by_side(parts), total(*losses)
