"""A table whose columns have their roles, and the texts or calls in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from mctn.errors import InputError
from mctn.readers.call import Call, PendingCall
from mctn.readers.captions import TIMING
from mctn.readers.columns import (
    DATE_COLUMNS,
    NAME_COLUMNS,
    TEXT_COLUMNS,
    TICKET_COLUMNS,
    USUAL_NAMES,
    WHOLE_CALL_COLUMNS,
    Column,
    choose_columns,
    find_column,
)
from mctn.readers.formats import open_file, read_contents
from mctn.readers.grids.grid import Grid, Row, cell_text
from mctn.readers.grids.header import SAMPLE_ROWS
from mctn.readers.kinds import kind_of
from mctn.readers.listed import message_text
from mctn.readers.names import is_role
from mctn.readers.row_turns import TurnReader

__all__ = ["TEXT_COLUMNS", "Table", "find_column", "only_call", "open_table"]

_REVIEW = re.compile("review|comment|feedback|tweet|complaint|verbatim")
_RATING = re.compile("rating|stars|price|product|csat|nps")
_MESSAGE = re.compile("message|body|content")
_DATE_WITH_TIME = re.compile(r"\d:\d\d|^\d{10}")
_CELLS_TRIED = 20


class Table:
    """A streaming table, with the column for each role and what its rows are.

    `holds` is "texts" for separate texts such as reviews, "turns" for the turns of one call or
    more, and "calls" where each row has a whole call in one cell.
    """

    def __init__(self, grid: Grid, given: Mapping[str, str], in_cell: bool = False) -> None:
        self._grid = grid
        self.format, self.header, self.schema = grid.format, grid.header, grid.schema
        sample = list(islice(self._filled_rows(), SAMPLE_ROWS))
        columns = [_column(at, name, sample) for at, name in enumerate(grid.header)]
        shape = _Shape(columns, sample, given, in_cell)
        self.positions = {role: column.position for role, column in shape.chosen.items()}
        self.columns = {role: column.name for role, column in shape.chosen.items()}
        self.holds: Literal["texts", "turns", "calls"] = shape.holds
        self._call_a_row = shape.call_a_row
        self._id = self.positions.get("call", find_column(self.header, ["id"]))
        positions = self.positions
        if "speaker" in positions and shape.chosen["speaker"].is_one_of(USUAL_NAMES["role"]):
            positions = {"role": positions["speaker"], **positions}
        self._reader = TurnReader(
            *(grid.format, grid.unit, self.columns, positions),
            *(not shape.has_turns, shape.has_messages, grid.skipped),
        )

    def rows(self) -> Iterator[Row]:
        """Every row from the top, with the empty ones that lie within the data."""
        return self._grid.rows()

    def text(self, row: Row) -> str | InputError:
        """What there is to score in a row, or why there is nothing."""
        cell = row.cells[self.positions["text"]]
        if not isinstance(cell, str):
            cell = message_text(cell)
            if isinstance(cell, list | dict):
                return row.error or InputError("invalid_text", "The text is a list or object.")
        return row.error or cell_text(cell)

    def call(self, row: Row) -> PendingCall:
        """The call in a row, where each row has a whole one."""
        text = _written(row.cells[self.positions["text"]])
        read = partial(_read_cell, text, self.columns, row.error)
        return PendingCall(self._name(row), read, len(text), self._fields([row]))

    def calls(self) -> Iterator[PendingCall]:
        """Each call, once its last row has been read. Its rows need not be next to each other."""
        if next(self._filled_rows(), None) is None:
            raise InputError("empty_input", "The table has no rows.")
        if self._call_a_row:
            return map(self.call, self._filled_rows())
        return (self._pending(name, rows) for name, rows in self._groups())

    def constant_columns(self) -> list[str]:
        """The columns with no role that have one value within every call, apart from blanks."""
        constant = set(range(len(self.header))) - set(self.positions.values())
        for _, rows in () if self._call_a_row or not constant else self._groups():
            constant = {at for at in constant if len(_values(rows, at)) <= 1}
            if not constant:
                break
        return [self.header[at] for at in sorted(constant)]

    def _filled_rows(self) -> Iterator[Row]:
        return (row for row in self.rows() if row.record is not None or not row.is_empty)

    def _groups(self) -> Iterator[tuple[str | None, list[Row]]]:
        """The rows of each call. Only the calls that are still open are held in memory."""
        if "call" not in self.positions:
            yield None, list(self._filled_rows())
            return
        last_rows = {self._name(row): row.number for row in self._filled_rows()}
        open_calls: dict[str, list[Row]] = {}
        for row in self._filled_rows():
            name = self._name(row)
            open_calls.setdefault(name, []).append(row)
            if row.number == last_rows.get(name):
                yield name, open_calls.pop(name)
                del last_rows[name]
        if open_calls or last_rows:
            raise InputError("file_changed", "The file changed while it was being read.")

    def _pending(self, name: str | None, rows: list[Row]) -> PendingCall:
        size = sum(len(cell_text(row.cells[self.positions["text"]])) + 1 for row in rows)
        return PendingCall(name, partial(self._reader.read, rows), size, self._fields(rows))

    def _name(self, row: Row) -> str:
        name = "" if self._id is None else cell_text(row.cells[self._id]).strip()
        return name or f"{self._grid.unit.lower()} {row.number}"

    def _fields(self, rows: list[Row]) -> dict[str, Any]:
        """Exports often fill in a call's agent or rating on only one of its rows."""
        columns = zip(self.header, zip(*(row.cells for row in rows), strict=True), strict=True)
        return {
            name: next((cell for cell in cells if cell_text(cell).strip()), cells[0])
            for name, cells in columns
        }


