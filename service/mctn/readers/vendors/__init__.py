"""The JSON of speech recognisers, read by one parser from the table in shapes.py."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from mctn.errors import InputError
from mctn.readers.call import Call, Turn
from mctn.readers.vendors.paths import Place, find, get
from mctn.readers.vendors.shapes import BY_POSITION, ENVELOPES, VENDORS, Spans, Vendor

_UNFINISHED = ("error", "failed", "queued", "processing", "in_progress", "running")
_UNKNOWN_SPEAKERS = ("", "UU", "?")
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")
# In words a second. Times that give a pace outside these are in some other program's unit.
_SLOWEST, _FASTEST = 1 / 60, 100


@dataclass(slots=True)
class _Span:
    text: str
    start: float | None
    end: float | None
    speaker: str | None
    channel: str | None


def is_vendor_result(document: dict[str, Any]) -> bool:
    """Whether a JSON object has a recogniser's structure, even if not that of one that is known."""
    has_parts = isinstance(document.get("words"), list) or isinstance(document.get("usage"), dict)
    return has_parts or any(_matches(document))


def read_vendor(document: Any) -> Call | None:
    """The turns of a recogniser's result, or None if the document is not one."""
    for vendor, top in _matches(document):
        if str(get(document, "status|0.status")).lower() in _UNFINISHED:
            raise InputError("empty_input", f"The {vendor.format} job failed or had not finished.")
        call = Call(vendor.format)
        for spans in vendor.spans:
            if places := find(top, spans.path):
                call.turns = _Reader(spans, top, call).turns(places)
                break
        if _has_human_pace(call.turns):
            return call
    return None


def _matches(document: Any) -> Iterator[tuple[Vendor, Place]]:
    for envelope in ENVELOPES:
        tops = [top for top in find(Place(document), envelope) if top.value is not None]
        # A batch of several results is several calls, which must not be run together.
        if len(tops) == 1:
            for vendor in VENDORS:
                if any(_has_mark(tops[0].value, mark) for mark in vendor.marks):
                    yield vendor, tops[0]


def _has_mark(result: Any, mark: str) -> bool:
    def has(path: str) -> bool:
        value = get(result, path.strip("!#[]"))
        if path.endswith("#"):
            return bool(_NUMBER.fullmatch(str(value)))
        if path.endswith("[]"):
            return isinstance(value, list)
        return (value is None) == path.startswith("!")

    return all(map(has, mark.split()))


