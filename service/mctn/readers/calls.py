"""The calls in a table: one in all, one for each call id, or one in each cell."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from mctn.errors import InputError
from mctn.readers.captions import TIMING
from mctn.readers.cells import Cells, as_text, read_cells
from mctn.readers.columns import REVIEW_WORDS, WHOLE_CALL_COLUMNS, find_columns
from mctn.readers.formats import open_contents
from mctn.readers.names import is_role
from mctn.readers.records import Records
from mctn.readers.tables import column_key, find_column
from mctn.readers.turn import Reading

_SAMPLE_ROWS = 20


@dataclass
class Call:
    """`read` can be sent to another process, and fails for this call alone."""

    name: str | None
    read: Callable[[], Reading]
    size: int = 1


def calls_in(content: Reading | Records, given: Mapping[str, str]) -> Iterator[Call]:
    if isinstance(content, Reading):
        yield Call(None, partial(copy, content))
    else:
        yield from CallTable(content, given).calls()


def only_call(calls: Iterator[Call]) -> Reading:
    first, *others = (call.read() for call in list(islice(calls, 2)))
    if others:
        raise InputError(
            "many_calls",
            "The table holds more than one call, and calls are never rolled up together. "
            "Send one at a time, or use `mctn predict --file`.",
        )
    return first


def read_cell(text: str) -> Reading:
    """A call written in one cell."""
    content = open_contents(text, tables=False)
    if isinstance(content, Reading):
        return content
    return only_call(CallTable(content, {}, in_cell=True).calls())


def holds_call(text: str) -> bool:
    """Whether a cell is a conversation, unlike a review with "Battery: good" in it."""
    if ":" not in text:
        return False
    try:
        reading = read_cell(text)
    except InputError:
        return bool(TIMING.search(text))
    speakers = Counter(turn.speaker for turn in reading.turns if turn.speaker)
    talk = len(speakers) > 1 and (speakers.total() > len(speakers) or any(map(is_role, speakers)))
    return talk or reading.format != "text"


class CallTable:
    def __init__(self, records: Records, given: Mapping[str, str], in_cell: bool = False) -> None:
        self.records = records
        self.columns = columns = find_columns(records.columns, given)
        self.text = records.getter(columns.text)
        self._in_cell = in_cell
        self._text_key = column_key(records.columns[columns.text])
        self._sample = [row for _, row, _ in islice(records.rows(), 0 if in_cell else _SAMPLE_ROWS)]
        # A review's author is not a speaker, unless the table or the user says so.
        speaker = "" if columns.speaker is None else column_key(records.columns[columns.speaker])
        spoken = "speaker" in given or speaker.startswith(("speaker", "role", "participant"))
        self._reviews = not spoken and any(word in self._text_key for word in REVIEW_WORDS)
        calls = [holds_call(text) for row in self._sample if (text := self.call_text(row))]
        self.calls_in_cells = not self._reviews and 2 * sum(calls) >= len(calls) > 0
        # Rows with no speaker and no length are separate texts too.
        timed = columns.start is not None and columns.end is not None
        self._has_turns = not self._reviews and (timed or columns.speaker is not None)
        if columns.call is None and self._has_turns:
            self.columns = replace(columns, call=self._shared_id())

    @property
    def holds_texts(self) -> bool:
        return not (self._has_turns or self._call_a_row()) and self.columns.call is None

    def call_text(self, row: Any) -> str:
        """A cell that may hold a call, which in JSON can be a list of turns."""
        text = as_text(value := self.text(row))
        return json.dumps(value) if text is None else text

    def calls(self) -> Iterator[Call]:
        if next(self._rows(), None) is None:
            raise InputError("empty_input", "The table has no rows.")
        return self._by_row() if self._call_a_row() else self._by_id()

    def _sampled(self, column: int | None) -> list[str | None]:
        return list(map(as_text, map(self.records.getter(column), self._sample)))

    def _shared_id(self) -> int | None:
        """A column named only "id" is the call's if two speakers have the same one."""
        column = find_column(self.records.columns, ["id"])
        pairs = zip(self._sampled(column), self._sampled(self.columns.speaker), strict=True)
        ids = [id for id, _ in set(pairs) if id]
        return column if len(set(ids)) < len(ids) else None

    def _call_a_row(self) -> bool:
        columns = self.columns
        named_so = self._text_key in WHOLE_CALL_COLUMNS and columns.speaker is None
        if self.calls_in_cells or self._in_cell or not named_so:
            return self.calls_in_cells
        ids = self._sampled(columns.call)
        distinct = len(set(ids)) == len(ids)
        if columns.start is None:
            return columns.call is None or distinct
        return distinct and len(ids) > 1

    def _by_row(self) -> Iterator[Call]:
        column = self.columns.call
        name = self.records.getter(
            find_column(self.records.columns, ["id"]) if column is None else column
        )
        for line, row, error in self._rows():
            text = self.call_text(row)
            read = partial(fail, error) if error else partial(read_cell, text)
            yield Call(as_text(name(row)) or self._place(line), read, 1 + len(text) // 64)

    def _by_id(self) -> Iterator[Call]:
        """Only the calls that are still open are held, however their rows are mixed."""
        records, columns = self.records, self.columns
        call = records.getter(columns.call)

        def name(line: int, row: Any) -> str | None:
            if columns.call is None:
                return None
            return (as_text(call(row)) or "").strip() or self._place(line)

        last_lines = {name(line, row): line for line, row, _ in self._rows()}
        cells = [
            records.getter(at) for at in (columns.text, columns.speaker, columns.start, columns.end)
        ]
        times = ["" if at is None else records.columns[at] for at in (columns.start, columns.end)]
        rows: dict[str | None, list[Cells]] = {}
        errors: dict[str | None, InputError] = {}
        for line, row, error in self._rows():
            key = name(line, row)
            rows.setdefault(key, []).append(Cells(line, *(cell(row) for cell in cells)))
            if error:
                errors.setdefault(key, error)
            if line == last_lines[key]:
                whole = rows.pop(key)
                apart = self._reviews or (not self._has_turns and columns.start is None)
                reading = Reading(records.format, final=apart)
                read = partial(read_cells, whole, reading, records.unit, times)
                yield Call(key, partial(fail, errors[key]) if key in errors else read, len(whole))

    def _rows(self) -> Iterator[tuple[int, Any, InputError | None]]:
        rows = self.records.rows()
        return (row for row in rows if isinstance(row[1], dict) or any(map(str.strip, row[1])))

    def _place(self, line: int) -> str:
        return f"{self.records.unit.lower()} {line}"


def fail(error: InputError) -> Reading:
    raise error
