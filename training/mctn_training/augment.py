"""Changes to a sentence that leave its sentiment alone, beyond those the normaliser undoes."""

import random
from collections.abc import Callable

from mctn.text.normaliser import Normaliser
from mctn_training.identities import mention_someone, swap_identities

_HEDGES = ("like",) * 6 + ("you know", "i mean")
_HEDGE_CHANCE = 0.3
_OPENERS = ("so", "and", "well", "okay so", "yeah so", "yeah", "like")


def augment(words: list[str], normaliser: Normaliser, rng: random.Random) -> list[str]:
    for chance, change in _CHANGES:
        if rng.random() < chance:
            words = change(words, rng)
    words = normaliser.words(" ".join(words))
    # After the normaliser, since GloVe input keeps the hedges that it drops from text.
    return _hedge(words, rng) if rng.random() < _HEDGE_CHANCE else words


def _drop_apostrophes(words: list[str], _: random.Random) -> list[str]:
    return [word.replace("'", "") for word in words]


def _split_contractions(words: list[str], _: random.Random) -> list[str]:
    return " ".join(words).replace("n't", " n't").replace("'s", " 's").split()


def _hedge(words: list[str], rng: random.Random) -> list[str]:
    at = rng.randrange(len(words))
    return [*words[:at], *rng.choice(_HEDGES).split(), *words[at:]]


def _open(words: list[str], rng: random.Random) -> list[str]:
    return [*rng.choice(_OPENERS).split(), *words]


def _mistype(words: list[str], rng: random.Random) -> list[str]:
    at = rng.randrange(len(words))
    word = words[at]
    if len(word) >= 6:
        cut = rng.randrange(2, len(word) - 1)
        word = word[:cut] + rng.choice(["", word[cut] * 2, rng.choice("aeiou")]) + word[cut + 1 :]
    return [*words[:at], word, *words[at + 1 :]]


_CHANGES: list[tuple[float, Callable[[list[str], random.Random], list[str]]]] = [
    (0.5, swap_identities),
    (0.12, mention_someone),
    (0.3, _drop_apostrophes),
    (0.1, _split_contractions),
    (0.08, _open),
    (0.08, _mistype),
]
