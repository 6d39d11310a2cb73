"""Text as the words that were said, for word models and for the language check.

Letter case, most punctuation, fillers and stutters depend on the transcriber more than on the
speaker, so they are left out.
"""

import html
import re
import unicodedata
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import TypeVar

from mctn.text.emoji import spell_out
from mctn.text.memo import Memo
from mctn.text.spelling import respell

Span = tuple[int, int]
Word = TypeVar("Word", bound=str)

FILLERS = frozenset(["um", "umm", "uhm", "uh", "uhh", "er", "erm", "ah", "hm", "hmm", "mm", "mhm"])
PAUSE, QUESTION = ",", "?"

_HEDGES = {("you", "know"), ("i", "mean")}
# Beside these words a hedge says something: "do you know", "you know your stuff", "I mean to".
_BEFORE_NO_HEDGE = frozenset(["do", "did", "don't", "didn't", "would", "if", "let", "letting"])
_AFTER_NO_HEDGE = {"know": ("your", "nothing", "best", "better"), "mean": ("to",)}
_INVISIBLE = "\xad\u200b\u200c\u200d\u2060\ufeff"
_APOSTROPHES = str.maketrans(dict.fromkeys("‘’ʼ`´′\x92", "'") | dict.fromkeys("*" + _INVISIBLE))
# Most chunks are a word and perhaps a stop, which no rule below would change. "xd" is a laugh.
_PLAIN = re.compile(r"(?!xd)([a-z]{1,30}(?:'[a-z]{1,5})?)[.,!?]*")
_ENTITY = re.compile(r"&#?\w{1,8};|&(?:amp|nbsp)\b")
_MARKUP = re.compile(r"<br\b|</?[a-z]{1,6}>|\(stutter\)|\[inaudible\]")
_ACCENT = re.compile("[\u0300-\u036f]")
_ADDRESS = re.compile(r"(?:https?://|\bwww\.\w)\S+")
_MENTION = re.compile(r"(?<!\w)@\w+")
_DECIMALS = re.compile(r"(?<=\d)\.\d+")  # "1.5 stars" must not end in "5 stars".
_RATING = re.compile(r"(?<![\d/])(\d{1,2})/(5|10)(?![\d/])")
_STARRED = re.compile(r"^([1-5])\*(?![\w*])")
_SO_SO = re.compile(r"\bso-so\b")  # As two words, it would be taken for a stutter.
_DATE = re.compile(r"\b((?:on|by|until|till|since|from|due|dated)\s\d{1,2})/(?=\d)", re.I)
_SPACED_STARS = re.compile("[★⭐☆]\ufe0f?(?: [★⭐☆]\ufe0f?)+")
_PRODUCT = re.compile(r"(?<=\d)\*(?=\d)")
_UNDER_THREE = re.compile(
    r"<3(?= (?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s\b)", re.I
)
_WORD = re.compile(r"^'(?:s|m|re|ve|ll|d)$|[^\W_]{1,30}(?:'[a-z]{1,5}\b)?")
_CHUNK = re.compile(r"\S+")


class PlacedWord(str):
    """A word that knows which characters of the text it came from."""

    span: Span


