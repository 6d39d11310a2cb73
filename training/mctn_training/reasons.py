"""Teach the explainer, once the scorer is trained and without changing it.

Words are taken out of a sentence at random, and their weights must add up to the change in its
score. Where people marked the reason for their label, those words should also weigh the most.
"""

import random
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from mctn.text.details import words_of
from mctn_training.batches import Collator, by_length
from mctn_training.loop import Epoch, fit
from mctn_training.mixture import Mixture
from mctn_training.networks.explainer import Explainer
from mctn_training.networks.mctn import Scorer
from mctn_training.recipe import Optimisation, Recipe
from mctn_training.rows import Row
from mctn_training.validation import judge

_TRIALS = 3
_LONGEST = 20
_EPOCHS = 6
_BATCH = 32
_MARKED_WEIGHT = 0.3


class _Lesson(NamedTuple):
    """One sentence, or a padded batch of them."""

    states: Tensor  # tokens x width
    removed: Tensor  # tokens x trials, 1 where the token was taken out
    changes: Tensor  # trials
    sign: Tensor  # tokens: the sign of people's label, or 0 where they marked nothing
    marked: Tensor  # tokens, 1 inside what they marked


class _Objective(nn.Module):
    def __init__(self, explainer: Explainer) -> None:
        super().__init__()
        self.explainer = explainer
        self.to_marked = nn.Parameter(torch.tensor([8.0, -2.0]))

    def forward(self, lesson: _Lesson) -> dict[str, Tensor]:
        weights = self.explainer(lesson.states)
        expected = (lesson.removed * weights[..., None]).sum(dim=1)
        logits = self.to_marked[0] * weights * lesson.sign + self.to_marked[1]
        misses = functional.binary_cross_entropy_with_logits(
            logits, lesson.marked, reduction="none"
        )
        known = lesson.sign != 0
        return {
            "faithful": functional.mse_loss(expected, lesson.changes),
            "plausible": _MARKED_WEIGHT * misses[known].sum() / known.sum().clamp(min=1),
        }


def fit_reasons(recipe: Recipe, mixture: Mixture, scorer: Scorer, collate: Collator) -> None:
    """Give the scorer an explainer, taught on `recipe.reason_rows` sentences."""
    rng = random.Random(recipe.seed)
    rows = [row for row in mixture.epoch(0) if 1 < len(row.text.split()) <= _LONGEST]
    rows = [row for row in rows if not row.question]
    marked = [row for row in rows if row.rationale][: recipe.reason_rows // 3]
    rows = marked + [row for row in rows if not row.rationale][: recipe.reason_rows - len(marked)]
    lessons = [
        lesson
        for batch in tqdm(by_length([row.text for row in rows], _BATCH), "reasons", mininterval=1)
        for lesson in _lessons([rows[index] for index in batch], scorer, collate, rng)
    ]

    def epoch(_: int) -> Epoch:
        order = rng.sample(lessons, len(lessons))
        return [partial(_padded, order[at : at + _BATCH]) for at in range(0, len(order), _BATCH)]

    torch.manual_seed(recipe.seed)
    scorer.explainer = Explainer(lessons[0].states.shape[1], recipe.network.head_width)
    settings = Optimisation(epochs=_EPOCHS, learning_rate=2e-3, weight_decay=0.1)
    objective = _Objective(scorer.explainer).to(collate.device)
    fit(objective, epoch, None, settings, recipe.seed, quiet=True)


@torch.no_grad()
def _lessons(
    rows: Sequence[Row], scorer: Scorer, collate: Collator, rng: random.Random
) -> list[_Lesson]:
    encodings = [collate.encoding(row.text) for row in rows]
    states = scorer.states(collate.pad(encodings))
    removals = []
    for encoding in encodings:
        words = words_of(encoding)
        removed = torch.zeros(len(encoding), _TRIALS)
        for trial in range(_TRIALS):
            count = min(len(words) - 1, rng.randint(1, 1 + len(words) // 3))
            for word in rng.sample(words, max(0, count)):
                removed[word.tokens, trial] = 1
        removals.append(removed)
    shortened = [
        torch.tensor(encoding)[removed[:, trial] == 0].tolist()
        for encoding, removed in zip(encodings, removals, strict=True)
        for trial in range(_TRIALS)
    ]
    after = judge(scorer, collate, shortened)[:, 0].reshape(-1, _TRIALS)
    changes = scorer.judge(states)[:, :1].cpu() - after
    lessons = []
    for at, (row, encoding, per_token) in enumerate(
        zip(rows, encodings, states.per_token(), strict=True)
    ):
        sign, marked = torch.zeros(2, len(encoding))
        if row.rationale:
            start, end = row.rationale
            for word in words_of(encoding):
                sign[word.tokens] = row.true_class - 1
                marked[word.tokens] = float(start < word.end and word.start < end)
        parts = (per_token[: len(encoding)].clone(), removals[at], changes[at], sign, marked)
        lessons.append(_Lesson(*(part.to(collate.device) for part in parts)))
    return lessons


def _padded(lessons: Sequence[_Lesson]) -> _Lesson:
    return _Lesson(
        *(pad_sequence(list(part), batch_first=True) for part in zip(*lessons, strict=True))
    )
