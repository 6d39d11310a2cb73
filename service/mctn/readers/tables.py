"""A table whose columns have their roles, and the texts or calls in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from mctn.errors import InputError
from mctn.readers.arrangement import Arrangement
from mctn.readers.call import Call, PendingCall
from mctn.readers.captions import TIMING
from mctn.readers.columns import ROLES, USUAL_NAMES, Column, find_column
from mctn.readers.formats import open_file, read_contents
from mctn.readers.grids.grid import Grid, Row, cell_text
from mctn.readers.grids.header import SAMPLE_ROWS
from mctn.readers.kinds import kind_of
from mctn.readers.listed import message_text
from mctn.readers.names import is_role
from mctn.readers.row_turns import TurnReader
from mctn.readers.speech import whole_characters


class Table:
    """A streaming table, with the column for each role and what its rows are.

    `holds` is "texts" for separate texts such as reviews, "turns" for the turns of one call or
    more, and "calls" where each row has a whole call in one cell.
    """

    def __init__(self, grid: Grid, given: Mapping[str, str], in_cell: bool = False) -> None:
        self._grid = grid
        self.format, self.header, self.schema = grid.format, grid.header, grid.schema
        # The header as keys: a name that comes again is numbered, as in "agent_2".
        self.keys = _distinct(grid.header)
        sample = list(islice(self._filled_rows(), SAMPLE_ROWS))
        columns = [_column(at, name, sample) for at, name in enumerate(grid.header)]
        arranged = Arrangement(columns, given, None if in_cell else _holds_call)
        chosen = arranged.chosen
        self.positions = {role: chosen[role].position for role in ROLES if role in chosen}
        self.columns = {role: chosen[role].name for role in self.positions}
        self.holds = arranged.holds
        self._call_a_row = arranged.call_a_row
        self._id = self.positions.get("call", find_column(self.header, ["id"]))
        positions = dict(self.positions)
        if "speaker" in chosen and chosen["speaker"].is_one_of(USUAL_NAMES["role"]):
            positions.setdefault("role", positions["speaker"])
        if arranged.day:
            positions["day"] = arranged.day.position
        self._reader = TurnReader(
            grid.format,
            grid.unit,
            self.columns,
            positions,
            verbatim=not arranged.has_turns,
            separate=arranged.has_messages,
            skipped_lines=grid.skipped,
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
        """The keys, but the text's and the call's, with one value in each call, blanks apart."""
        constant = set(range(len(self.keys))) - {self.positions["text"], self.positions.get("call")}
        for _, rows in () if self._call_a_row or not constant else self._groups():
            constant = {at for at in constant if len(_values(rows, at)) <= 1}
            if not constant:
                break
        return [self.keys[at] for at in sorted(constant)]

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
        columns = zip(self.keys, zip(*(row.cells for row in rows), strict=True), strict=True)
        return {
            name: next((cell for cell in cells if cell_text(cell).strip()), cells[0])
            for name, cells in columns
        }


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
            "Send one at a time, or use `mctn predict --file`, POST /report or report().",
        )
    return call


def _distinct(header: list[str]) -> list[str]:
    taken, copies = set(header), Counter[str]()
    keys = []
    for name in header:
        copies[name] += 1
        key = name
        while copies[name] > 1 and (key := f"{name}_{copies[name]}") in taken:
            copies[name] += 1
        taken.add(key)
        keys.append(key)
    return keys


def _column(position: int, name: str, sample: list[Row]) -> Column:
    return Column(
        position, whole_characters(name), [_written(row.cells[position]).strip() for row in sample]
    )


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
