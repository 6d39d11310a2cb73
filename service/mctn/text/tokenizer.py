"""From words, or from text as it is, to the token ids that a graph takes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mctn.text.memo import Memo
from mctn.text.normaliser import Span

UNKNOWN = 0

_CLITIC = re.compile(r"(.+?)(n't|'[a-z]+)")
_SUFFIXES = frozenset(["s", "es", "d", "ed", "ing", "ly", "y", "est", "ness", "ish"])


class WordTokenizer:
    """A word's id is its place in the lexicon, counted from one."""

    def __init__(self, ranks: Mapping[str, int]) -> None:
        self._ranks = ranks
        self._ids = Memo(self._word_ids)

    def encode(self, words: Sequence[str]) -> list[int]:
        """One or more ids for each word."""
        return self._ids.expand(words)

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
        self._tokenizer.encode_special_tokens = True  # A user's "[SEP]" is only text.
        framing = self._tokenizer.encode("").ids
        self.opening, self.closing = framing[:-1], framing[-1:]
        # BERT's kind reads nothing across a space, so each word need be read only once.
        splitter = self._tokenizer.pre_tokenizer
        self._by_word = isinstance(splitter, tokenizers.pre_tokenizers.BertPreTokenizer)
        self._ids = Memo(lambda word: tuple(self._encoding(word).ids))

    def encode(self, text: str) -> list[int]:
        """The text's own ids, without the `opening` and the `closing`."""
        return self._ids.expand(text.split(" ")) if self._by_word else self._encoding(text).ids

    def spans(self, text: str) -> list[Span]:
        """The characters that each id came from."""
        return [(max(start - 1, 0), max(end - 1, 0)) for start, end in self._encoding(text).offsets]

    def _encoding(self, text: str) -> Any:
        # The leading space makes byte-level vocabularies read the first word like any other.
        return self._tokenizer.encode(" " + text, add_special_tokens=False)
