"""From rows to tensors."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mctn.text.details import OUTSIDE, Encoding, tag
from mctn.text.normaliser import Span
from mctn.text.profiles import MAX_TOKENS, AsWritten, Profile
from mctn.text.tokenizer import UNKNOWN
from mctn_training.errors import TrainingError
from mctn_training.networks.sequences import Sequences
from mctn_training.rows import Features, Mark, Row

NO_TAG = -1


class Example(NamedTuple):
    """A row as the network reads it, with a tag for each id."""

    row: Row
    ids: list[int]
    tags: list[int]


@dataclass(frozen=True)
class Batch:
    """A missing score is NaN, and a missing label is -1.

    `twins` is pairs x 2: the places of rows that are variants of one sentence.
    """

    text: Sequences
    features: dict[str, Sequences]
    score: Tensor
    label: Tensor
    teacher: Tensor
    teacher_neutral: Tensor
    corpus: Tensor
    tags: Tensor
    twins: Tensor


class Standardiser:
    """Zero mean and unit variance per column, as measured on the training rows."""

    def __init__(self, sequences: Sequence[Features]) -> None:
        steps = np.ma.masked_invalid(np.concatenate(sequences))
        self.width = steps.shape[1]
        self._mean = steps.mean(axis=0).filled(0)
        self._spread = np.maximum(steps.std(axis=0).filled(1), 1e-6)

    def __call__(self, sequence: Features) -> Tensor:
        scaled = np.nan_to_num((sequence - self._mean) / self._spread, posinf=0, neginf=0)
        return torch.from_numpy(scaled.clip(-10, 10)).float()


def standardisers(rows: Sequence[Row], modalities: Sequence[str]) -> dict[str, Standardiser]:
    """One for each modality that any row has."""
    found = {}
    for name in modalities:
        sequences = [row.features[name] for row in rows if name in row.features]
        widths = sorted({sequence.shape[1] for sequence in sequences})
        if len(widths) > 1:
            raise TrainingError(f"The {name} vectors differ in width: {widths}.")
        if sequences:
            found[name] = Standardiser(sequences)
    return found


@dataclass(frozen=True)
class Collator:
    """With `score_classes`, a row's score gives it a class too, for a class head to learn."""

    profile: Profile
    standardisers: dict[str, Standardiser]
    device: torch.device
    score_classes: bool = False

    def __call__(self, groups: Sequence[Sequence[Example]]) -> Batch:
        """Each group is one example, or twins."""
        examples = [example for group in groups for example in group]
        rows = [example.row for example in examples]
        ends = np.cumsum([len(group) for group in groups])
        twins = [[end - 2, end - 1] for end, g in zip(ends, groups, strict=True) if len(g) == 2]
        tags = [torch.tensor(example.tags, device=self.device) for example in examples]
        return Batch(
            text=self.pad([example.ids for example in examples]),
            features={
                name: self._features(rows, name)
                for name in self.standardisers
                if any(name in row.features for row in rows)
            },
            score=self._column([row.score for row in rows], math.nan).float(),
            label=self._column([self._label(row) for row in rows], -1),
            teacher=self._column([row.teacher for row in rows], math.nan).float(),
            teacher_neutral=self._column([row.teacher_neutral for row in rows], math.nan).float(),
            corpus=self._column([row.corpus for row in rows], 0),
            tags=pad_sequence(tags, batch_first=True, padding_value=NO_TAG),
            twins=torch.tensor(twins, dtype=torch.long, device=self.device).reshape(-1, 2),
        )

    def pad(self, ids: Sequence[list[int]]) -> Sequences:
        return Sequences.pad([torch.tensor(row) for row in ids], self.device)

    def example(self, row: Row) -> Example:
        profile = self.profile
        own = profile.ids(row.text, profile.normaliser.words(row.text)) or [UNKNOWN]
        lead = profile.lead(row.text, row.question)
        ids = [*lead, *own, *profile.closing]
        tags = [NO_TAG] * len(ids)
        if row.marks is not None and isinstance(profile, AsWritten):
            tags[len(lead) : len(lead) + len(own)] = _tags(profile.spans(row.text), row.marks)
        if len(ids) > MAX_TOKENS:
            # A long review's label covers all of it, and its opening and close say the most.
            half = MAX_TOKENS // 2
            del ids[half:-half], tags[half:-half]
        return Example(row, ids, tags)

    def encoding(self, text: str) -> Encoding:
        """A short text's ids, with their places in it."""
        profile = self.profile
        return Encoding(
            self.example(Row(text)).ids, text, len(profile.opening), profile.spans(text), ()
        )

    def _label(self, row: Row) -> int | None:
        return row.true_class if self.score_classes and row.is_labelled else row.label

    def _features(self, rows: Sequence[Row], name: str) -> Sequences:
        scale = self.standardisers[name]
        absent = torch.zeros(0, scale.width)
        steps = [scale(row.features[name]) if name in row.features else absent for row in rows]
        return Sequences.pad(steps, self.device)

    def _column(self, values: Sequence[float | None], missing: float) -> Tensor:
        return torch.tensor([missing if v is None else v for v in values], device=self.device)


def _tags(spans: Sequence[Span], marks: Sequence[Mark]) -> list[int]:
    tags = [OUTSIDE] * len(spans)
    for mark in marks:
        inside = [at for at, (_, end) in enumerate(spans) if mark.start < end <= mark.end]
        for at in inside:
            tags[at] = tag(mark.label, first=at == inside[0])
    return tags


def by_length(ids: Sequence[Sized], size: int) -> list[list[int]]:
    """Indices in batches of like length, which spend little on padding."""
    order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
    return [order[start : start + size] for start in range(0, len(order), size)]
