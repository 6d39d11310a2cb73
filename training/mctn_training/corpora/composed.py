"""Unlabelled sentences composed from training rows, for a teacher to score."""

import random
import re
from collections.abc import Iterator, Sequence

from mctn_training.rows import Row

SOURCES = ("mosi", "mosei", "dynasent", "written", "cebab", "sst")
_COUNT = 150_000

_AUXILIARY = re.compile(r"\b(is|was|are|were|would|could|should|did|does|it's|that's|i'm) (?!not)")
_NEGATION = re.compile(r"(?<=[^no])n't\b| not\b|\bnever |\b(?:don't|can't|won't) ")
_NEGATORS = ("not", "not", "not", "not really", "never", "not at all", "hardly", "not exactly")
_DOUBTS = ("I don't think", "I wouldn't say", "I can't say", "I doubt", "I wish I could say")
_CONTRASTS = (
    "{} but {}",
    "{} but {}",
    "{} but {}",
    "{} however {}",
    "although {} {}",
    "{} even though {}",
    "at first {} but now {}",
    "I was told {} but actually {}",
)
_JOINS = ("{} and {}", "{} {}", "{} {}", "{} so {}", "{} {} {}", "{} and {} {}")


def composed(rows: Sequence[Row]) -> Iterator[Row]:
    """Negated, contrasted and joined forms of short sentences."""
    rng = random.Random(0)
    by_class: list[list[str]] = [[], [], []]
    for row in rows:
        if row.split == "train" and 3 <= len(row.text.split()) <= 12:
            by_class[row.true_class].append(row.text.lower().replace("’", "'"))
    negative, _, positive = by_class
    for _ in range(_COUNT // 3):
        polar = [rng.choice(negative), rng.choice(positive)]
        rng.shuffle(polar)
        plain = rng.choice(rng.choice([negative, positive, positive]))
        yield Row(_negate(plain, rng), parts=(plain,))
        yield Row(rng.choice(_CONTRASTS).format(*polar), parts=tuple(polar))
        joined = tuple(rng.choice(rng.choice(by_class)) for _ in range(3))
        yield Row(rng.choice(_JOINS).format(*joined), parts=joined)


def _negate(text: str, rng: random.Random) -> str:
    if _NEGATION.search(text):
        return _NEGATION.sub(" ", text, count=1)
    if _AUXILIARY.search(text) and rng.random() < 0.8:
        return _AUXILIARY.sub(rf"\1 {rng.choice(_NEGATORS)} ", text, count=1)
    return f"{rng.choice(_DOUBTS)} {text}"