class _Shape:
    """What a table's rows are, judged from its columns' names and a sample of the rows."""

    def __init__(
        self, columns: list[Column], sample: list[Row], given: Mapping[str, str], in_cell: bool
    ) -> None:
        self._columns, self._sample, self._given = columns, sample, given
        self.chosen = chosen = choose_columns(columns, given)
        self._text = text = chosen["text"]
        self._is_sure_of_speaker = "speaker" in chosen and not self._guessed(
            "speaker", NAME_COLUMNS
        )
        about_something = bool(_REVIEW.search(text.key)) or text.is_question
        self._has_reviews = about_something and not self._is_sure_of_speaker
        self.has_turns = self._has_turns()
        self.has_messages = "end" not in chosen and self._has_messages()
        self._drop_coincidences()
        in_cells = not (in_cell or self._has_reviews) and _mostly(_holds_call, text.values)
        self.call_a_row = in_cells or (not in_cell and self._is_named_as_whole_call())
        grouped = self.has_turns or self.call_a_row or "call" in chosen
        self.holds: Literal["texts", "turns", "calls"] = (
            "calls" if in_cells else "turns" if grouped else "texts"
        )

    def _guessed(self, role: str, names: Iterable[str]) -> bool:
        """Whether a role's column was chosen only because it has one of these names."""
        column = self.chosen.get(role)
        return column is not None and role not in self._given and column.is_one_of(names)

    def _has_turns(self) -> bool:
        if self._is_sure_of_speaker or self._has_reviews:
            return self._is_sure_of_speaker
        if {"start", "end"} <= self.chosen.keys():
            return True
        if "speaker" not in self.chosen:
            return "start" in self.chosen and _mostly(_is_offset, self.chosen["start"].values)
        # A name is a speaker's if people come back, and nothing says that things are being rated.
        rated = any(_RATING.search(column.key) for column in self._columns)
        lone_rows = "call" in self.chosen and _all_differ(self.chosen["call"].values, 2)
        return not (rated or lone_rows or _all_differ(self.chosen["speaker"].values, 4))

    def _has_messages(self) -> bool:
        speaker = self.chosen.get("speaker")
        spoken = speaker is None or speaker.key.startswith(("speaker", "participant", "spk"))
        return "message" in self._text.key or (
            not spoken and (bool(_MESSAGE.search(self._text.key)) or "start" not in self.chosen)
        )

    def _drop_coincidences(self) -> None:
        """Some names give a column its role only in a table of turns."""
        chosen = self.chosen
        if self._guessed("start", DATE_COLUMNS):
            timed = all(map(_DATE_WITH_TIME.search, chosen["start"].values))
            if not (self.has_turns and timed):
                del chosen["start"]
        if self.has_turns:
            if "call" not in chosen and (shared := self._shared_id()):
                chosen["call"] = shared
        elif self._guessed("call", TICKET_COLUMNS) and not _mostly(_holds_call, self._text.values):
            del chosen["call"]

    def _shared_id(self) -> Column | None:
        """A column named only "id" is the call's if two speakers have the same one."""
        at = find_column([column.name for column in self._columns], ["id"])
        if at is None or "speaker" not in self.chosen:
            return None
        speaker = self.chosen["speaker"].position
        pairs = {(cell_text(row.cells[at]), cell_text(row.cells[speaker])) for row in self._sample}
        return None if _all_differ([id for id, _ in pairs if id], 0) else self._columns[at]

    def _is_named_as_whole_call(self) -> bool:
        """A column named "transcript" has whole calls, unless the rows are plainly parts of one."""
        chosen = self.chosen
        if not self._text.is_one_of(WHOLE_CALL_COLUMNS) or "speaker" in chosen:
            return False
        if "call" not in chosen:
            return "start" not in chosen
        return _all_differ(chosen["call"].values, 2 if "start" in chosen else 0)


