"""Join each speaker's turns into sentences, across captions and across other people's "yeah"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from mctn.conversation.phrases import (
    ABBREVIATIONS,
    BACKCHANNELS,
    OPENERS,
    bare,
    is_unfinished,
)

if TYPE_CHECKING:
    from mctn.readers import Call, Turn

# In words. A longer run is split: the first where the writer uses full stops, else the second.
LONGEST_SENTENCE = 60
LONGEST_PHRASE = 20
SHORTEST_PHRASE = 4
# In seconds: a silence that ends a phrase, a sentence, and even an unfinished sentence.
PHRASE_PAUSE = 0.6
SENTENCE_PAUSE = 3.0
LONGEST_PAUSE = 15.0
# In words: how much others may say inside a sentence, without and with full stops to go by.
BRIEF_INTERRUPTION = 3
LONGEST_INTERRUPTION = 20

_FULL_STOP = re.compile(r"[.?!…。？！][\"'”’)\]]{0,3}$")
_STOP = re.compile(r"[.?!](?!\S)")
_CLOSERS = frozenset(".?!…。？！\"'”’)]")
_INITIALS = re.compile(r"(?:[A-HJ-Z]\.|(?:[A-Za-z]\.){2,4})")


class _Word(NamedTuple):
    text: str
    start: float | None
    end: float | None
    position: int
    # The first word of a caption, a line or a paragraph.
    opens_line: bool


@dataclass
class _Voice:
    words: list[_Word] = field(default_factory=list)
    # How many words of substance had been said, by anyone, when this speaker last spoke.
    heard: int = 0


class Sentence(NamedTuple):
    """What gets one score: a sentence, or a turn that is taken as it stands."""

    text: str
    speaker: str | None
    start: float | None
    end: float | None


def segments_of(call: Call, most: int | None = None) -> list[Sentence]:
    """A call's sentences, in the order that they begin. It gives up after `most`."""
    if call.verbatim:
        return [Sentence(turn.text, turn.speaker, turn.start, turn.end) for turn in call.turns]
    return [
        Sentence(t.text, t.speaker, t.start and round(t.start, 3), t.end and round(t.end, 3))
        for t in join_sentences(call.turns, most)
    ]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of one text, in characters."""
    from mctn.readers import Turn

    places = [match.span() for match in re.finditer(r"\S+", text)]
    return [
        (places[words[0].position][0], places[words[-1].position][1])
        for _, words in _sentences([Turn(text)])
    ]


def join_sentences(turns: Sequence[Turn], most: int | None = None) -> list[Turn]:
    """Every word once, in sentences ordered by where they begin. It gives up after `most`."""
    from mctn.readers import Turn

    sentences = {
        words[0].position: Turn(
            " ".join([word.text for word in words]), speaker, words[0].start, words[-1].end
        )
        for speaker, words in islice(_sentences(turns), most)
    }
    return [sentences[position] for position in sorted(sentences)]


def _sentences(turns: Sequence[Turn]) -> Iterator[tuple[str | None, list[_Word]]]:
    """Each as soon as it is known to be whole: a word takes far more memory than its letters."""
    counts = [len(turn.text.split()) for turn in turns]
    punctuated = 50 * sum(len(_STOP.findall(turn.text)) for turn in turns) >= sum(counts)
    limit = LONGEST_SENTENCE if punctuated else LONGEST_PHRASE
    voices: defaultdict[str | None, _Voice] = defaultdict(_Voice)
    position = heard = 0
    for turn, count in zip(turns, counts, strict=True):
        voice = voices[turn.speaker]
        interruption, run = heard - voice.heard, voice.words
        for index, word in enumerate(_words(turn, position, count)):
            between_lines = index == 0 or word.opens_line
            at_pause = between_lines and not interruption
            if run and (
                (index == 0 and turn.new_voice)
                or (run[-1].text[-1] in _CLOSERS and _ends_sentence(run, word, at_pause))
                or (between_lines and _breaks_off(run, word, interruption, punctuated))
            ):
                yield from ((turn.speaker, part) for part in _split(run, limit))
                run = []
            elif len(run) > LONGEST_SENTENCE + LONGEST_PHRASE:
                # Nothing that follows can change this cut, or spare the rest from being split.
                first = next(_split(run, limit))
                yield turn.speaker, first
                del run[: len(first)]
            run.append(word)
            interruption = 0
            if index < LONGEST_INTERRUPTION + 9:
                heard += bare(word.text) not in BACKCHANNELS
        position += count
        voice.words, voice.heard = run, heard
    for speaker, voice in voices.items():
        yield from ((speaker, part) for part in _split(voice.words, limit) if part)


def _words(turn: Turn, position: int, count: int) -> Iterator[_Word]:
    """Words share their turn's time evenly. If it has no end, all get its start."""
    start, end = turn.start, turn.end
    step = None if start is None or end is None else (end - start) / max(1, count)
    said = 0
    for line in turn.text.splitlines():
        for index, text in enumerate(line.split()):
            if step is not None and turn.start is not None:
                start = turn.start + step * said
                end = start + step
            yield _Word(text, start, end, position + said, count > 1 and index == 0)
            said += 1


