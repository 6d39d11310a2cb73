"""Turns from the cells of a table's rows."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from mctn.errors import InputError
from mctn.readers.clock import CLOCK, LATEST_OFFSET, count_from_first, seconds
from mctn.readers.names import could_be_name
from mctn.readers.turn import Reading, Turn

_CLOCK = re.compile(rf"[\[(]?({CLOCK})(?: ?[-–] ?{CLOCK})?[\])]?")
_LOCAL_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4},? (?=\d\d?:\d\d(?::\d\d| ?[AaPp]))")
_NUMBER = re.compile(
    r"(-?(?:\d{1,16}(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d{1,2})?) ?(s|sec|ms)?", re.IGNORECASE
)
_MILLISECONDS = re.compile(r"(?:[\W_](?i:ms)|[a-z]Ms|(?i:milli(?:s|seconds)))\W*$")
_MISSING = frozenset(["", "-", "na", "n/a", "nan", "null", "none"])
# Seconds since 1970 are above the first, and milliseconds above the second.
_EPOCH, _EPOCH_MILLISECONDS = 1e8, 1e11
_SLOWEST_WORD = 30


class Cells(NamedTuple):
    line: int
    text: Any
    speaker: Any
    start: Any
    end: Any


def as_text(value: Any) -> str | None:
    """A cell's text. A list or an object has none."""
    if isinstance(value, list | dict):
        return None
    return "" if value is None or value != value else str(value)


def read_cells(
    rows: Sequence[Cells], reading: Reading, unit: str, time_columns: Sequence[str]
) -> Reading:
    """Add one call's rows to `reading`. `unit` is what their numbers count."""
    starts = _times([(row.line, row.start) for row in rows], time_columns[0], unit, reading)
    ends = _times([(row.line, row.end) for row in rows], time_columns[1], unit, reading)
    for row, start, end in zip(rows, starts, ends, strict=True):
        text = as_text(row.text)
        if text is None:
            raise InputError("broken_file", f"{unit} {row.line} has a list or object for its text.")
        speaker = row.speaker.get("name") if isinstance(row.speaker, dict) else row.speaker
        speaker = as_text(speaker) or None
        if not text and speaker and speaker[-1] in ".?!" and not could_be_name(speaker):
            raise InputError(
                "broken_file",
                f"{unit} {row.line} has speech for its speaker, and no text. "
                "Put quotes around text with a line break.",
            )
        reading.turns.append(Turn(text, speaker, start, end))
    turns = reading.turns
    if _in_milliseconds(turns):
        for turn in turns:
            turn.start, turn.end = (time and time / 1000 for time in (turn.start, turn.end))
    if any((turn.start or 0) > _EPOCH for turn in turns):
        count_from_first(turns)
        # Dated rows that nobody is named in are separate texts, such as reviews.
        reading.final |= not any(turn.speaker for turn in turns)
    elif ":" in str(rows[0].start) and (turns[0].start or 0) >= LATEST_OFFSET:
        count_from_first(turns)
    if not reading.final and all(turn.start is not None for turn in turns):
        turns.sort(key=lambda turn: turn.start or 0)
    return reading


def _times(
    cells: list[tuple[int, Any]], column: str, unit: str, reading: Reading
) -> list[float | None]:
    scale = 1000 if _MILLISECONDS.search(column) else 1
    times: list[float | None] = []
    unreadable = []
    values = ["" if value is None else str(value).strip() for _, value in cells]
    # Nothing tells 4 May from 5 April, but within one day the date does not matter.
    date = _LOCAL_DATE.match(values[0])
    if date and all(value.startswith(date[0]) for value in values if value):
        values = [value.removeprefix(date[0]) for value in values]
    for (line, _), value in zip(cells, values, strict=True):
        try:
            times.append(_time(value, scale))
        except ValueError:
            times.append(None)
            unreadable.append(line)
    # A column with no time in it at all, such as dates in a local form, only has the name.
    if unreadable and any(time is not None for time in times):
        raise InputError(
            "broken_file",
            f"{unit} {unreadable[0]} has a time in {column[:40]!r} that cannot be read. "
            "Use seconds, 0:01:05 or an ISO date and time.",
        )
    reading.skipped["unreadable_times"] += len(unreadable)
    return times


def _time(value: str, scale: int) -> float | None:
    if value.lower() in _MISSING:
        return None
    if number := _NUMBER.fullmatch(value):
        time = float(number[1].replace(",", "."))
        return time / (1000 if number[2] == "ms" or time > _EPOCH_MILLISECONDS else scale)
    if clock := _CLOCK.fullmatch(value):
        return seconds(clock[1])
    moment = datetime.fromisoformat(value)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _in_milliseconds(turns: list[Turn]) -> bool:
    """Whisper's TSV gives milliseconds under plain "start" and "end". Nobody speaks that slowly."""
    paces = sorted(
        (turn.end - turn.start) / max(1, len(turn.text.split()))
        for turn in turns
        if turn.start is not None and turn.end is not None and turn.end < _EPOCH
    )
    whole = all(math.floor(turn.start or 0) == (turn.start or 0) for turn in turns)
    return whole and bool(paces) and paces[len(paces) // 2] > _SLOWEST_WORD
