"""How much of what a speaker says is in a language that the model does not know."""

from collections.abc import Callable

import msgspec

from mctn.schema import Count

IsEnglish = Callable[[str], bool]

# "Perfecto" alone could be English. Sentences this short are judged again, a passage at a time.
_SHORT_SENTENCE_WORDS = 8
_PASSAGE_WORDS = 30
_LONGEST_WORD = 40


class Language(msgspec.Struct, array_like=True):
    """A running count of one speaker's words, and of those that are not English."""

    words: Count = 0
    settled_foreign: Count = 0
    passage: str = ""
    passage_words: Count = 0
    passage_refused: Count = 0

    def add(self, text: str, words: int, refused: bool, is_english: IsEnglish) -> None:
        """Count a sentence. It is `refused` if it was found not to be English on its own."""
        self.words += words
        if words > _SHORT_SENTENCE_WORDS:
            self.settled_foreign += words * refused
            return
        self.passage += " " + text[: words * _LONGEST_WORD]
        self.passage_words += words
        self.passage_refused += words * refused
        if self.passage_words >= _PASSAGE_WORDS:
            self.settled_foreign = self.foreign_words(is_english)
            self.passage, self.passage_words, self.passage_refused = "", 0, 0

    def foreign_words(self, is_english: IsEnglish) -> int:
        """How many of the words so far are not English."""
        if self.passage and not is_english(self.passage):
            return self.settled_foreign + self.passage_words
        return self.settled_foreign + self.passage_refused
