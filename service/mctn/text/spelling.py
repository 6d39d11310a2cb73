"""Repairs for words as people type and transcribe them."""

import re
from collections.abc import Iterator, Mapping
from itertools import product, repeat
from string import ascii_lowercase

# Only forms that are not also common words: "its", "were" and "well" are left to the models.
_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't
    shouldn't wasn't weren't won't wouldn't could've should've would've i'm i've you're you've
    you'd you'll he's he'd she's it'd it'll we've they're they've they'd they'll that's that'd
    that'll there's here's what's where's who's how's y'all
"""
_RESPELLINGS = {word.replace("'", ""): word for word in _CONTRACTIONS.split()} | {"10": "ten"}

_STRETCH = re.compile(r"([a-z])\1{2,}")
_DOUBLED = frozenset(["good", "too", "cool", "poor", "soon", "boo", "poop", "ass", "off", "mm"])
_REGULAR_FORM = re.compile(r"(.{3,}?)(?:ness|able|ly|es)|(?:re|un|not)(.{5,})")
_VOWELS = "aeiouy"
# A rare word is a likelier reading of an unknown one than a typo of another rare word.
_COMMON_RANK = 20_000


def respell(word: str, ranks: Mapping[str, int]) -> str:
    """The word that was meant, given each known word's frequency rank."""
    if _STRETCH.search(word):
        word = min(_unstretched(word), key=lambda form: ranks.get(form, len(ranks)))
    if word in _RESPELLINGS:
        return _RESPELLINGS[word]
    if word in ranks or len(word) < 5 or not word.isalpha() or not word.isascii():
        return word
    if word.endswith("in") and word + "g" in ranks:
        return word + "g"
    if (form := _REGULAR_FORM.fullmatch(word)) and (form[1] or form[2]) in ranks:
        return word  # Rare, not mistyped: "fatness" is not "fitness".
    meant = min(filter(ranks.__contains__, _slips(word)), key=ranks.__getitem__, default=word)
    return meant if ranks.get(meant, _COMMON_RANK) < _COMMON_RANK else word


def _unstretched(word: str) -> list[str]:
    """Each way to shorten the stretched letters, to two before one: "goood" is not "god"."""
    parts = _STRETCH.split(word, maxsplit=4)
    choices = [(part * 2, part) if index % 2 else (part,) for index, part in enumerate(parts)]
    forms = ["".join(choice) for choice in product(*choices)]
    return forms[:1] if forms[0] in _DOUBLED else forms


def _slips(word: str) -> Iterator[str]:
    """Words one typical slip away. The first letter stands, and short words get fewer guesses."""
    for index in range(1, len(word)):
        head, letter, tail = word[:index], word[index], word[index + 1 :]
        yield head + letter * 2 + tail
        yield head + tail[:1] + letter + tail[1:]
        if letter == head[-1]:
            yield head + tail
        if len(word) >= 6:
            yield from map(str.join, ascii_lowercase, repeat((head, letter + tail)))
        if len(word) >= 7 and letter in _VOWELS:
            yield from (head + vowel + tail for vowel in ("", *_VOWELS))
        if len(word) >= 8 and letter == head[-1]:  # "dissapoint": the wrong letter is doubled.
            yield from (head + tail[: at + 1] + tail[at:] for at in range(len(tail)))
