"""From normalised words to the token ids that a graph takes."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from mctn.text.memo import Memo

UNKNOWN = 0
MAX_TOKENS = 160

_CLITIC = re.compile(r"(.+?)(n't|'[a-z]+)")
_LOOSE_CLITIC = re.compile(r" (?=n't\b|'[a-z])")
_SUFFIXES = frozenset(["s", "es", "d", "ed", "ing", "ly", "y", "est", "ness", "ish"])


class Tokenizer(Protocol):
    def encode(self, words: Sequence[str]) -> list[list[int]]:
        """The ids for some words: one list, or more if they exceed MAX_TOKENS."""


class WordTokenizer:
    """A word's id is its place in the lexicon, counted from one."""

    def __init__(self, ranks: Mapping[str, int]) -> None:
        self._ranks = ranks
        self._ids = Memo(self._word_ids)

    def encode(self, words: Sequence[str]) -> list[list[int]]:
        return [self._ids.expand(words)]

    def _word_ids(self, word: str) -> tuple[int, ...]:
        parts = (word,) if word in self._ranks else self._parts(word)
        return tuple(self._ranks.get(part, UNKNOWN - 1) + 1 for part in parts)

    def _parts(self, word: str) -> Sequence[str]:
        """Read a missing word as known ones: "isn't", "glitchy", "bestever"."""
        ranks = self._ranks
        if clitic := _CLITIC.fullmatch(word):
            return clitic.groups()
        if word + "s" in ranks:
            return (word + "s",)
        for prefix in ("un", "not"):
            rest = word.removeprefix(prefix)
            if len(rest) > 3 and rest in ranks:
                return ("not", rest)
        for cut in range(len(word) - 1, 3, -1):
            stem, rest = word[:cut], word[cut:]
            if stem in ranks and rest in _SUFFIXES:
                return (stem,)
            if stem in ranks and len(rest) > 3 and rest in ranks:
                return (stem, rest)
        return (word,)


class SubwordTokenizer:
    """A pretrained transformer's tokenizer, from the text of its `tokenizer.json`."""

    def __init__(self, definition: str) -> None:
        import tokenizers  # Here, so that `fast` starts without it.

        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def encode(self, words: Sequence[str]) -> list[list[int]]:
        # The leading space makes byte-level vocabularies read the first word like any other.
        text = _LOOSE_CLITIC.sub("", " " + " ".join(words))
        ids: list[int] = self._tokenizer.encode(text).ids
        if len(ids) <= MAX_TOKENS:
            return [ids]
        *opening, last = self._tokenizer.encode("").ids
        inner, size = ids[len(opening) : -1], MAX_TOKENS - len(opening) - 1
        return [[*opening, *inner[at : at + size], last] for at in range(0, len(inner), size)]
