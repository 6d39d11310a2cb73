"""Which question a turn answers. "No." means nothing until it is known what was asked."""

import re

import msgspec

from mctn.conversation.boundaries import QUESTION_MARKS
from mctn.conversation.sentences import sentence_spans
from mctn.schema import Count
from mctn.text.counting import count_words

# A question still stands after this many more words, as in "Did that work? Take your time."
_WORDS_AFTER_A_QUESTION = 12
# Only the end of a turn can hold the question that the next one answers.
_LAST_CHARACTERS = 500

# Recognisers and hurried typists leave out the question mark, but the word order still shows it.
_UNMARKED_QUESTION = re.compile(
    r"""(?: ^ | (?<=[.!,]\s) | \b(?:so|and|okay|now|right)\s )
    (?P<question>
        (?: (?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|should) \s
            (?:i|you|we|it|that|this|there|they|everything|the|your)
          | any | anything | how )
        (?: \s [\w'’]+ ){1,15}
    ) $""",
    re.VERBOSE | re.IGNORECASE,
)


class Floor(msgspec.Struct, array_like=True):
    """Who spoke last, and the question that they left open."""

    speaker: str | None = None
    question: str | None = None
    words_since: Count = 0

    def take(self, speaker: str | None, text: str) -> str | None:
        """Note what was said next, and give the question that it answers, if any."""
        if not text.strip():
            return None
        answered = None
        # Where nobody is named, any sentence may be someone else's.
        if speaker is None or speaker != self.speaker:
            answered, self.question, self.speaker = self.question, None, speaker
        question, rest = _last_question(text[-_LAST_CHARACTERS:].strip())
        if question:
            self.question, self.words_since = question, 0
        if self.question:
            self.words_since += count_words(rest)
            if self.words_since > _WORDS_AFTER_A_QUESTION:
                self.question = None
        return answered


def _last_question(text: str) -> tuple[str | None, str]:
    """The last question in a text, and what was said after it."""
    end = max(map(text.rfind, QUESTION_MARKS)) + 1
    if end:
        start, _ = sentence_spans(text[:end])[-1]
        return text[start:end], text[end:]
    unmarked = text[-1:].isalnum() and _UNMARKED_QUESTION.search(text)
    return (unmarked["question"], "") if unmarked else (None, text)
