"""Read a column of dates, in whichever order its day, month and year are written.

A column may mix real dates, Unix times, and text such as "2026-03-04 10:00" or "March 4, 2026". A
Unix time counts in UTC, and a time with a zone counts on its own local day.
"""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

PERIODS = ("day", "week", "month")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = rf"(\d{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]*)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{'[-/., ]{1,2}'.join([_PART] * 3)}(?!\d)"
)
# It may stand anywhere, as in "Wed Mar 04 10:00:00 +0000 2026".
_CLOCK = re.compile(r"\d\d?:\d\d\S* ?(?:[-+]\d{4} |[a-z]{2,4} )?")
_PACKED = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)$")
# Seconds or milliseconds since 1970.
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d+)?$")
_LONGEST_DATE = 60

Parts = tuple[str, ...]


def read_days(values: Iterable[str], bare_numbers: bool) -> dict[str, date]:
    """The day of each value that has one. `bare_numbers` may be dates too, and not ids.

    03/04/2026 can be read in two ways, so such values are read in the order that makes the
    most dates of the column, and then in the one that keeps them closest together.
    """
    parts_of = {value: parts for value in values if (parts := _parts(value, bare_numbers))}
    distinct = set(parts_of.values())
    readings = [
        {parts: day for parts in distinct if (day := _day(parts, day_first))}
        for day_first in (False, True)
    ]
    likely, other = sorted(readings, key=lambda days: (-len(days), span_of(days.values())))
    days = other | likely
    return {value: days[parts] for value, parts in parts_of.items() if parts in days}


def span_of(days: Iterable[date]) -> int:
    """How many days lie between the first and the last."""
    numbers = [day.toordinal() for day in days]
    return max(numbers, default=0) - min(numbers, default=0)


def period_of(day: date, period: str) -> str:
    """A name that sorts by time: 2026-03-04 for a day, its Monday for a week, or 2026-03."""
    if period == "week":
        day -= timedelta(day.weekday())
    return day.isoformat()[: 7 if period == "month" else 10]


def _parts(value: str, bare_numbers: bool) -> Parts | None:
    without_clock = _CLOCK.sub("", value[:_LONGEST_DATE].lower())
    if written := _DATE.match(without_clock) or (bare_numbers and _PACKED.match(value)):
        return written.groups()
    if bare_numbers and (seconds := _UNIX_TIME.match(value)):
        return tuple(datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat().split("-"))
    return None


def _day(parts: Parts, day_first: bool) -> date | None:
    first, second, third = parts
    # A year comes first only in full, so that 31-07-18 is not in 2031.
    if len(first) == 4 and first.isdigit():
        year, month, day = parts
    elif day_first:
        year, month, day = third, second, first
    else:
        year, month, day = third, first, second
    if len(year) not in (2, 4):
        return None
    try:
        number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        return date(int(year) + (2000 if len(year) == 2 else 0), number, int(day))
    except ValueError:
        return None
