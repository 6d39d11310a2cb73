"""Merge the targets of many sentences into topics: "the battery", "batteries" and "Battery"."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from typing import Annotated

import msgspec
from msgspec import Meta

from mctn.conversation.words import word_set
from mctn.schema import Count, Position, Score, Target, Topic

_DETERMINERS = word_set("""
    the a an this that these those my your our their his her its some any all every each both
    el la los las un una mi su este esta le les une mon ma mes votre ce cette il lo gli
    der die das dem ein eine mein meine ihr ihre o um uma meu minha seu sua
""")
# Nobody can act on "it" or on "product". A longer name, such as "product page", is a topic.
_EMPTY = word_set("""
    i me you he him she we us they them it mine yours ours theirs itself which what who there here
    one ones everything anything something nothing everyone everybody anyone someone nobody
    thing things stuff product products item items purchase purchases unit units place places
    experience experiences overall guy guys person customer customers lot bit way kind type
    piece pieces set stay feel url jpeg
    works worked made built arrived runs use used served located priced shipped ordered
    eso esto todo producto cosa ça cela tout produit chose es alles produkt tutto prodotto
    isso tudo produto coisa
""")
_LONGEST_TOPIC = 80

_EDGES = " .,;:!?…\"'“”‘’«»()[]*-–—。、，！？"
# What stands in for a private detail: "#NAME#", "[REDACTED]", "<PII>", "PRS_ORG" or "XXXX".
_MASK = re.compile(r"[#\[<][A-Z]+[#\]>]|_|XXX")
_INSIDE_A_NAME = re.compile("[ .-]")
_POSSESSIVE_OR_ELISION = re.compile(r"\s?['’]s$|^l['’]")
# Both forms lose what could be a plural's ending: "box" and "boxes", "movie" and "movies".
_ENDING = re.compile(r"(?<=..)(?:(?:ie|y)s?|(?<!s)s(?:es?)?|(?<=[sxzho])es?)$")


def _spelling(target: str) -> str:
    words = _POSSESSIVE_OR_ELISION.sub("", target.lower().strip(_EDGES)).split()
    return " ".join(dropwhile(_DETERMINERS.__contains__, words))


def _names_something(spelling: str) -> bool:
    if spelling in _EMPTY or len(spelling) > _LONGEST_TOPIC:
        return False
    return any(map(str.isalpha, spelling))


def _is_masked(target: Target, text: str) -> bool:
    """A target is a run of words, so the signs around a mask lie just outside it."""
    with_neighbours = text[max(0, target.offset - 1) : target.offset + target.length + 1]
    return bool(_MASK.search(with_neighbours))


def _key(spelling: str) -> str:
    """What all spellings of a topic share."""
    joined = _INSIDE_A_NAME.sub("", spelling)
    return _ENDING.sub(lambda ending: "y" if ending[0][0] in "iy" else "", joined)


class _Mentions(msgspec.Struct, array_like=True):
    spellings: Annotated[dict[str, Count], Meta(min_length=1)] = {}
    negative: Count = 0
    neutral: Count = 0
    positive: Count = 0
    score: Score = 0.0
    positions: list[Position] = []

    @property
    def count(self) -> int:
        return self.negative + self.neutral + self.positive

    def add(self, target: Target, spelling: str, position: int) -> None:
        self.spellings[spelling] = self.spellings.get(spelling, 0) + 1
        setattr(self, target.label, getattr(self, target.label) + 1)
        self.score += (target.score - self.score) / self.count
        if position not in self.positions[-1:]:
            self.positions.append(position)

    def as_topic(self) -> Topic:
        name = min(self.spellings, key=lambda one: (-self.spellings[one], len(one)))
        return Topic(name, self.score, self.negative, self.neutral, self.positive, self.positions)


class Topics(msgspec.Struct, array_like=True):
    """The topics of a call, or of any sentences that the caller numbers in rising order."""

    mentions: dict[str, _Mentions] = {}

    def add(self, targets: Iterable[Target], text: str, position: int) -> None:
        """Count the targets of the sentence `text`, which is at `position`."""
        for target in targets:
            spelling = _spelling(target.text)
            if _names_something(spelling) and not _is_masked(target, text):
                mentions = self.mentions.setdefault(_key(spelling), _Mentions())
                mentions.add(target, spelling, position)

    def ranked(self) -> list[Topic]:
        """The most mentioned first, each under its most usual spelling."""
        ranked = sorted(self.mentions.values(), key=lambda mentions: -mentions.count)
        return [mentions.as_topic() for mentions in ranked]