class Normaliser:
    def __init__(self, lexicon: Sequence[str], *, marks: bool = False) -> None:
        """`lexicon` lists the known words, commonest first.

        With `marks`, pauses and question marks are words too: "No, good" is not "no good".
        """
        self.ranks = dict(zip(lexicon, range(len(lexicon)), strict=True))
        self._readings = Memo(self._read_with_mark if marks else self._read)

    def words(self, text: str) -> list[str]:
        """The words in lower case, repaired, and each said once."""
        return _fluent(self._readings.expand(_chunks(text)))

    def placed_words(self, text: str) -> list[PlacedWord]:
        """The same words, each with its place in the text."""
        words = []
        for chunk, place in zip(_chunks(text), _CHUNK.finditer(text), strict=True):
            for word in map(PlacedWord, self._readings[chunk]):
                word.span = place.span()
                words.append(word)
        return _fluent(words)

    def _read_with_mark(self, chunk: str) -> tuple[str, ...]:
        words = self._read(chunk)
        ending = chunk[len(chunk.rstrip(".,;:!?")) :]
        if not ending or (words and words[-1] in FILLERS):
            return words
        return (*words, QUESTION if QUESTION in ending else PAUSE)

    def _read(self, chunk: str) -> tuple[str, ...]:
        """The words in one run of characters without spaces."""
        chunk = chunk.lower()
        if plain := _PLAIN.fullmatch(chunk):
            return (respell(plain[1], self.ranks),)
        chunk = _ENTITY.sub(lambda entity: html.unescape(entity[0]), chunk)
        chunk = _STARRED.sub(r"\1 star", _PRODUCT.sub(" ", chunk))
        chunk = _SO_SO.sub("mediocre", chunk).translate(_APOSTROPHES)
        if not chunk.isascii():  # Letter by letter: on a run of accents, NFKD is quadratic.
            chunk = "".join(unicodedata.normalize("NFKD", letter) for letter in chunk)
        chunk = _DECIMALS.sub("", _MARKUP.sub(" ", _ACCENT.sub("", chunk).lower()))
        chunk = spell_out(_MENTION.sub("someone", _ADDRESS.sub(" link", chunk)))
        chunk = _RATING.sub(r"\1 out of \2", chunk).replace("&", " and ")
        return tuple(respell(word, self.ranks) for word in _WORD.findall(chunk))


def _chunks(text: str) -> list[str]:
    """One for each run of characters without spaces, changed where its neighbours decide it."""
    if "<3" in text:
        text = _UNDER_THREE.sub("-under-3", text)
    if "/" in text:
        text = _DATE.sub(r"\1-", text)
    if not text.isascii():
        text = _SPACED_STARS.sub(_stars_together, text)
    return text.split()


def _stars_together(stars: re.Match[str]) -> str:
    return stars[0].replace(" ", "") + " -" * stars[0].count(" ")


def _fluent(words: list[Word]) -> list[Word]:
    """Without fillers, stutters and hedges, unless nothing else was said."""
    if not FILLERS.isdisjoint(words):
        words = [word for word in words if word not in FILLERS] or words[:1]
    words = _said_once(words)
    if "know" in words or "mean" in words:
        words = _without_outer_marks(_said_once(_without_hedges(words))) or words
    return _without_outer_marks(words)


def _without_outer_marks(words: list[Word]) -> list[Word]:
    """Trims the list in place. Its repeats have gone, so at most three marks can lead it."""
    while words and words[0] in (PAUSE, QUESTION):
        del words[0]
    if words and words[-1] == PAUSE:
        del words[-1]
    return words


def _without_hedges(words: list[Word]) -> list[Word]:
    hedges = {at for at, pair in enumerate(pairwise(words)) if pair in _HEDGES}
    hedges = {at for at in hedges if not _says_something(words, at)}
    return [word for at, word in enumerate(words) if at not in hedges and at - 1 not in hedges]


def _says_something(words: Sequence[str], at: int) -> bool:
    """Whether the "you know" or "I mean" that starts here is more than a hedge."""
    verb, *rest = words[at + 1 : at + 5]
    if verb == "know" and at and words[at - 1] in _BEFORE_NO_HEDGE:
        return True
    if verb == "mean" and rest in (["it"], ["it", PAUSE]):
        return True
    return bool(rest) and rest[0] in _AFTER_NO_HEDGE[verb]


def _said_once(words: list[Word]) -> list[Word]:
    return [words[index] for index in without_repeats(words)] if may_repeat(words) else words


def may_repeat(words: Sequence[Hashable]) -> bool:
    """Whether a word comes twice running, or a pair twice in five words: a quick first test."""
    back_1 = back_2 = back_3 = back_4 = None
    for word in words:
        if word == back_1 or (word == back_2 and back_1 == back_3):
            return True
        if word == back_3 and back_1 == back_4:
            return True
        back_4 = back_3
        back_1, back_2, back_3 = word, back_1, back_2
    return False


def without_repeats(words: Sequence[Hashable]) -> list[int]:
    """The positions left when a word or a phrase of up to three, said again, counts once."""
    kept: list[int] = []
    said: list[Hashable] = []
    for index, word in enumerate(words):
        kept.append(index)
        said.append(word)
        if word in said[-4:-1]:
            for size in (1, 2, 3):
                if said[-size:] == said[-2 * size : -size]:
                    del said[-size:], kept[-size:]
                    break
    return kept
