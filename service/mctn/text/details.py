"""Targets and reasons: from what a graph says of each token to places in the user's text."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mctn.calibration import PLACES
from mctn.schema import LABELS, Reason, Target
from mctn.text.normaliser import Span

Floats = NDArray[np.float32]

OUTSIDE = 0
# Outside a target; the first token of one of each class; a later token of one of each class.
TAGS = 7

# A target is scored on the sentences' scale, where this is a clear feeling.
_CLEAR = 2.0
_FAINTEST_REASON = 0.02
_WITHOUT_PUNCTUATION = re.compile(r"\w(?:.*\w)?", re.DOTALL)
# From Thai on, most scripts put no spaces between words, so each token stands for itself.
_INSIDE_A_WORD = re.compile(r"(?![\u0e00-\u1dff\u2e80-\uabff])(?:\w['’]?\w|['’]\w)")
# No script stacks more on one letter, and the limit keeps a long run of them from being slow.
_MOST_SIGNS = 8


class Encoding(list[int]):
    """Ids whose details are wanted. `spans` places the text's own ids, which start at `first`."""

    def __init__(
        self, ids: list[int], text: str, first: int, spans: Sequence[Span], include: Collection[str]
    ) -> None:
        super().__init__(ids)
        self.text, self.first, self.spans, self.include = text, first, spans, include


class Word(NamedTuple):
    """Its characters in the text, and its tokens in the encoding."""

    start: int
    end: int
    tokens: slice


def tag(label: int, *, first: bool) -> int:
    """The tag of a token in a target, given the place of its class in `LABELS`."""
    return label + (1 if first else 4)


def words_of(encoding: Encoding) -> list[Word]:
    """The encoding's tokens, grouped into the words and marks that a reader sees."""
    words: list[Word] = []
    for at, (start, end) in enumerate(encoding.spans, encoding.first):
        end = _past_signs(encoding.text, end)
        if words and _carries_on(encoding.text, words[-1], start):
            last = words.pop()
            words.append(Word(last.start, max(last.end, end), slice(last.tokens.start, at + 1)))
        elif encoding.text[start:end].strip():
            words.append(Word(start, end, slice(at, at + 1)))
    return [_trimmed(encoding.text, word) for word in words]


def find_targets(text: str, words: Sequence[Word], tags: Floats) -> Iterator[Target]:
    """`tags` holds each token's logits. A word's first token speaks for it."""
    logits = tags[[word.tokens.start for word in words]].astype(float)
    shares = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    opening, later = shares[:, 1:4], shares[:, 4:]
    inside = (shares[:, OUTSIDE] < 0.5).tolist()
    opens = (opening.sum(axis=1) > later.sum(axis=1)).tolist()
    for run in _runs(inside, opens):
        start, end = words[run.start].start, words[run.stop - 1].end
        if any(map(str.isalnum, text[start:end])):
            classes = (opening[run] + later[run]).sum(axis=0)
            score = round(_CLEAR * float((classes[2] - classes[0]) / classes.sum()), PLACES)
            yield Target(text[start:end], start, end - start, score, LABELS[classes.argmax()])


def is_mixed(targets: Sequence[Target]) -> bool:
    """Whether one thing is praised and another criticised."""
    return {"negative", "positive"} <= {target.label for target in targets}


def find_reasons(text: str, words: Sequence[Word], weights: Floats) -> Iterator[Reason]:
    """`weights` holds each token's. A word's weight is its tokens' sum."""
    of_token = weights.tolist()
    for start, end, tokens in words:
        if abs(weight := sum(of_token[tokens])) >= _FAINTEST_REASON:
            yield Reason(text[start:end], start, end - start, round(weight, PLACES))


def _carries_on(text: str, word: Word, start: int) -> bool:
    """Whether a token that starts here belongs to the word before it."""
    if start != word.end:
        return start < word.end
    before = text[max(0, start - _MOST_SIGNS - 1) : start]
    letter = next(filterfalse(_is_sign, reversed(before)), " ")
    return bool(_INSIDE_A_WORD.match(letter + text[start : start + 2]))


def _is_sign(character: str) -> bool:
    """Whether it is drawn on the character before it: an accent, a vowel sign or a skin tone."""
    return unicodedata.category(character)[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff"


def _past_signs(text: str, end: int) -> int:
    """A tokenizer may leave out a letter's signs, and `\\w` does not match them."""
    if text.isascii():
        return end
    return end + len([*takewhile(_is_sign, text[end : end + _MOST_SIGNS])])


def _trimmed(text: str, word: Word) -> Word:
    """Without the spaces and punctuation that some tokens take in. A lone mark or emoji stays."""
    whole = text[word.start : word.end]
    core = _WITHOUT_PUNCTUATION.search(whole)
    start, end = core.span() if core else (len(whole) - len(whole.lstrip()), len(whole.rstrip()))
    return Word(word.start + start, _past_signs(text, word.start + end), word.tokens)


def _runs(inside: Sequence[bool], opens: Sequence[bool]) -> Iterator[slice]:
    start = None
    for at, (within, fresh) in enumerate(zip([*inside, False], [*opens, False], strict=True)):
        if start is not None and (fresh or not within):
            yield slice(start, at)
            start = None
        if within and start is None:
            start = at
