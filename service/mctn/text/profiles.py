"""Text profiles: how a bundle reads text, in training and in serving alike.

A change to what a profile does with ordinary text needs a new name, since weights depend on it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from mctn.bundle import ProfileName
from mctn.text.counting import count_words
from mctn.text.normaliser import Normaliser, Span
from mctn.text.tokenizer import SubwordTokenizer, WordTokenizer

MAX_TOKENS = 160
# The models learnt on sentences, and miss a short opinion inside a much longer piece.
PIECE_WORDS = 64
# A longer answer speaks for itself.
ANSWER_WORDS = 6
# Stands between a question and its answer for a word model. No text is read as it.
ANSWER_MARK = ":"

_QUESTION_TOKENS = 32
_LOOSE_CLITIC = re.compile(r" (?=n't\b|'[a-z])")
# Line ends, half characters, skin tones and the joiners inside emoji.
_BLANK = re.compile("[\t\r\n\xa0\u200d\ufe0f\ud800-\udfff\U0001f3fb-\U0001f3ff]")
_CURLY = str.maketrans("‘’ʼ´“”", "''''\"\"")


class Profile(ABC):
    """Reads a text as ids. A graph takes them between `lead(...)` and `closing`."""

    normaliser: Normaliser
    opening: Sequence[int] = ()
    closing: Sequence[int] = ()
    # Without one, the profile does not read questions.
    separator: Sequence[int] = ()

    @abstractmethod
    def ids(self, text: str, words: Sequence[str]) -> list[int]:
        """`words` are the normaliser's, which the caller has already found."""

    def spans(self, text: str) -> list[Span]:
        """The characters that each id came from."""
        raise NotImplementedError

    def lead(self, text: str, question: str | None) -> list[int]:
        """What comes before a text's own ids: the opening, and a short answer's question."""
        if not (question and self.separator) or count_words(text) > ANSWER_WORDS:
            return [*self.opening]
        asked = self.ids(question, self.normaliser.words(question))
        return [*self.opening, *asked[-_QUESTION_TOKENS:], *self.separator]


class Words(Profile):
    """The words that were said, as rows of a word table. `marks` adds pauses and questions."""

    def __init__(self, lexicon: Sequence[str], *, marks: bool) -> None:
        self.normaliser = Normaliser(lexicon, marks=marks)
        self._tokenizer = WordTokenizer(self.normaliser.ranks)
        if marks:
            self.separator = self._tokenizer.encode([ANSWER_MARK])

    def ids(self, text: str, words: Sequence[str]) -> list[int]:
        return self._tokenizer.encode(words)

    def spans(self, text: str) -> list[Span]:
        words = self.normaliser.placed_words(text)
        return [word.span for word in words for _ in self._tokenizer.encode([str(word)])]


class WordsInSubwords(Profile):
    """The words that were said, for a transformer that was trained on those alone."""

    def __init__(self, lexicon: Sequence[str], subwords: str) -> None:
        self.normaliser = Normaliser(lexicon)
        self._tokenizer = SubwordTokenizer(subwords)
        self.opening, self.closing = self._tokenizer.opening, self._tokenizer.closing

    def ids(self, text: str, words: Sequence[str]) -> list[int]:
        return self._tokenizer.encode(_LOOSE_CLITIC.sub("", " ".join(words)))


class AsWritten(WordsInSubwords):
    """The text with its case, punctuation and emoji."""

    def __init__(self, lexicon: Sequence[str], subwords: str) -> None:
        super().__init__(lexicon, subwords)
        self.separator = self.closing

    def ids(self, text: str, words: Sequence[str]) -> list[int]:
        return self._tokenizer.encode(_plain_type(text))

    def spans(self, text: str) -> list[Span]:
        return self._tokenizer.spans(_plain_type(text))


def open_profile(name: ProfileName, lexicon: Sequence[str], subwords: str | None) -> Profile:
    """The named profile, on a bundle's lexicon and on its transformer's tokenizer, if any."""
    if subwords is None:
        return Words(lexicon, marks=name == "words-2")
    return (AsWritten if name == "written-1" else WordsInSubwords)(lexicon, subwords)


def _plain_type(text: str) -> str:
    """Evens out typography, and leaves every character in its place."""
    # Captions and recognisers set whole transcripts in capitals, which cased vocabularies shatter.
    if text.isupper() and len(text.lower()) == len(text):
        text = text.lower()
    return _BLANK.sub(" ", text if text.isascii() else text.translate(_CURLY))
