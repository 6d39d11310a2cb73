import random

from mctn.text.normaliser import Normaliser
from mctn_training.augment import augment


def test_augmenting_gives_single_words_and_keeps_the_opinion():
    rng, normaliser = random.Random(0), Normaliser([])
    variants = [augment(["he", "was", "not", "good"], normaliser, rng) for _ in range(500)]
    assert all(" ".join(words).split() == words for words in variants)
    assert all(words.index("not") < words.index("good") for words in variants)
    assert any("know" in words for words in variants)
