"""One view of every table format."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from mctn.errors import InputError

# How Python, numpy and pandas print a missing value.
_MISSING = frozenset(["None", "nan", "NaN", "NaT", "<NA>"])
_FREE_PADDING = 5_000_000
_PADDING_PER_CELL = 200


class Row(NamedTuple):
    """One row of a table, with a cell for each name in the header."""

    number: int
    cells: Sequence[Any]
    # A faulty row keeps its place and its contents, so that the rows around it can be scored.
    error: InputError | None = None
    # In JSON, the object as it was written.
    record: dict[str, Any] | None = None

    @property
    def is_empty(self) -> bool:
        """Whether no cell has anything in it."""
        return not any(cell_text(cell).strip() for cell in self.cells)


@dataclass
class Grid:
    """A header and its rows. `rows` starts from the top each time that it is called."""

    format: str
    header: list[str]
    rows: Callable[[], Iterator[Row]]
    # What a row's number counts.
    unit: str = "Row"
    # How many lines around the header are not data, such as a title.
    skipped: int = 0
    # Its name in a workbook.
    sheet: str = ""
    # The types of a Parquet file's columns, as a pyarrow schema.
    schema: Any = None

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The number and the cells, as text, of each row that is not empty. Faults are raised."""
        for row in self.rows():
            if row.error:
                raise row.error
            if not row.is_empty:
                yield row.number, list(map(cell_text, row.cells))


@dataclass
class Frame:
    """Rows that are already in memory, such as a DataFrame's."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]

    def grid(self) -> Grid:
        """The same rows, numbered from 1."""

        def rows() -> Iterator[Row]:
            return (Row(number, cells) for number, cells in enumerate(self.rows, 1))

        return Grid("frame", list(map(str, self.header)), rows)


def cell_text(cell: Any) -> str:
    """A cell of any type as text. A missing value is empty, and a list or an object is JSON."""
    if type(cell) is str:
        return cell
    if isinstance(cell, list | dict):
        return json.dumps(cell, default=str)
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return "" if text in _MISSING else text


def refuse_if_sparse(padding: int, cells: int) -> None:
    """Short rows are padded to the header's width, which must not multiply the work unboundedly."""
    if padding > _FREE_PADDING + _PADDING_PER_CELL * cells:
        raise InputError("too_large", "The table has very many columns that nearly no row uses.")


def fitted(rows: Iterable[Row], width: int, blank: Any) -> Iterator[Row]:
    """Rows padded or trimmed to `width`, without the empty ones below the data."""
    empty = padding = cells = 0
    for row in rows:
        cells += len(row.cells)
        # In a single column, "" is an empty text that a program wrote, unlike a blank line.
        is_written = len(row.cells) == width == 1
        if len(row.cells) != width:
            padding += abs(width - len(row.cells))
            refuse_if_sparse(padding, cells)
            row = row._replace(cells=[*row.cells[:width], *[blank] * (width - len(row.cells))])
        if row.cells.count(blank) == width and not is_written:
            empty += 1
            continue
        if empty:
            yield from (Row(at, [blank] * width) for at in range(row.number - empty, row.number))
            empty = 0
        yield row