@contextmanager
def open_table(path: Path, names: Iterable[str] = ()) -> Iterator[Grid]:
    """A table of any format, with no roles. `names` are columns that help to find its header."""
    with path.open("rb") as file, open_file(file, kind_of(path.name) or "table", names) as content:
        if isinstance(content, Call):
            raise InputError("not_a_table", "The file is a transcript, not a table.")
        yield content[0]


def only_call(calls: Iterator[PendingCall]) -> Call:
    """Read the one call that there should be."""
    first, *others = islice(calls, 2)
    call = first.read()
    if others:
        raise InputError(
            "many_calls",
            "The table holds more than one call, and calls are never rolled up together. "
            "Send one at a time, or use `mctn predict --file` or POST /report.",
        )
    return call


def _column(position: int, name: str, sample: list[Row]) -> Column:
    values = (_written(row.cells[position]).strip() for row in sample)
    return Column(position, name, list(filter(None, values)))


def _values(rows: list[Row], position: int) -> set[str]:
    return {cell_text(row.cells[position]).strip() for row in rows} - {""}


def _written(cell: Any) -> str:
    return cell_text(message_text(cell))


def _read_cell(text: str, columns: dict[str, str], error: InputError | None = None) -> Call:
    if error:
        raise error
    content = read_contents(text, "cell")
    if not isinstance(content, Call):
        content = only_call(Table(content[0], {}, in_cell=True).calls())
    content.columns = columns
    return content


def _holds_call(text: str) -> bool:
    """Whether a cell is a conversation, unlike a review with "Battery: good" in it."""
    if ":" not in text:
        return False
    try:
        call = _read_cell(text, {})
    except InputError:
        return bool(TIMING.search(text))
    speakers = Counter(turn.speaker for turn in call.turns if turn.speaker)
    talk = speakers.total() > len(speakers) or any(map(is_role, speakers))
    return (talk and len(speakers) > 1) or call.format != "text"


def _mostly(test: Callable[[str], bool], values: list[str]) -> bool:
    tried = values[:_CELLS_TRIED]
    return 2 * sum(map(test, tried)) >= len(tried) > 0


def _all_differ(values: list[str], fewest: int) -> bool:
    return len(set(values)) == len(values) >= fewest


def _is_offset(value: str) -> bool:
    """Whether a time is a place in a recording, such as 4.5 or 0:01:05, and not a date."""
    return bool(re.fullmatch(r"\d{0,7}(?:[.,]\d+)?s?|[\[(]?\d+:[\d:.,]+[\])]?", value))
