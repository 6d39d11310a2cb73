"""Which question a turn answers. "No." means nothing until it is known what was asked."""

import msgspec

from mctn.conversation.sentences import sentence_spans
from mctn.conversation.words import count_words
from mctn.schema import Count

# A question still stands after this many more words, as in "Did that work? Take your time."
_WORDS_AFTER_A_QUESTION = 12
# Only the end of a turn can hold the question that the next one answers.
_LAST_CHARACTERS = 600

_QUESTION_MARKS = frozenset("?？؟")


class Floor(msgspec.Struct, array_like=True):
    """Who spoke last, and the question that they left open."""

    speaker: str | None = None
    question: str | None = None
    words_since: Count = 0

    def take(self, speaker: str | None, text: str) -> str | None:
        """Note what was said next, and give the question that it answers, if any."""
        answered = None
        # Where nobody is named, any sentence may be someone else's.
        if speaker is None or speaker != self.speaker:
            answered, self.question, self.speaker = self.question, None, speaker
        ending = text[-_LAST_CHARACTERS:]
        for start, end in sentence_spans(ending):
            self._hear(ending[start:end])
        return answered

    def _hear(self, sentence: str) -> None:
        if not _QUESTION_MARKS.isdisjoint(sentence[-3:]):
            self.question, self.words_since = sentence, 0
        elif self.question:
            self.words_since += count_words(sentence)
            if self.words_since > _WORDS_AFTER_A_QUESTION:
                self.question = None
