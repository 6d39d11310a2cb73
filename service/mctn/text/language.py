"""Recognise text that is plainly not English.

Each word is evidence for English or for another language, and a text is foreign when some other
language leads by a margin. Refusing English is the worse mistake, so one everyday English word
outweighs two foreign ones, and words that are merely unknown never decide alone.
"""

import re
from collections.abc import Mapping, Sequence

from mctn.text.normaliser import PAUSE, QUESTION
from mctn.text.vocabularies import ENGLISH, INTERNATIONAL, LANGUAGES, PARTICLES, SHARED

_MARGIN = 3.0
# The weights of words, from the most English to the most foreign.
_EVERYDAY, _COMMON, _KNOWN, _RARE = -6.0, -1.0, -0.25, 0.5
_UNKNOWN = _AMBIGUOUS = 1.0
_FOREIGN_SPELLING, _TELLING, _OTHER_SCRIPT = 1.5, 2.5, 3.0
# Below this size, a lexicon's ranks and gaps say nothing about English.
_FULL_LEXICON = 20_000

_FOREIGN_WORDS = frozenset().union(*LANGUAGES.values()) - ENGLISH
_TELLING_WORDS = _FOREIGN_WORDS - SHARED - PARTICLES
_ONLY_ENGLISH = ENGLISH.difference(*LANGUAGES.values())
_NOT_LATIN = re.compile("[^\0-\u036f]")
_FOREIGN_FORM = re.compile(
    r"""[ßłıđøœ] | ^(?:[cdjlmnst]|qu|[dn]ell|all|un)'[aeiouyh] | ^ge.+[dt]$ | [iu]yor | uo[cin]
    | (?: cion|ciones|dad|mente|[ai]d[oa]s?|[aei]mos?|[ae]ndo|aron|ieron|isim[oa]     # Spanish
        | eux|euses?|ai[st]|aient|ez|ees?|iques?|[ao]ires?|ement|ons|rai              # French
        | ung|ungen|[kh]eit|(?:lich|isch|ig)(?:e[mnrs]?)?|iert|[^aeiou]en|cht|tet     # German
        | cao|coes|avel|zion[ei]|issim[oa]|[ai]t[oae]|iamo|ava           # Portuguese, Italian
        | lijke?|heid|[ou]j[ea]|ych|ego|owa[cn]?[aey]?|[iy]my|osc        # Dutch, Polish
        | l[ae]r[ai]?|[dmt][iu][mkr]|m[ae]k|[ae]c[ae][kg].*|[iu]n[iu]z|[el]di|elim  # Turkish
        | nya|kan|nh|ieu|iep|iet                                         # Indonesian, Vietnamese
    )$""",
    re.VERBOSE,
)


def is_foreign(words: Sequence[str], ranks: Mapping[str, int]) -> bool:
    """Judge normalised words, given each English word's frequency rank."""
    telling = not _TELLING_WORDS.isdisjoint(words)
    if not telling and not _ONLY_ENGLISH.isdisjoint(words) and "".join(words).isascii():
        return False
    weights = [_weigh(word, ranks) for word in words]
    if not telling and not _is_suspect(words, weights):
        return False
    if sum(weights) >= _MARGIN and max(weights) > _UNKNOWN:
        return True
    found = _FOREIGN_WORDS.intersection(words)
    return any(
        _lead(vocabulary, words, weights) >= _MARGIN
        for vocabulary in LANGUAGES.values()
        if not found.isdisjoint(vocabulary)
    )


def _weigh(word: str, ranks: Mapping[str, int]) -> float:
    """How foreign a word looks, before any one language is considered."""
    if word in ENGLISH or word.endswith("n't"):
        return _EVERYDAY
    if word in INTERNATIONAL or word.isdigit() or word in (PAUSE, QUESTION):
        return 0
    if not word.isascii() and _NOT_LATIN.search(word):
        return _OTHER_SCRIPT + len(word) // 4  # Some scripts put no spaces between words.
    if len(ranks) < _FULL_LEXICON:
        return _COMMON
    rank = ranks.get(word.removesuffix("'s"))
    if rank is None:
        return _FOREIGN_SPELLING if _FOREIGN_FORM.search(word) else _UNKNOWN
    # A longer English word is weaker evidence: it may be a cognate, or a foreign word "repaired".
    return _COMMON if rank < 3_000 and len(word) < 6 else _KNOWN if rank < 12_000 else _RARE


def _is_suspect(words: Sequence[str], weights: list[float]) -> bool:
    """Whether text without a telling word could be more than names, jargon or slang."""
    strangest = max(weights, default=0)
    if strangest >= _OTHER_SCRIPT:
        return True
    if len(words) < 3 or strangest < _UNKNOWN:
        return False
    if strangest == _FOREIGN_SPELLING or not SHARED.isdisjoint(words):
        return True
    # A name seldom opens with its particle, or runs past four words.
    return not PARTICLES.isdisjoint(words if len(words) > 4 else words[:1])


def _lead(vocabulary: frozenset[str], words: Sequence[str], weights: list[float]) -> float:
    """How far the language with this vocabulary is ahead of English."""
    return sum(
        weight if word not in vocabulary else _TELLING if word in _TELLING_WORDS else _AMBIGUOUS
        for word, weight in zip(words, weights, strict=True)
    )
