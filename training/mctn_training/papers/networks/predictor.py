"""A variant with its prediction head: the network that the training loop is given."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mctn_training.networks.recurrent import Head
from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import CONTEXT_VARIANTS, Experiment, ModelSettings
from mctn_training.papers.folds import Batch
from mctn_training.papers.networks.fusion import Fusion, Losses, Modalities, Widths
from mctn_training.papers.networks.mctn import DoubleMctn, EarlyFusion, Mctn, recurrent_cell
from mctn_training.papers.networks.transmodality import TransModality


class StepHead(nn.Module):
    """A dense layer on each real step, for sequences whose every step is an utterance."""

    def __init__(self, width: int, dropout: float, outputs: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, outputs)

    def forward(self, joint: Sequences) -> Tensor:
        scores: Tensor = self.output(self.dropout(joint.values[joint.mask])).squeeze(1)
        return scores


class Predictor(nn.Module):
    def __init__(self, experiment: Experiment, widths: Widths, outputs: int) -> None:
        super().__init__()
        settings = experiment.model
        self.context = settings.context
        self.fusion = _fusion(settings, widths)
        width, dropout = self.fusion.width, settings.dropout
        self.head = (
            Head(width, settings.width, dropout, recurrent_cell(settings), outputs)
            if experiment.data.sequence == "words"
            else StepHead(width, dropout, outputs)
        )

    def forward(self, batch: Batch) -> Losses:
        joint, losses = self.joint(batch.features)
        return losses | {"prediction": prediction_error(self.head(joint), batch.truth)}

    def joint(self, features: Modalities) -> tuple[Sequences, Losses]:
        if not self.context:
            features = {letter: _each_alone(steps) for letter, steps in features.items()}
        fused: tuple[Sequences, Losses] = self.fusion(features)
        return fused

    def predict(self, features: Modalities) -> Tensor:
        """For each utterance, a score or a row of class logits."""
        outputs: Tensor = self.head(self.joint(features)[0])
        return outputs


def prediction_error(outputs: Tensor, truth: Tensor) -> Tensor:
    return (functional.l1_loss if outputs.ndim == 1 else functional.cross_entropy)(outputs, truth)


def _fusion(settings: ModelSettings, widths: Widths) -> Fusion:
    if settings.variant in CONTEXT_VARIANTS:
        return TransModality(settings, widths)
    if settings.variant == "early-fusion":
        return EarlyFusion(settings, widths)
    if settings.variant == "double":
        return DoubleMctn(settings, widths)
    return Mctn(settings, widths, settings.groups)


def _each_alone(conversations: Sequences) -> Sequences:
    utterances = conversations.values[conversations.mask][:, None]
    return Sequences(utterances, torch.ones_like(utterances[:, 0, 0], dtype=torch.long))
