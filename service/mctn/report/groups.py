"""Compare the calls or rows that share a value in a column, or a day, week or month."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from mctn.errors import InputError
from mctn.readers import find_column
from mctn.report.dates import PERIODS, period_of, read_days, span_of
from mctn.report.figures import figures_of
from mctn.report.shapes import Figures, Group, Grouping

TOPIC = "topic"
# A user's column gets this before its name, where one of ours has the same.
INPUT_PREFIX = "input_"

_MOST_GROUPS = 500
_MOST_GROUPINGS = 12
_LONGEST_NAME = 80
# The longest stretches, in days, that a trend shows by day and by week.
_LONGEST_BY_DAY, _LONGEST_BY_WEEK = 31, 366
_ABOUT_TIME = re.compile("date|time|created|start|day", re.IGNORECASE)


@dataclass
class Results:
    """The score and label of each row, in order. A row with no score is in no group."""

    scores: list[float | None] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)

    def summary(self) -> Figures | None:
        """The figures of them all."""
        scored = [at for at, score in enumerate(self.scores) if score is not None]
        return Figures(**self._figures(scored)) if scored else None

    def group(self, values: Sequence[str | None], period: str | None = None) -> list[Group]:
        """A group for each of the rows' values, worst first, or for each period, oldest first."""
        if period is None:
            return self._worst_first(self._groups(values))
        days = read_days(filter(None, set(values)), bare_numbers=True)
        if not days:
            raise InputError("invalid_request", f"The column to group by {period} has no dates.")
        return self._by_period(values, days, period)

    def groupings(self, columns: Mapping[str, Sequence[str | None]]) -> list[Grouping]:
        """The groups of each column whose values repeat, as names do and ids do not."""
        worthwhile = [
            name
            for name, values in columns.items()
            if _are_categories(values) and not _days_in(name, values)
        ]
        return [Grouping(name, self.group(columns[name])) for name in worthwhile[:_MOST_GROUPINGS]]

    def trend(self, columns: Mapping[str, Sequence[str | None]]) -> Grouping | None:
        """The scores over time, in periods that suit its length, if any column has several days."""
        days = {name: _days_in(name, values) for name, values in columns.items()}
        spans = {name: span for name in columns if (span := span_of(days[name].values()))}
        if not spans:
            return None
        # The calls' own dates lie closer together than birthdays, or the days that people joined.
        name = next(name for name, span in spans.items() if span <= 2 * min(spans.values()))
        period = PERIODS[(spans[name] > _LONGEST_BY_DAY) + (spans[name] > _LONGEST_BY_WEEK)]
        return Grouping(f"{name}:{period}", self._by_period(columns[name], days[name], period))

    def _by_period(
        self, values: Sequence[str | None], days: Mapping[str, date], period: str
    ) -> list[Group]:
        names = {value: period_of(day, period) for value, day in days.items()}
        groups = self._groups([names.get(value or "") for value in values])
        return sorted(groups, key=lambda group: (group.group is None, group.group))

    def _groups(self, values: Sequence[str | None]) -> list[Group]:
        members = defaultdict(list)
        for at, value in enumerate(values):
            if self.scores[at] is not None:
                members[value].append(at)
        overall = self._mean()
        groups = [
            Group(**self._figures(rows), group=value, compared=None, rows=rows)
            for value, rows in members.items()
        ]
        for group in groups:
            group.compared = _compare(group, overall)
        return groups

    def _worst_first(self, groups: list[Group]) -> list[Group]:
        """Order by the end of each interval that is nearest to the overall score.

        A group comes early only if it is surely low, so a small one stays in the middle. Those
        whose intervals hold the overall score go by how nearly they miss it.
        """
        overall = self._mean()

        def standing(group: Group) -> tuple[float, float, str]:
            surely = min(max(overall, group.low), group.high)
            margin = max(group.high - group.score, group.score - group.low)
            return surely, (group.score - overall) / margin, group.group or ""

        return sorted(groups, key=standing)

    def _mean(self) -> float:
        scores = [score for score in self.scores if score is not None]
        return math.fsum(scores) / max(1, len(scores))

    def _figures(self, rows: Sequence[int]) -> dict[str, Any]:
        return figures_of([self.scores[at] or 0.0 for at in rows], [self.labels[at] for at in rows])


def _compare(group: Group, overall: float) -> Literal["worse", "better"] | None:
    if group.high < overall:
        return "worse"
    return "better" if group.low > overall else None


def _are_categories(values: Sequence[str | None]) -> bool:
    given = [value for value in values if value]
    distinct = set(given)
    repeated = 1 < len(distinct) <= min(_MOST_GROUPS, len(given) * 2 / 3)
    return repeated and max(map(len, distinct)) <= _LONGEST_NAME


def _days_in(name: str, values: Sequence[str | None]) -> dict[str, date]:
    """The day of each value, if the column is mostly dates."""
    distinct = set(filter(None, values))
    days = read_days(distinct, bare_numbers=bool(_ABOUT_TIME.search(name)))
    return days if len(days) >= 0.8 * len(distinct) else {}


def value_of(cell: Any) -> str | None:
    """The group that a cell belongs to. Five stars are one group, whether as 5, 5.0 or " 5"."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return None if cell is None else str(cell).strip() or None


def split_period(group_by: str) -> tuple[str, str | None]:
    """The column and the period in "date:week", or the column alone."""
    column, _, period = group_by.rpartition(":")
    return (column, period.lower()) if column and period.lower() in PERIODS else (group_by, None)


def column_for(group_by: str, names: Sequence[str]) -> str | None:
    """The one of the user's columns that `group_by` means, however they have spelt it."""
    asked, _ = split_period(group_by)
    at = find_column(names, [asked, asked.removeprefix(INPUT_PREFIX)])
    return None if at is None or group_by == TOPIC else names[at]


def group_header(column: str) -> list[str]:
    """The columns of a table of groups. The first has the name of the one that was grouped."""
    ours = (*Figures.__struct_fields__, "compared")
    return [INPUT_PREFIX + column if column.lower() in ours else column, *ours]


def group_rows(column: str, groups: Iterable[Group]) -> list[dict[str, Any]]:
    """Groups as a table."""
    first, *ours = group_header(column)
    return [{first: one.group} | {name: getattr(one, name) for name in ours} for one in groups]
