"""A turn as words with their places and times, and words as a line again."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mctn.text.counting import IDEOGRAPHS, WORD, count_words

_BETWEEN_IDEOGRAPHS = re.compile(f"[{IDEOGRAPHS}、，。？！]{{2}}")


class Word(NamedTuple):
    """A word with its punctuation, and where and when it was said."""

    text: str
    # In characters, from the start of the text or of the call.
    offset: int
    start: float | None
    end: float | None
    # The first of several words in a caption, a line or a paragraph.
    opens_line: bool

    def touches(self, following: "Word") -> bool:
        """Whether there was no space between the two."""
        return self.offset + len(self.text) == following.offset


def words_in(
    text: str, offset: int = 0, start: float | None = None, end: float | None = None
) -> Iterator[Word]:
    """Each word of a text. They share its time evenly; if it has no end, all get its start."""
    count = count_words(text)
    step = None if start is None or end is None else (end - start) / max(1, count)
    for line in text.splitlines(keepends=True):
        opens_line = count > 1
        for match in WORD.finditer(line):
            if start is not None and step is not None:
                end = start + step
            yield Word(match[0], offset + match.start(), start, end, opens_line)
            start, opens_line = (start if step is None else end), False
        offset += len(line)


def join_words(words: Sequence[Word]) -> str:
    """The words as one line, with a space wherever their script would have one."""
    text = " ".join([word.text for word in words])
    if text.isascii():
        return text
    return words[0].text + "".join(_gap(*pair) + pair[1].text for pair in pairwise(words))


def _gap(before: Word, after: Word) -> str:
    # Captions and recognisers break Chinese and Japanese anywhere, even inside a word.
    unspaced = before.touches(after) or _BETWEEN_IDEOGRAPHS.match(before.text[-1] + after.text[0])
    return "" if unspaced else " "


def word_set(words: str) -> frozenset[str]:
    """A list of words, written with spaces between them."""
    return frozenset(words.split())
