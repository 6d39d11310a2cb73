"""A table's own rows, each with its verdict added."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

from mctn.answers import item_answer
from mctn.bulk import terminal
from mctn.bulk.spreadsheet import VERDICT_COLUMNS, as_text_cells, cell_of, csv_text, verdict_cells
from mctn.readers.records import Row
from mctn.schema import Prediction


class RowWriter(Protocol):
    head: str

    def rows(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str: ...


class CsvRows:
    def __init__(self, columns: Sequence[str], separator: str) -> None:
        self._columns, self._separator = columns, separator
        added = _unused((*VERDICT_COLUMNS, "error"), columns)
        self.head = csv_text([as_text_cells([*columns, *added])], separator)

    def rows(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        lines = [
            as_text_cells(row if isinstance(row, list) else self._cells(row)) + verdict_cells(p)
            for (_, row, _), p in zip(rows, predictions, strict=True)
        ]
        return csv_text(lines, self._separator)

    def _cells(self, record: dict[str, Any]) -> list[str]:
        return [cell_of(record.get(key)) for key in self._columns]


class JsonRows:
    head = ""

    def __init__(self, columns: Sequence[str]) -> None:
        self._keys = _unused(columns, [])
        names = ("score", "label", "probabilities", "error")
        self._added = dict(zip(names, _unused(names, self._keys), strict=True))

    def rows(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        lines = []
        for (_, row, _), prediction in zip(rows, predictions, strict=True):
            record = dict(zip(self._keys, row, strict=True) if isinstance(row, list) else row)
            for name, value in item_answer(prediction).items():
                record[self._added[name]] = value
            lines.append(json.dumps(record) + "\n")
        return "".join(lines)


class ReadableRows:
    head = terminal.TEXT_HEADER

    def __init__(self, columns: Sequence[str], text: int) -> None:
        self._position, self._key = text, columns[text]

    def rows(self, rows: Sequence[Row], predictions: Sequence[Prediction]) -> str:
        texts = (
            row[self._position] if isinstance(row, list) else cell_of(row.get(self._key))
            for _, row, _ in rows
        )
        return "".join(map(terminal.text_line, texts, predictions))


def _unused(names: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Reviews often have a score of their own, which must not be overwritten."""
    used = {name.strip().lower() for name in taken}
    unused: dict[str, None] = {}
    for name in names:
        form, count = f"mctn_{name}" if name in used else name, 1
        base = form
        while form in used or form in unused:
            count += 1
            form = f"{base}_{count}"
        unused[form] = None
    return list(unused)
