"""What is kept of a call's segments in order to sum it up.

A whole call and a live one go through the same tally, which is why their answers are the same.
"""

from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from mctn.conversation.language import IsEnglish
from mctn.conversation.questions import Floor
from mctn.conversation.roles import Name, assign_roles
from mctn.conversation.sentences import Sentence
from mctn.conversation.speakers import SENTENCE, Sentences, Voice, verdict_on
from mctn.conversation.topics import Topics
from mctn.errors import not_english
from mctn.schema import MAX_SCORE, Count, Moment, Prediction, Segment, Speaker
from mctn.text.counting import count_words

if TYPE_CHECKING:
    from mctn.readers import Call

_MOST_WORDS = np.iinfo(SENTENCE["words"]).max

# The text and score of each sentence, for a segment that has several.
Parts = Iterable[tuple[str, float | None]]


class Tally(msgspec.Struct, array_like=True):
    """A call so far. It has `topics` only while targets are asked for."""

    topics: Topics | None = None
    customer: str | None = None
    # The version of the model that scored the segments.
    scored_by: str | None = None
    segments: Count = 0
    skipped: dict[str, Count] = {}
    voices: list[Voice] = []
    floor: Floor = msgspec.field(default_factory=Floor)
    packed_sentences: bytes = b""

    def __post_init__(self) -> None:
        """A client can send any state back, so this checks what the types alone cannot."""
        if self.packed_sentences and not (
            (abs(self.sentences["score"]) <= MAX_SCORE).all()
            and self.sentences["words"].all()
            and self.sentences["voice"].max() < len({voice.name for voice in self.voices})
        ):
            raise ValueError("The tally does not add up.")

    @property
    def sentences(self) -> Sentences:
        """The scored sentences, in order."""
        return np.frombuffer(self.packed_sentences, SENTENCE)

    @property
    def names(self) -> list[Name]:
        """The speakers, in order of appearance."""
        return [Name(voice.name, voice.stated_role) for voice in self.voices]

    @property
    def coverage(self) -> float:
        """The share of the words that was scored."""
        words = sum(voice.language.words for voice in self.voices)
        return sum(voice.scored_words for voice in self.voices) / max(1, words)

    def meet(self, call: "Call") -> None:
        """Note who speaks in the turns that are about to be added, and what was not speech."""
        voices = {voice.name: voice for voice in self.voices}
        for turn in call.turns:
            if turn.speaker not in voices:
                voices[turn.speaker] = Voice(turn.speaker)
            voices[turn.speaker].stated_role = voices[turn.speaker].stated_role or turn.role
        self.voices = list(voices.values())
        for kind, count in call.skipped.items():
            self.skipped[kind] = self.skipped.get(kind, 0) + count

    def foreign_share_with(self, sentences: Iterable[Sentence], is_english: IsEnglish) -> float:
        """The share of the words that would not be English, if these sentences were added."""
        languages = {voice.name: copy(voice.language) for voice in self.voices}
        for text, speaker, _, _ in sentences:
            languages[speaker].add(text, count_words(text), not is_english(text), is_english)
        foreign = sum(language.foreign_words(is_english) for language in languages.values())
        return foreign / max(1, sum(language.words for language in languages.values()))

    def add(
        self, segments: Iterable[Segment], parts: Iterable[Parts], is_english: IsEnglish
    ) -> None:
        """Count the next segments. One that has `parts` is rolled up by those."""
        numbers = {voice.name: number for number, voice in enumerate(self.voices)}
        scored = []
        for position, (segment, own) in enumerate(zip(segments, parts, strict=True), self.segments):
            self.segments += 1
            cause = segment.error and segment.error.code
            if cause == "empty_input":
                continue
            number, words = numbers[segment.speaker], max(1, count_words(segment.text))
            voice = self.voices[number]
            voice.language.add(segment.text, words, cause == "not_english", is_english)
            if segment.score is None or segment.label is None:
                continue
            moment = Moment(position, segment.text, segment.start, segment.score, segment.label)
            voice.add(moment, words)
            sentences = [(score, count_words(text)) for text, score in own if score is not None]
            for score, length in sentences or [(segment.score, words)]:
                scored.append((score, min(max(1, length), _MOST_WORDS), number))
            if self.topics and segment.targets:
                self.topics.add(segment.targets, segment.text, position)
        self.packed_sentences += np.array(scored, SENTENCE).tobytes()

    def sum_up(self, is_english: IsEnglish) -> tuple[Prediction, list[Speaker]]:
        """The verdict on the call and on each speaker. Raises InputError if it is not English."""
        words = np.array([voice.language.words for voice in self.voices])
        foreign = np.array([voice.language.foreign_words(is_english) for voice in self.voices])
        if 2 * foreign.sum() > words.sum():
            raise not_english("transcript")
        # What was scored of someone who speaks another language is scraps, and says nothing.
        understood = 2 * foreign <= words
        sentences = self.sentences.compress(understood[self.sentences["voice"]])
        roles = assign_roles(self.names, self.customer)
        each = zip(self.voices, roles, _by_voice(sentences, len(self.voices)), strict=True)
        return verdict_on(sentences), [voice.summary(role, own) for voice, role, own in each]


def _by_voice(sentences: Sentences, voices: int) -> list[Sentences]:
    grouped = sentences.take(np.argsort(sentences["voice"], kind="stable"))
    return np.split(grouped, np.bincount(sentences["voice"], minlength=voices).cumsum())[:-1]
