"""From rows to tensors."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from mctn.text.normaliser import Normaliser
from mctn.text.tokenizer import MAX_TOKENS, Tokenizer
from mctn_training.augment import augment
from mctn_training.errors import TrainingError
from mctn_training.networks.sequences import Sequences
from mctn_training.rows import Features, Row


@dataclass(frozen=True)
class Batch:
    """A missing score is NaN, and a missing label is -1."""

    text: Sequences
    features: dict[str, Sequences]
    score: Tensor
    label: Tensor
    teacher: Tensor
    corpus: Tensor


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
    normaliser: Normaliser
    tokenizer: Tokenizer
    standardisers: dict[str, Standardiser]
    device: torch.device

    def __call__(self, rows: Sequence[Row], ids: Sequence[list[int]]) -> Batch:
        return Batch(
            text=self.pad(ids),
            features={
                name: self._features(rows, name)
                for name in self.standardisers
                if any(name in row.features for row in rows)
            },
            score=self._column([row.score for row in rows], math.nan).float(),
            label=self._column([row.label for row in rows], -1),
            teacher=self._column([row.teacher for row in rows], math.nan).float(),
            corpus=self._column([row.corpus for row in rows], 0),
        )

    def pad(self, ids: Sequence[list[int]]) -> Sequences:
        return Sequences.pad([torch.tensor(row) for row in ids], self.device)

    def ids(self, text: str, rng: random.Random | None = None) -> list[int]:
        """With `rng`, the text is augmented."""
        words = self.normaliser.words(text)
        if rng:
            words = augment(words, self.normaliser, rng)
        ids = list(chain.from_iterable(self.tokenizer.encode(words)))
        # A long review's label covers all of it, and its opening and close say the most.
        half = MAX_TOKENS // 2
        return ids if len(ids) <= MAX_TOKENS else ids[:half] + ids[-half:]

    def _features(self, rows: Sequence[Row], name: str) -> Sequences:
        scale = self.standardisers[name]
        absent = torch.zeros(0, scale.width)
        steps = [scale(row.features[name]) if name in row.features else absent for row in rows]
        return Sequences.pad(steps, self.device)

    def _column(self, values: Sequence[float | None], missing: float) -> Tensor:
        return torch.tensor([missing if v is None else v for v in values], device=self.device)


def by_length(ids: Sequence[list[int]], size: int) -> list[list[int]]:
    """Indices in batches of like length, which spend little on padding."""
    order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
    return [order[start : start + size] for start in range(0, len(order), size)]
