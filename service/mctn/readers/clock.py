"""Times and dates as transcripts write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from mctn.readers.call import Call

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2}){0,2}(?:[.,]\d{1,9})?(?:\s?[AaPp](?:[Mm]\b|\.\s?[Mm]\.))?"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH = f"(?:{'|'.join(_MONTHS)})"
DATE = rf"(?:\d{{1,4}}(?:[-/.]\d\d?[-/.]|[- ]{MONTH}[- ])|{MONTH} \d\d?, )\d{{1,4}}"
HOUR = 3600
DAY = 24 * HOUR
# A transcript whose first time is later than this gives times of day.
LATEST_OFFSET = 6 * HOUR
# Any later time is a date, in seconds since 1970.
EARLIEST_DATE = 1e8

_HALF_OF_DAY = re.compile(r"\s?([AaPp])\.?\s?[Mm]\.?")
# Older Teams files leave out leading zeros everywhere, so 0:0:2.90 is 2 s and 90 ms.
_UNPADDED_MILLISECONDS = re.compile(r"(\d:\d{1,2}:\d{1,2}\.)(\d0)")
# Where the year, the month and the day may stand in a date.
_DATE_ORDERS = ((2, 0, 1), (2, 1, 0), (0, 1, 2))


def seconds(clock: str, of_day: bool = False) -> float:
    """The value of a match of CLOCK. Two fields are hours and minutes in a time of day.

    A fourth field counts video frames, and is left out.
    """
    digits, *half = _HALF_OF_DAY.split(clock)
    if ":" not in digits:  # Some countries write 21.05.
        digits = digits.replace(".", ":")
    fields = [float(field) for field in digits.replace(",", ".").split(":")[:3]]
    if half:
        fields[0] = fields[0] % 12 + 12 * (half[0] in "Pp")
    if half or of_day:
        fields = [*fields, 0][:3]
    return sum(field * 60**power for power, field in enumerate(reversed(fields)))


def cue_seconds(clock: str) -> float:
    """The value of a time in captions."""
    unpadded = _UNPADDED_MILLISECONDS.fullmatch(clock)
    return seconds(f"{unpadded[1]}0{unpadded[2]}" if unpadded else clock)


def is_time_of_day(clock: str, earliest: float = LATEST_OFFSET) -> bool:
    """Whether a call's first time is from the clock on the wall: it is late, or says AM or PM."""
    return seconds(clock) >= earliest or bool(_HALF_OF_DAY.search(clock))


def date_readings(dates: Sequence[str]) -> list[dict[str, float]]:
    """Each way to read all these matches of DATE, as the midnight of each in seconds since 1970.

    Nothing in 4/5/2027 tells April from May. The reading whose days are closest comes first.
    """
    readings: list[dict[str, float]] = []
    for order in _DATE_ORDERS:
        with suppress(ValueError):
            reading = {date: _midnight(date, order) for date in dates}
            # A short year comes first only if nothing else is possible.
            if reading not in readings and not (readings and order[0] == 0):
                readings.append(reading)
    return sorted(readings, key=lambda days: sum(abs(a - b) for a, b in pairwise(days.values())))


def count_from_first(call: Call) -> None:
    """Turn times of day, or dates and times, into seconds since the first turn."""
    starts = [turn.start for turn in call.turns if turn.start is not None]
    if not starts:
        return
    dated = max(starts) > EARLIEST_DATE
    # Rows may be out of order, and a call may run past midnight.
    first = min(starts) if dated or max(starts) - min(starts) < DAY / 2 else starts[0]

    def elapsed(time: float | None) -> float | None:
        if time is None:
            return None
        past_midnight = not dated and time < first - HOUR
        return max(0, time - first + DAY * past_midnight)

    for turn in call.turns:
        turn.start, turn.end = elapsed(turn.start), elapsed(turn.end)
    if dated:
        with suppress(ValueError, OverflowError, OSError):
            call.date = datetime.fromtimestamp(first, UTC)


def _midnight(date: str, order: tuple[int, int, int]) -> float:
    fields = re.findall(r"\w+", date)
    year, month, day = (fields[at] for at in order)
    number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
    return datetime(int(year) + 2000 * (int(year) < 100), number, int(day), tzinfo=UTC).timestamp()
