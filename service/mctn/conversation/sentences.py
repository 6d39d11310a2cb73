"""The one sentence splitter, for calls and for long texts.

In a call it joins each speaker's words across captions, and across other people's "yeah".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from mctn.conversation.boundaries import (
    LONGEST_INTERRUPTION,
    LONGEST_PHRASE,
    best_cut,
    breaks_off,
    has_stopped,
    is_backchannel,
    is_punctuated,
    is_punctuation,
)
from mctn.conversation.words import Word, join_words, words_in

if TYPE_CHECKING:
    from mctn.readers import Call, Turn

# In words. A longer sentence is cut into phrases, as is any run of text that has no full stops.
LONGEST_SENTENCE = 60

Run = list[Word]


class Sentence(NamedTuple):
    """What gets one score: a sentence, or a turn that is taken as it stands."""

    text: str
    speaker: str | None
    start: float | None
    end: float | None


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of one text, in characters. They cover every word."""
    splitter = _Splitter(is_punctuated([text]))
    runs = chain(splitter.hear(None, words_in(text)), splitter.close(None))
    return [(run[0].offset, run[-1].offset + len(run[-1].text)) for run in runs]


def segments_of(call: "Call", most: int | None = None) -> list[Sentence]:
    """A call's sentences, in the order that they begin. It gives up once it has `most`."""
    if call.verbatim:
        return [Sentence(turn.text, turn.speaker, turn.start, turn.end) for turn in call.turns]
    found = ((run[0].offset, _sentence(speaker, run)) for speaker, run in _runs(call.turns))
    spoken = ((offset, sentence) for offset, sentence in found if not is_punctuation(sentence.text))
    return [sentence for _, sentence in sorted(islice(spoken, most))]


def _runs(turns: Sequence["Turn"]) -> Iterator[tuple[str | None, Run]]:
    """Each as soon as it is known to be whole: a word takes far more memory than its letters."""
    splitter = _Splitter(is_punctuated(turn.text for turn in turns))
    offset = 0
    for turn in turns:
        steps = [splitter.hear(turn.speaker, words_in(turn.text, offset, turn.start, turn.end))]
        if turn.separate or turn.new_voice:
            steps.insert(0, splitter.close(turn.speaker))
        if turn.separate:
            steps.append(splitter.close(turn.speaker))
        for run in chain(*steps):
            yield turn.speaker, run
        offset += len(turn.text) + 1
    for speaker in splitter.open:
        for run in splitter.close(speaker):
            yield speaker, run


def _sentence(speaker: str | None, run: Run) -> Sentence:
    start, end = (time and round(time, 3) for time in (run[0].start, run[-1].end))
    if start is not None and end is not None:
        end = max(start, end)
    return Sentence(join_words(run), speaker, start, end)


@dataclass
class _OpenSentence:
    words: Run = field(default_factory=list)
    # How many words of substance had been said, by anyone, when its speaker last spoke.
    heard: int = 0


class _Splitter:
    """Keeps each speaker's last sentence open until what follows shows that it has ended."""

    def __init__(self, punctuated: bool) -> None:
        self.open: defaultdict[str | None, _OpenSentence] = defaultdict(_OpenSentence)
        self._punctuated = punctuated
        self._longest = LONGEST_SENTENCE if punctuated else LONGEST_PHRASE
        self._heard = 0

    def hear(self, speaker: str | None, words: Iterable[Word]) -> Iterator[Run]:
        """The sentences that end during this turn, or at its start."""
        sentence = self.open[speaker]
        interruption = self._heard - sentence.heard
        for index, word in enumerate(words):
            run = sentence.words
            if run and self._ends_before(run, word, None if index else interruption):
                yield from self.close(speaker)
            elif len(run) > LONGEST_SENTENCE + LONGEST_PHRASE:
                # Nothing that follows can change this cut, or spare the rest from being cut.
                cut = best_cut(run, 0)
                yield run[:cut]
                del run[:cut]
            sentence.words.append(word)
            # Beyond this, a turn has interrupted everyone, whatever its other words are.
            if index < 2 * LONGEST_INTERRUPTION:
                self._heard += not is_backchannel(word)
        sentence.heard = self._heard

    def close(self, speaker: str | None) -> Iterator[Run]:
        """The speaker's open sentence, in phrases if it is too long."""
        run, start = self.open[speaker].words, 0
        self.open[speaker].words = []
        while len(run) > self._longest and len(run) - start > LONGEST_PHRASE:
            cut = best_cut(run, start)
            yield run[start:cut]
            start = cut
        if run:
            yield run[start:]

    def _ends_before(self, run: Run, word: Word, interruption: int | None) -> bool:
        """`interruption` is None unless the word opens a turn."""
        if interruption is None and not word.opens_line:
            return has_stopped(run, word, at_pause=False)
        return has_stopped(run, word, at_pause=not interruption) or breaks_off(
            run, word, interruption or 0, self._punctuated
        )