class _Reader:
    """Reads one list of spans, and counts what it leaves out in the call's `skipped`."""

    def __init__(self, shape: Spans, top: Place, call: Call) -> None:
        self._shape, self._top, self._call = shape, top, call

    def turns(self, places: list[Place]) -> list[Turn]:
        spans = self._spans(places)
        if self._shape.repeats:
            spans = _without_repeats(spans)
        self._name_speakers_by_time(spans)
        several = len({span.channel for span in spans}) > 1
        return _interleaved(
            [Turn(s.text, self._speaker_name(s, several), s.start, s.end) for s in spans]
        )

    def _spans(self, places: list[Place]) -> list[_Span]:
        spans: list[_Span] = []
        latest: dict[str | None, _Span] = {}
        for place in places:
            span, kind = self._span(place, self._shape.text), get(place.value, "type")
            if kind == "audio_event":
                self._call.skipped["annotations"] += 1
            elif kind in ("punctuation", "punct") and spans:
                latest.get(span.channel, spans[-1]).text += span.text.strip()
            elif kind not in ("spacing", "speaker_change"):
                spans += self._in_words(span, place)
                latest[span.channel] = spans[-1]
        return spans

    def _span(self, place: Place, text_path: str) -> _Span:
        shape = self._shape
        text, start = get(place.value, text_path), self._time(place, shape.start)
        if not isinstance(text, str) and (text is not None or start is not None):
            raise self._broken(place, "has no text")
        end = self._time(place, shape.end)
        if end is None and start is not None and (length := self._time(place, shape.duration)):
            end = start + length
        speaker = self._label(place, shape.speaker)
        return _Span(text or "", start, end, speaker, self._label(place, shape.channel))

    def _in_words(self, span: _Span, place: Place) -> list[_Span]:
        """A span's own words give each sentence its exact times, if all are there and timed."""
        timed = span.start is not None
        # A note such as "[clears throat]" is recognised only in one piece.
        if timed and ("[" in span.text or "(" in span.text):
            return [span]
        words = [self._span(word, "punctuated_word|word|text") for word in find(place, "words.*")]
        if not words or (timed and any(word.start is None for word in words)):
            return [span]
        spelled = _as_written(span.text, words) or ([span] if timed else words)
        return [replace(word, speaker=span.speaker or word.speaker) for word in spelled]

    def _time(self, place: Place, path: str) -> float | None:
        time = get(place.value, path)
        if time is None:
            return None
        try:
            if isinstance(time, dict):  # A protobuf Duration, as Google's SDKs write it.
                return float(time.get("seconds", 0)) + float(time.get("nanos", 0)) / 1e9
            return float(str(time).removesuffix("s")) / self._shape.per_second
        except (ValueError, TypeError):
            raise self._broken(place, "has a time that is not a number") from None

    def _label(self, place: Place, path: str) -> str | None:
        if path == BY_POSITION:
            return next(str(step) for step in place.steps() if isinstance(step, int))
        for around in place.outward():
            label = get(around.value, path)
            if isinstance(label, dict):
                label = get(label, "name|id")
            if isinstance(label, str | int | float) and label not in _UNKNOWN_SPEAKERS:
                return str(label).removesuffix(".0")
        return None

    def _name_speakers_by_time(self, spans: list[_Span]) -> None:
        shape = self._shape
        if not shape.speaker_times or any(span.speaker for span in spans):
            return
        named = {
            self._time(item, shape.start) or 0: self._label(item, shape.speaker)
            for item in find(self._top, shape.speaker_times)
        }
        starts = sorted(named)
        for span in spans if starts else ():
            span.speaker = named[starts[max(0, bisect_right(starts, span.start or 0) - 1)]]

    def _speaker_name(self, span: _Span, several_channels: bool) -> str | None:
        by_channel = several_channels and (self._shape.speakers_per_channel or not span.speaker)
        labels = {"Channel": span.channel if by_channel else None, "Speaker": span.speaker}
        parts = [f"{kind} {n}" if n.isdigit() else n for kind, n in labels.items() if n]
        return ", ".join(parts) or None

    def _broken(self, place: Place, cause: str) -> InputError:
        where = ".".join(map(str, place.steps())) or "the top"
        return InputError("broken_file", f"In the {self._call.format} JSON, {where} {cause}.")


def _without_repeats(spans: list[_Span]) -> list[_Span]:
    """Google lists every word again in its last result, there with its speaker."""
    spans = [span for span in spans if span.speaker or span.end] or spans
    return list({(s.start, s.end or id(s), s.text): s for s in spans}.values())


def _as_written(text: str, words: list[_Span]) -> list[_Span]:
    """The text's words with the listed words' times, or nothing if the two do not match.

    Some recognisers list their words without punctuation, and "well-made" as two.
    """
    written = text.split()
    if len(written) == len(words):
        return [replace(word, text=form) for form, word in zip(written, words, strict=True)]
    listed, forms = [_letters(word.text) for word in words], list(map(_letters, written))
    if "".join(listed) != "".join(forms):
        return []
    ends, last = list(accumulate(map(len, listed))), len(words) - 1
    spans = []
    for form, letters, end in zip(written, forms, accumulate(map(len, forms)), strict=True):
        first = min(bisect_right(ends, end - len(letters)), last)
        until = words[max(first, bisect_left(ends, end))].end
        spans.append(replace(words[first], text=form, end=until))
    return spans


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _interleaved(turns: list[Turn]) -> list[Turn]:
    """Speakers in time order. Each one's words keep their own order, even where times overlap."""
    ends: dict[str | None, float] = {}
    for turn in turns:
        # Google leaves out a time of zero, and gives its longer results only an end.
        if turn.end is not None:
            turn.start = ends.get(turn.speaker, 0) if turn.start is None else turn.start
            ends[turn.speaker] = turn.end
    reached: dict[str | None, float] = {}

    def time(turn: Turn) -> float:
        reached[turn.speaker] = max(reached.get(turn.speaker, 0), turn.start or 0)
        return reached[turn.speaker]

    spoken = [turn for turn in turns if turn.text.strip()]
    return turns if any(turn.start is None for turn in spoken) else sorted(turns, key=time)


def _has_human_pace(turns: list[Turn]) -> bool:
    timed = [(t.end - t.start, len(t.text.split())) for t in turns if t.end and t.start is not None]
    length, words = sum(length for length, _ in timed), sum(words for _, words in timed)
    return not length > 0 or words < 3 or _SLOWEST < words / length < _FASTEST
