"""Text as the words that were said, the same for every model.

Letter case, punctuation, fillers and stutters depend on the transcriber more than on the
speaker, so no model sees them.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from operator import eq

from mctn.text.emoji import spell_out
from mctn.text.memo import Memo
from mctn.text.spelling import respell

FILLERS = frozenset(["um", "umm", "uhm", "uh", "uhh", "er", "erm", "ah", "hm", "hmm", "mm", "mhm"])
PIECE_WORDS = 64

_STOCK_PHRASE = re.compile(  # "You know your stuff" and "I mean it" say something.
    r"(?<!\S)(?:you know(?! (?:your|nothing|best|better)\b)|i mean(?! it$| to\b))(?!\S)"
)
_SHORTEST_PIECE = 6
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
_UNDER_THREE = re.compile(
    r"<3(?= (?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|week|month|year)s\b)", re.I
)
_WORD = re.compile(r"^'(?:s|m|re|ve|ll|d)$|[^\W_]{1,30}(?:'[a-z]{1,5}\b)?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


class Normaliser:
    def __init__(self, lexicon: Sequence[str]) -> None:
        """`lexicon` lists the known words, commonest first."""
        self.ranks = dict(zip(lexicon, range(len(lexicon)), strict=True))
        self._readings = Memo(self._read)

    def words(self, text: str) -> list[str]:
        if "<3" in text:
            text = _UNDER_THREE.sub(" under 3", text)
        spoken = self._readings.expand(text.split())
        if not FILLERS.isdisjoint(spoken):
            spoken = [word for word in spoken if word not in FILLERS] or spoken[:1]
        spoken = _said_once(spoken)
        if "know" in spoken or "mean" in spoken:
            return _said_once(_STOCK_PHRASE.sub("", " ".join(spoken)).split()) or spoken
        return spoken

    def pieces(self, text: str) -> list[list[str]]:
        """The words in runs short enough to score, cut at sentence ends where there are any."""
        words = self.words(text)
        if len(words) <= PIECE_WORDS:
            return [words] if words else []
        sentences = [self.words(sentence) for sentence in _SENTENCE_END.split(text)]
        words = list(chain.from_iterable(sentences))
        return [words[span] for span in spans(len(words), list(accumulate(map(len, sentences))))]

    def _read(self, chunk: str) -> tuple[str, ...]:
        """The words in one run of characters without spaces."""
        chunk = chunk.lower()
        if plain := _PLAIN.fullmatch(chunk):
            return (respell(plain[1], self.ranks),)
        chunk = _ENTITY.sub(lambda entity: html.unescape(entity[0]), chunk)
        chunk = _SO_SO.sub("mediocre", _STARRED.sub(r"\1 star", chunk)).translate(_APOSTROPHES)
        if not chunk.isascii():  # Letter by letter: on a run of accents, NFKD is quadratic.
            chunk = "".join(unicodedata.normalize("NFKD", letter) for letter in chunk)
        chunk = _DECIMALS.sub("", _MARKUP.sub(" ", _ACCENT.sub("", chunk).lower()))
        chunk = spell_out(_MENTION.sub("someone", _ADDRESS.sub(" link", chunk)))
        chunk = _RATING.sub(r"\1 out of \2", chunk).replace("&", " and ")
        return tuple(respell(word, self.ranks) for word in _WORD.findall(chunk))


def _said_once(words: list[str]) -> list[str]:
    return [words[index] for index in without_repeats(words)] if may_repeat(words) else words


def may_repeat(words: Sequence[Hashable]) -> bool:
    """Whether a word comes twice running, or a pair twice anywhere: a quick test to make first."""
    if len(set(words)) == len(words):
        return False
    return any(map(eq, words, words[1:])) or len(set(pairwise(words))) < len(words) - 1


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


def spans(count: int, breaks: Sequence[int] = ()) -> Iterator[slice]:
    """Cover `count` words: whole up to PIECE_WORDS, and else about a sentence at a time.

    The models learnt on sentences, and miss a short opinion inside a much longer piece.
    """
    if count <= PIECE_WORDS:
        yield slice(0, count)
        return
    ends = [*breaks, count]
    start = 0
    while start < count:
        end = ends[bisect_left(ends, min(start + _SHORTEST_PIECE, count))]
        if end - start > PIECE_WORDS:
            end = start + PIECE_WORDS // 2
        yield slice(start, end)
        start = end
