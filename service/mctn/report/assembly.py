"""Put entries together: ranked, grouped, and as a whole report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from mctn.errors import InputError
from mctn.report.entries import Entry
from mctn.report.groups import (
    INPUT_PREFIX,
    TOPIC,
    Results,
    column_for,
    group_header,
    group_rows,
    split_period,
    value_of,
)
from mctn.report.shapes import Grouping, Report
from mctn.report.topics import TOPIC_COLUMNS, topic_rows, topics_of

_ALWAYS_COMPARED = ("agent_speaker", "source")
# Those of our own columns that can be grouped by, unless the user has one of the same name.
_OUR_GROUPS = (*_ALWAYS_COMPARED, "customer_speaker", "ended", "format")
# JSON rows can each bring new keys, and looking at every one in every row would not be linear.
_MOST_COLUMNS_COMPARED = 200
_MOST_TOPICS = 200
_MOST_LISTED, _LONGEST_LISTED = 50, 30
_ALWAYS_OURS = ("rank", "error", "p_negative", "p_neutral", "p_positive")


def assemble(entries: Sequence[Entry], group_by: str | None, model: str, version: str) -> Report:
    """The report on scored entries, by the model of this name and version."""
    ranks = ranking(entries)
    ranked = [entries[at] for at in ranks]
    keys = field_keys(ranked)
    results = Results([entry.score for entry in ranked], [entry.label for entry in ranked])
    rows = [full_row(entries[at], rank, keys) for at, rank in ranks.items()]
    fields = list(dict.fromkeys(keys.values()))

    def columns(names: Sequence[str]) -> dict[str, list[str | None]]:
        return {name: [value_of(row.get(name)) for row in rows] for name in names}

    theirs = columns(fields[:_MOST_COLUMNS_COMPARED])
    ours = columns([name for name in _ALWAYS_COMPARED if name not in theirs])
    topics = topics_of(ranked)
    tables = [entry.table for entry in entries if entry.table]
    report = Report(
        unit="call" if any(entry.kind == "call" for entry in ranked) else "row",
        summary=results.summary(),
        rows=rows,
        fields=fields,
        details=[entry.detail for entry in ranked],
        group_by=group_by,
        groups=topic_rows(topics) if group_by == TOPIC else [],
        groupings=results.groupings(theirs | ours),
        trend=results.trend(theirs),
        topics=topics[:_MOST_TOPICS] or None,
        columns=tables[0].columns if tables else None,
        tables=tables,
        failed=[entry.problem() for entry in entries if entry.kind == "failed"],
        skipped=[entry.problem() for entry in entries if entry.kind == "skipped"],
        model=model,
        model_version=version,
    )
    if group_by and group_by != TOPIC:
        _add_asked_groups(report, ranked, group_by, keys)
    return report


def _add_asked_groups(
    report: Report, ranked: Sequence[Entry], group_by: str, keys: dict[str, str]
) -> None:
    """Give the report the groups that were asked for, and show them first or as its trend."""
    column, grouping = _group(ranked, group_by)
    report.groups = group_rows(column, grouping.groups)
    _, period = split_period(group_by)
    grouping.by = keys.get(column, column) + (f":{period}" if period else "")
    if period:
        report.trend = grouping
    else:
        report.groupings = [grouping, *(g for g in report.groupings if g.by != grouping.by)]


def group_table(
    entries: Iterable[Entry], group_by: str
) -> tuple[Sequence[str], list[dict[str, Any]]]:
    """The header and the rows of a report's `groups`, without holding all the entries."""
    if group_by == TOPIC:
        return TOPIC_COLUMNS, topic_rows(topics_of(entries))
    column, grouping = _group(entries, group_by)
    return group_header(column), group_rows(column, grouping.groups)


def _group(entries: Iterable[Entry], group_by: str) -> tuple[str, Grouping]:
    """The column that `group_by` means, and its groups. Only scores and values are held."""
    asked, period = split_period(group_by)
    results, values = Results(), []
    # Files may spell the column differently, and most entries have the same columns as the last.
    spelling: dict[tuple[str, ...], str | None] = {}
    for entry in entries:
        names = tuple(entry.fields)
        if names not in spelling:
            spelling[names] = column_for(group_by, names)
        name = spelling[names]
        ours = entry.row.get(asked) if asked in _OUR_GROUPS else None
        values.append(value_of(ours if name is None else entry.fields[name]))
        results.scores.append(entry.score)
        results.labels.append(entry.label)
    column = check_group_by(group_by, chain.from_iterable(spelling))
    return column, Grouping(group_by, results.group(values, period))


def check_group_by(group_by: str, names: Iterable[str]) -> str:
    """The one of the user's columns, or of ours, that `group_by` means. Raises InputError."""
    asked, _ = split_period(group_by)
    distinct = list(dict.fromkeys(names))
    if column := column_for(group_by, distinct):
        return column
    if asked in _OUR_GROUPS or group_by == TOPIC:
        return asked
    # A longer name may be no name at all, but somebody's words.
    known = [name for name in distinct if len(name) <= _LONGEST_LISTED][:_MOST_LISTED]
    raise InputError(
        "unknown_column",
        f"There is no such column to group by. Give one of {', '.join([*known, *_OUR_GROUPS])} "
        "or topic. A column of dates takes :day, :week or :month after it.",
    )


def ranking(entries: Sequence[Entry]) -> dict[int, int | None]:
    """The rank of each call or row by its place, most negative first. With no score it has none."""
    kept = (at for at, entry in enumerate(entries) if entry.kind in ("call", "row"))
    order = sorted(kept, key=lambda at: (entries[at].score is None, entries[at].score or 0))
    return {at: None if entries[at].score is None else rank for rank, at in enumerate(order, 1)}


def field_keys(entries: Sequence[Entry]) -> dict[str, str]:
    """The key that each of the user's columns has in a row, where our own names come first.

    One file's "Agent" and another's "agent" share a key, but not if any file has both.
    """
    headers = dict.fromkeys(tuple(entry.fields) for entry in entries)
    names = dict.fromkeys(chain.from_iterable(headers))
    counts = chain.from_iterable(Counter(map(str.lower, header)).items() for header in headers)
    kept_apart = {name for name, count in counts if count > 1}
    ours = {*_ALWAYS_OURS, *chain.from_iterable(entry.row for entry in entries)}
    keys, first_spelling = {}, dict[str, str]()
    for name in names:
        key = spelt = first_spelling.setdefault(name.lower(), name)
        if name.lower() in kept_apart:
            key = spelt = name
        while key.lower() in ours or (key != spelt and key in names):
            key = INPUT_PREFIX + key
        keys[name] = key
    return keys


def full_row(entry: Entry, rank: int | None, keys: dict[str, str]) -> dict[str, Any]:
    """Our columns, and then the user's."""
    return entry.row | {"rank": rank} | {keys[name]: value for name, value in entry.fields.items()}
