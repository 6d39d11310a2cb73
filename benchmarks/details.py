"""How good a model's targets and reasons are."""

import random
import re

import numpy as np
from sklearn.metrics import roc_auc_score

from mctn.schema import LABELS

_WORD = re.compile(r"\w+(?:['’]\w+)*")


def target_f1(model, rows):
    """A target counts only with exactly the marked characters and the marked label."""
    found = model.predict([row.text for row in rows], include=["targets"])
    right = said = marked = 0
    for row, prediction in zip(rows, found, strict=True):
        targets = {
            (target.offset, target.offset + target.length, LABELS.index(target.label))
            for target in prediction.targets or ()
        }
        right += len(targets & set(row.marks))
        said, marked = said + len(targets), marked + len(row.marks)
    return 2 * right / (said + marked)


def faithfulness(model, texts):
    """How far the score moves without its heaviest fifth of words, over that for random words."""
    rng = random.Random(0)
    scores, without_top, without_random = [], [], []
    for text, prediction in zip(texts, model.predict(texts, include=["reasons"]), strict=True):
        words = [word.span() for word in _WORD.finditer(text)]
        if prediction.reasons and len(words) >= 5:
            top = [(r.offset, r.offset + r.length) for r in prediction.reasons[: len(words) // 5]]
            scores.append(prediction.score)
            without_top.append(_without(text, top))
            without_random.append(_without(text, rng.sample(words, len(top))))

    def movement(shortened):
        return np.abs(np.array([p.score or 0 for p in model.predict(shortened)]) - scores).mean()

    return movement(without_top) / movement(without_random)


def plausibility(model, rows):
    """The mean AUC of the words' weights, toward the true label, against what people marked."""
    areas = []
    found = model.predict([row.text for row in rows], include=["reasons"])
    for row, prediction in zip(rows, found, strict=True):
        words = [word.span() for word in _WORD.finditer(row.text)]
        marked = [_overlap(word, row.rationale) for word in words]
        if any(marked) and not all(marked):
            reasons = [
                ((r.offset, r.offset + r.length), r.weight) for r in prediction.reasons or ()
            ]
            weights = [sum(w for span, w in reasons if _overlap(span, word)) for word in words]
            areas.append(roc_auc_score(marked, np.multiply(weights, row.true_value)))
    return np.mean(areas)


def _overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def _without(text, spans):
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return " ".join(text.split())
