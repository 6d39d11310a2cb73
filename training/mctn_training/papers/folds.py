"""Segments as standardised tensors, in the corpus's own splits or in cross-validation folds."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor

from mctn_training.batches import Standardiser, standardisers
from mctn_training.corpora.segments import Segment
from mctn_training.errors import TrainingError
from mctn_training.loop import training_device
from mctn_training.networks.sequences import Sequences
from mctn_training.papers.experiment import MODALITIES, DataSettings
from mctn_training.rows import Features


class Example(NamedTuple):
    """An utterance with its one truth, or a video with a step and a truth per utterance."""

    features: dict[str, Tensor]
    truth: Tensor


class Batch(NamedTuple):
    features: dict[str, Sequences]
    truth: Tensor


@dataclass(frozen=True)
class Fold:
    train: list[Example]
    valid: list[Example]
    test: list[Example]
    widths: dict[str, int]
    outputs: int
    # Tells a finished run on this data from one on other data.
    fingerprint: str


def shortest_first(examples: Sequence[Example]) -> list[Example]:
    """So that batches taken in order hold little padding."""
    return sorted(examples, key=lambda example: max(map(len, example.features.values())))


def collate(examples: Sequence[Example], letters: str) -> Batch:
    device = training_device()
    features = {
        letter: Sequences.pad([example.features[letter] for example in examples], device)
        for letter in letters
    }
    return Batch(features, torch.cat([example.truth for example in examples]).to(device))


def make_folds(segments: Sequence[Segment], settings: DataSettings) -> list[Fold]:
    outputs = 1
    if settings.task == "classification":
        outputs = max(2, *(1 + (segment.label or 0) for segment in segments))
    folds = []
    for splits in _assignments(segments, settings.folds):
        parts: dict[str, list[Segment]] = {"train": [], "valid": [], "test": []}
        for segment, split in zip(segments, splits, strict=True):
            parts[split].append(segment)
        if not (parts["train"] and parts["test"]):
            raise TrainingError("The corpus lacks a train or a test split. Set data.folds.")
        scales = standardisers(parts["train"], list(MODALITIES.values()))
        train, valid, test = (_examples(part, scales, settings) for part in parts.values())
        widths = {key: scales[name].width for key, name in MODALITIES.items() if name in scales}
        folds.append(Fold(train, valid, test, widths, outputs, _fingerprint(train, valid, test)))
    return folds


def _assignments(segments: Sequence[Segment], folds: int | None) -> Iterator[list[str]]:
    """Folds are runs of whole videos, so neighbouring rows of an unnamed video stay together."""
    if not folds:
        yield [segment.split for segment in segments]
        return
    videos = dict.fromkeys(segment.video for segment in segments)
    if len(videos) < folds:
        raise TrainingError(f"{len(videos)} videos are too few for {folds} folds.")
    held_out_in = {video: place * folds // len(videos) for place, video in enumerate(videos)}
    for fold in range(folds):
        yield ["test" if held_out_in[segment.video] == fold else "train" for segment in segments]


def _examples(
    segments: Sequence[Segment], scales: dict[str, Standardiser], settings: DataSettings
) -> list[Example]:
    scalers = scales if settings.standardise else dict.fromkeys(scales, _as_given)

    def utterance(segment: Segment) -> Example:
        features = {
            letter: scalers[name](segment.features[name][: settings.max_steps])
            for letter, name in MODALITIES.items()
            if name in scales and name in segment.features
        }
        truth = segment.score if settings.task == "regression" else segment.label
        return Example(features, torch.tensor([truth]))

    if settings.sequence == "words":
        examples = [utterance(segment) for segment in segments]
    else:
        videos = groupby(segments, key=lambda segment: segment.video)
        examples = [_conversation([utterance(turn) for turn in turns]) for _, turns in videos]
    return shortest_first(examples)


def _as_given(sequence: Features) -> Tensor:
    return torch.tensor(sequence, dtype=torch.float32).nan_to_num(posinf=0, neginf=0)


def _conversation(turns: Sequence[Example]) -> Example:
    features = {
        letter: torch.stack([turn.features[letter].mean(dim=0) for turn in turns])
        for letter in turns[0].features
    }
    return Example(features, torch.cat([turn.truth for turn in turns]))


def _fingerprint(*splits: Sequence[Example]) -> str:
    digest = hashlib.sha256(str([len(split) for split in splits]).encode())
    for split in splits:
        for example in split:
            for tensor in (*example.features.values(), example.truth):
                digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()
