"""A table's own rows, each with its result added."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import IO, Any, Protocol

from mctn.bulk import terminal
from mctn.bulk.cells import (
    VERDICT_COLUMNS,
    csv_cells,
    csv_text,
    detail_columns,
    flat_cells,
    json_text,
    text_of,
)
from mctn.bulk.sheets import Sheet, write_sheet
from mctn.readers import Row, Table
from mctn.report.entries import as_number
from mctn.schema import Prediction


class RowLayout(Protocol):
    """The output is the `head`, and then a `part` from each batch."""

    head: str

    def part(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        """The lines of these rows."""


class CsvRows:
    """CSV or TSV."""

    def __init__(self, header: Sequence[str], include: Sequence[str], style: str) -> None:
        self._style, self._details = style, detail_columns(include)
        self.head = csv_text([csv_cells([*header, *_unused(_added(include), header)])], style)

    def part(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        """The lines of these rows."""
        lines = [
            csv_cells(row.cells) + self._added_cells(prediction)
            for row, prediction in zip(rows, predictions, strict=True)
        ]
        return csv_text(lines, self._style)

    def _added_cells(self, result: Prediction) -> list[str]:
        details = csv_cells(flat_cells(result.as_dict(), self._details)) if self._details else ()
        if result.probabilities is None:
            return [*[""] * len(VERDICT_COLUMNS), *details, str(result.error)]
        negative, neutral, positive = result.probabilities.values()
        score, label = f"{result.score:.4f}", result.label or ""
        return [score, label, f"{negative:.4f}", f"{neutral:.4f}", f"{positive:.4f}", *details, ""]


class JsonRows:
    """JSON Lines. A row that was JSON keeps its own keys, in its own order."""

    head = ""

    def __init__(self, keys: Sequence[str], include: Sequence[str]) -> None:
        self._keys = keys
        ours = ("score", "label", "probabilities", "error", *detail_columns(include))
        self._our_keys = dict(zip(ours, _unused(ours, self._keys), strict=True))

    def part(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        """The lines of these rows."""
        lines = []
        for row, prediction in zip(rows, predictions, strict=True):
            own = (
                dict(zip(self._keys, row.cells, strict=True)) if row.record is None else row.record
            )
            added = {self._our_keys[key]: value for key, value in prediction.as_dict().items()}
            lines.append(json_text(own | added) + "\n")
        return "".join(lines)


class ReadableRows:
    """Each row's text and result, for the terminal."""

    head = terminal.TEXT_HEADER

    def __init__(self, text_position: int) -> None:
        self._text_position, self._colour = text_position, terminal.shows_colour()

    def part(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        """The lines of these rows."""
        return "".join(
            terminal.text_line(text_of(row.cells[self._text_position]), prediction, self._colour)
            for row, prediction in zip(rows, predictions, strict=True)
        )


class SheetRows:
    """A workbook or Parquet. The parts hold only results, and the table is read again for the rest.

    That way every cell goes from the reader to the writer with its type.
    """

    head = ""

    def __init__(self, include: Sequence[str], style: str) -> None:
        self._added, self._style = _added(include), style

    def part(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        """A line of JSON for each result."""
        return "".join(json.dumps(flat_cells(p.as_dict(), self._added)) + "\n" for p in predictions)

    def convert(self, table: Table, parts: IO[bytes], file: IO[bytes]) -> None:
        """Write the table, with the results in the parts."""

        def rows() -> Iterator[list[Any]]:
            parts.seek(0)
            for row, line in zip(table.rows(), parts, strict=True):
                yield [*map(as_number, row.cells), *json.loads(line)]

        added = _unused(self._added, table.keys)
        numbers = [added[0], *added[2 : len(VERDICT_COLUMNS)]]
        write_sheet(Sheet([*table.keys, *added], rows, numbers, table.schema), self._style, file)


def _added(include: Sequence[str]) -> list[str]:
    return [*VERDICT_COLUMNS, *detail_columns(include), "error"]


def _unused(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Reviews often have a score of their own, which must not be overwritten."""
    used = {name.strip().lower() for name in taken}
    unused = []
    for name in names:
        forms = chain([name, f"mctn_{name}"], (f"mctn_{name}_{number}" for number in count(2)))
        unused.append(next(form for form in forms if form not in used))
    return unused
