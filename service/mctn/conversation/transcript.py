"""From any source to the segments that get scored."""

import io
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mctn.conversation.sentences import segments_of
from mctn.errors import InputError
from mctn.readers import Call
from mctn.readers.annotations import strip_annotations
from mctn.readers.calls import calls_in, only_call
from mctn.readers.formats import kind_of, open_contents, open_file
from mctn.readers.turn import Reading, Turn

Source = bytes | str | Sequence[Mapping[str, Any]]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_PUNCTUATION = " \t\r\n.,;:!?-–—…"


@dataclass
class Transcript:
    format: str
    segments: list[Turn]
    skipped: dict[str, int]


def read_transcript(
    source: Source,
    *,
    filename: str | None = None,
    media_type: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Transcript:
    """Read one call from a file's contents, or from a list of turns, which gives a segment each.

    `columns` names a table's text, speaker, start, end or call column.
    """
    return segment(read_turns(source, kind_of(filename, media_type), columns or {}))


def read_turns(source: Source, kind: str | None, columns: Mapping[str, str]) -> Reading:
    if isinstance(source, str):
        return only_call(calls_in(open_contents(source, kind, columns.values()), columns))
    if isinstance(source, bytes | bytearray | memoryview):
        with open_file(io.BytesIO(source), kind, columns.values()) as content:
            return only_call(calls_in(content, columns))
    turns = [_listed_turn(turn, number) for number, turn in enumerate(source)]
    return Reading("turns", turns, final=True)


def segment(reading: Reading, most: int | None = None) -> Transcript:
    """A caller that will refuse `most` segments is spared the work of finding any more."""
    turns = reading.turns
    for turn in turns:
        turn.text = _whole_characters(turn.text)
        turn.speaker = turn.speaker and _whole_characters(turn.speaker)
    if not reading.final:
        turns = [Turn(*one) for one in segments_of(Call("", _speech(reading)), most)]
    if not turns:
        raise InputError("empty_input", "The transcript has no speech in it.")
    return Transcript(reading.format, turns, dict(sorted((+reading.skipped).items())))


def _speech(reading: Reading) -> list[Turn]:
    """The turns without their annotations, and with one spelling for each speaker."""
    spellings: dict[str, str] = {}
    speakers: dict[str | None, str | None] = {None: None}
    turns = []
    for turn in reading.turns:
        turn.text, annotations = strip_annotations(turn.text)
        reading.skipped["annotations"] += annotations
        if not turn.text.strip(_PUNCTUATION if annotations else None):
            reading.skipped["empty"] += not annotations
            continue
        if turn.speaker not in speakers:
            name = " ".join((turn.speaker or "").split())
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".:")
            speakers[turn.speaker] = spellings.setdefault(key, name) or None
        turn.speaker = speakers[turn.speaker]
        turn.start, turn.end = _finite(turn.start), _finite(turn.end)
        turns.append(turn)
    return turns


def _listed_turn(turn: Any, number: int) -> Turn:
    def invalid(field: str, expected: str) -> InputError:
        return InputError("invalid_transcript", f"transcript[{number}]{field} must be {expected}.")

    if not isinstance(turn, Mapping):
        raise invalid("", "an object with a text")
    if not isinstance(turn.get("text"), str):
        raise invalid(".text", "a string")
    speaker = turn.get("speaker")
    if isinstance(speaker, bool) or not isinstance(speaker, str | int | None):
        raise invalid(".speaker", "a string or null")
    for field in ("start", "end"):
        time = turn.get(field)
        if time is not None and (isinstance(time, bool) or _finite(time) is None):
            raise invalid(f".{field}", "a number of seconds or null")
    name = None if speaker is None else str(speaker)
    return Turn(turn["text"], name, _finite(turn.get("start")), _finite(turn.get("end")))


def _finite(time: Any) -> float | None:
    try:
        return (
            float(time) if time is not None and math.isfinite(time) and abs(time) < 1e15 else None
        )
    except (TypeError, OverflowError):
        return None


def _whole_characters(text: str) -> str:
    """JSON can spell half an emoji, which no answer could be encoded with."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
