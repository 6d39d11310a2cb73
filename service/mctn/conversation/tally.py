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
from mctn.conversation.roles import assign_roles
from mctn.conversation.rollup import verdict
from mctn.conversation.sentences import Sentence
from mctn.conversation.speakers import SENTENCE, Voice, score_of
from mctn.conversation.topics import Topics
from mctn.conversation.words import count_words
from mctn.errors import not_english
from mctn.schema import Count, Moment, Prediction, Segment, Speaker

if TYPE_CHECKING:
    from mctn.readers import Turn

_MOST_WORDS = np.iinfo(SENTENCE["words"]).max


class Tally(msgspec.Struct, array_like=True):
    """A call so far. It has `topics` if targets were asked for."""

    topics: Topics | None = None
    segments: Count = 0
    voices: list[Voice] = []
    sentences: bytes = b""
    floor: Floor = msgspec.field(default_factory=Floor)

    @property
    def coverage(self) -> float:
        """The share of the words that were scored."""
        words = sum(voice.language.words for voice in self.voices)
        return sum(voice.scored_words for voice in self.voices) / max(1, words)

    @property
    def names(self) -> list[tuple[str | None, str | None]]:
        """Each speaker's name, and the role that the file states for them."""
        return [(voice.name, voice.stated_role) for voice in self.voices]

    def meet(self, turns: Iterable["Turn"]) -> None:
        """Note who speaks in the turns that are about to be added."""
        voices = {voice.name: voice for voice in self.voices}
        for turn in turns:
            if turn.speaker not in voices:
                voices[turn.speaker] = Voice(turn.speaker)
            voices[turn.speaker].stated_role = voices[turn.speaker].stated_role or turn.role
        self.voices = list(voices.values())

    def foreign_share_with(self, sentences: Iterable[Sentence], is_english: IsEnglish) -> float:
        """The share of the words that would not be English, if these sentences were added."""
        languages = {voice.name: copy(voice.language) for voice in self.voices}
        for text, speaker, _, _ in sentences:
            languages[speaker].add(text, count_words(text), not is_english(text), is_english)
        foreign = sum(language.foreign_words(is_english) for language in languages.values())
        return foreign / max(1, sum(language.words for language in languages.values()))

    def add(self, segments: Iterable[Segment], is_english: IsEnglish) -> None:
        """Count the next segments."""
        numbers = {voice.name: number for number, voice in enumerate(self.voices)}
        scored = []
        for segment in segments:
            number = numbers[segment.speaker]
            words = self._count(segment, self.voices[number], is_english)
            if segment.score is not None:
                scored.append((segment.score, min(words, _MOST_WORDS), number))
        self.sentences += np.array(scored, SENTENCE).tobytes()

    def _count(self, segment: Segment, voice: Voice, is_english: IsEnglish) -> int:
        position, self.segments = self.segments, self.segments + 1
        cause = segment.error.code if segment.error else None
        if cause == "empty_input":
            return 0
        words = max(1, count_words(segment.text))
        voice.language.add(segment.text, words, cause == "not_english", is_english)
        if segment.score is not None and segment.label is not None:
            moment = Moment(position, segment.text, segment.start, segment.score, segment.label)
            voice.add(moment, words)
        if self.topics and segment.targets:
            self.topics.add(segment.targets, position)
        return words

    def sum_up(
        self, customer: str | None, is_english: IsEnglish
    ) -> tuple[Prediction, list[Speaker]]:
        """The verdict on the call and on each speaker. Raises InputError if it is not English."""
        words = np.array([voice.language.words for voice in self.voices])
        foreign = np.array([voice.language.foreign_words(is_english) for voice in self.voices])
        if 2 * foreign.sum() > words.sum():
            raise not_english("transcript")
        # What was scored of someone who speaks another language is scraps, and says nothing.
        understood = 2 * foreign <= words
        sentences = np.frombuffer(self.sentences, SENTENCE)
        sentences = sentences[understood[sentences["voice"]]]
        by_voice = sentences[np.argsort(sentences["voice"], kind="stable")]
        bounds = np.searchsorted(by_voice["voice"], np.arange(len(self.voices) + 1))
        roles = assign_roles(self.names, customer)
        speakers = [
            voice.summary(role, by_voice[start:end])
            for voice, role, start, end in zip(self.voices, roles, bounds, bounds[1:], strict=False)
        ]
        overall = verdict(score_of(sentences)) if len(sentences) else Prediction(None, None, None)
        return overall, speakers