def _ends_sentence(run: list[_Word], following: _Word, at_pause: bool) -> bool:
    last = run[-1].text
    if not _FULL_STOP.search(last[-4:]):
        return False
    if last[-1] != "." and last[-1] != "…":
        return True
    if last.lower() in ABBREVIATIONS or _INITIALS.fullmatch(last):
        return last.lower().endswith("m.") and following.text[0].isupper()
    # Recognisers put a full stop at a pause, and then carry on in lower case.
    carries_on = following.text.lstrip(".…")[:1].islower()
    if last.endswith(("...", "…")):
        return not (carries_on or _is_unfinished(run))
    return not (carries_on and at_pause and _is_unfinished(run))


def _breaks_off(run: list[_Word], following: _Word, interruption: int, punctuated: bool) -> bool:
    """Whether a speaker's sentence ends without a full stop, before their next turn or line."""
    last = run[-1]
    pause = None if last.end is None or following.start is None else following.start - last.end
    capital = following.text[0].isupper() and not following.text.isupper()
    capital = capital and not following.text.startswith(("I'", "I’"))
    # Talking over someone is still one sentence. Captions whose times merely abut may not be.
    restarts = capital or (interruption > BRIEF_INTERRUPTION and not punctuated)
    if pause is not None and pause < PHRASE_PAUSE and not (following.opens_line and restarts):
        return False
    lower_case = punctuated and following.text[0].islower()
    if interruption > (LONGEST_INTERRUPTION if lower_case else BRIEF_INTERRUPTION):
        return True
    if lower_case or _is_unfinished(run):
        return (pause or 0) > LONGEST_PAUSE or (capital and interruption > 0)
    if interruption or not punctuated:
        return True
    return capital if pause is None else pause > SENTENCE_PAUSE


def _is_unfinished(run: Sequence[_Word]) -> bool:
    return is_unfinished([word.text for word in run[-4:]])


def _split(run: list[_Word], limit: int) -> Iterator[list[_Word]]:
    start = 0
    if len(run) > limit:
        while len(run) - start > LONGEST_PHRASE:
            last = min(start + LONGEST_PHRASE, len(run) - SHORTEST_PHRASE)
            cut = max(range(start + SHORTEST_PHRASE, last + 1), key=lambda at: _merit(run, at))
            yield run[start:cut]
            start = cut
    yield run[start:]


def _merit(run: list[_Word], at: int) -> tuple[float, int]:
    """How good a place it is to cut before `run[at]`. Later is better, all else being equal."""
    before, word = run[at - 1], run[at]
    pause = 0.0 if before.end is None or word.start is None else word.start - before.end
    merit = (
        OPENERS.get(bare(word.text), 0)
        - 2 * (bare(before.text) in OPENERS)
        + 3 * (before.text[-1] in ",;:")
        + 0.5 * word.opens_line
        + 5 * round(max(0.0, pause), 2)
        - 10 * _is_unfinished(run[at - 4 : at])
    )
    return merit, at
