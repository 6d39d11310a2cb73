"""One call from the rows of a table that are its turns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from itertools import pairwise
from statistics import median_high
from typing import Any

from mctn.errors import InputError
from mctn.readers import clock
from mctn.readers.call import Call, Turn
from mctn.readers.clock import CLOCK, DATE, EARLIEST_DATE
from mctn.readers.grids.grid import Row, cell_text
from mctn.readers.listed import message_text
from mctn.readers.names import could_be_name
from mctn.readers.speech import tidy

_CLOCK = re.compile(rf"[\[(]?({CLOCK})(?: ?[-–] ?{CLOCK})?[\])]?")
_LOCAL_DATE = re.compile(rf"({DATE}),? ({CLOCK})")
_NUMBER = re.compile(
    r"(-?(?:\d{1,16}(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d{1,2})?) ?(s|sec|ms)?", re.IGNORECASE
)
_MILLISECONDS = re.compile(r"(?:[\W_](?i:ms)|[a-z]Ms|(?i:milli(?:s|seconds)))\W{0,9}$")
_MISSING = frozenset(["", "-", "na", "n/a", "nan", "null", "none"])
# Any later time is in milliseconds since 1970.
_LATEST_DATE = 1e11
_SLOWEST_WORD = 30


@dataclass(frozen=True)
class TurnReader:
    """How a table's rows become turns. It is small, so that it can go to another process."""

    format: str
    # What a row's number counts.
    unit: str
    # The name and the position of the column for each role. The position of "day" is that of a
    # date which has no role.
    columns: dict[str, str]
    positions: dict[str, int]
    # The rows are separate texts, each scored as it stands.
    verbatim: bool
    # The rows are messages, which may be split into sentences but never joined.
    separate: bool
    skipped_lines: int

    def read(self, rows: Sequence[Row]) -> Call:
        """The call in these rows. A fault in any of them is raised."""
        call = Call(self.format, list(map(self._turn, rows)), verbatim=self.verbatim)
        call.columns = self.columns
        call.skipped["headers"] = self.skipped_lines
        days = self._cells(rows, "day")
        several_days = len(set(days) - {""}) > 1
        written = self._cells(rows, "start")
        if several_days and "end" not in self.positions and all(map(_CLOCK.fullmatch, written)):
            written = [f"{day[:10]} {time}" for day, time in zip(days, written, strict=True)]
        starts = self._times(rows, written, "start", call)
        ends = self._times(rows, self._cells(rows, "end"), "end", call)
        dated = any((start or 0) > EARLIEST_DATE for start in starts)
        # What has a date but no length was sent, not spoken.
        sent = dated or several_days or call.skipped["unreadable_times"] > 0
        for turn, start, end in zip(call.turns, starts, ends, strict=True):
            turn.start, turn.end = start, end
            turn.separate = self.separate or (sent and end is None)
        self._count_in_seconds(call, dated, written[0])
        if not call.verbatim and None not in starts:
            call.turns.sort(key=lambda turn: turn.start or 0)
        return tidy(call)

    def _cell(self, row: Row, role: str) -> Any:
        return row.cells[self.positions[role]] if role in self.positions else None

    def _cells(self, rows: Sequence[Row], role: str) -> list[str]:
        """A column of times or dates, as text."""
        if role not in self.positions:
            return [""] * len(rows)
        return [_time_text(row.cells[self.positions[role]]) for row in rows]

    def _turn(self, row: Row) -> Turn:
        if row.error:
            raise row.error
        content = message_text(self._cell(row, "text"))
        if isinstance(content, list | dict):
            raise self._broken(row, "has a list or object for its text")
        text, speaker = cell_text(content), _name(self._cell(row, "speaker"))
        if not text and speaker and speaker[-1] in ".?!" and not could_be_name(speaker):
            raise self._broken(
                row, "has speech for its speaker, and no text. Put quotes around a line break"
            )
        role = _name(self._cell(row, "role"))
        return Turn(text, speaker or role, role=role)

    def _times(
        self, rows: Sequence[Row], values: list[str], role: str, call: Call
    ) -> list[float | None]:
        if role not in self.positions:
            return [None] * len(rows)
        scale = 1000 if _MILLISECONDS.search(self.columns[role]) else 1
        times: list[float | None] = []
        unreadable = []
        for row, value in zip(rows, _with_local_dates_read(values), strict=True):
            try:
                times.append(_time(value, scale))
            except ValueError:
                times.append(None)
                unreadable.append(row)
        # A column with no time in it at all only happens to have the name.
        # Separate texts do not depend on their times.
        if unreadable and not self.verbatim and any(time is not None for time in times):
            advice = "Use seconds, 0:01:05 or an ISO date and time"
            raise self._broken(unreadable[0], f"has a {role} time that cannot be read. {advice}")
        call.skipped["unreadable_times"] += len(unreadable)
        return times

    @staticmethod
    def _count_in_seconds(call: Call, dated: bool, first_start: str) -> None:
        if _in_milliseconds(call.turns):
            for turn in call.turns:
                turn.start, turn.end = (time and time / 1000 for time in (turn.start, turn.end))
        if dated or (":" in first_start and (call.turns[0].start or 0) >= clock.LATEST_OFFSET):
            clock.count_from_first(call)

    def _broken(self, row: Row, cause: str) -> InputError:
        return InputError("broken_file", f"{self.unit} {row.number} {cause}.")


def _name(cell: Any) -> str | None:
    if isinstance(cell, dict):
        cell = next(filter(None, map(cell.get, ("name", "display_name", "role", "id"))), None)
    return cell_text(cell).strip() or None


def _time_text(cell: Any) -> str:
    return str(cell.total_seconds()) if isinstance(cell, timedelta) else cell_text(cell).strip()


def _with_local_dates_read(values: list[str]) -> list[str]:
    """Times such as "4/5/2027 10:00" as seconds, unless they depend on which is the month."""
    found = [_LOCAL_DATE.fullmatch(value) for value in values]
    readings = clock.date_readings([match[1] for match in found if match])
    gaps = {tuple(b - a for a, b in pairwise(days.values())) for days in readings}
    if len(gaps) != 1:
        return values
    return [
        str(readings[0][match[1]] + clock.seconds(match[2], of_day=True)) if match else value
        for match, value in zip(found, values, strict=True)
    ]


def _time(value: str, scale: int) -> float | None:
    if value.lower() in _MISSING:
        return None
    if number := _NUMBER.fullmatch(value):
        time = float(number[1].replace(",", "."))
        return time / (1000 if number[2] == "ms" or time > _LATEST_DATE else scale)
    if match := _CLOCK.fullmatch(value):
        return clock.seconds(match[1])
    # Mail and social media write "Tue, 9 Mar 2027 10:00:00 +0000".
    parse = parsedate_to_datetime if value[0].isalpha() else datetime.fromisoformat
    moment = parse(value.removesuffix(" UTC"))
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _in_milliseconds(turns: list[Turn]) -> bool:
    """Whisper's TSV gives milliseconds under plain "start" and "end". Nobody speaks that slowly."""
    paces = [
        (turn.end - turn.start) / max(1, len(turn.text.split()))
        for turn in turns
        if turn.start is not None and turn.end is not None and turn.end < EARLIEST_DATE
    ]
    whole = all(float(turn.start or 0).is_integer() for turn in turns)
    return whole and bool(paces) and median_high(paces) > _SLOWEST_WORD
