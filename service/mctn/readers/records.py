"""One view of CSV, JSON Lines and JSON arrays. In JSON, the keys are the columns."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import IO, Any

from mctn.errors import InputError
from mctn.readers.tables import Table
from mctn.readers.turn import broken

# A row's line number, its values, and what is wrong with it. JSON gives a dict, CSV a list.
Row = tuple[int, Any, InputError | None]
# The key under which a line that is not a JSON object is kept.
UNREADABLE = "unreadable"


@dataclass
class Records:
    """Any table. `rows` starts from the top each time that it is called."""

    format: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    # An array has no line for each item.
    unit: str = "Line"

    def getter(self, column: int | None) -> Callable[[Any], Any]:
        if column is None:
            return lambda _: None
        if self.format in ("csv", "tsv"):
            return itemgetter(column)
        key = self.columns[column]
        return lambda record: record.get(key)


def table_records(table: Table) -> Records:
    return Records("tsv" if table.separator == "\t" else "csv", table.columns, table.rows)


def json_lines_records(text: IO[str]) -> Records:
    def rows() -> Iterator[Row]:
        text.seek(0)
        for number, line in enumerate(text, 1):
            if not line.isspace():
                try:
                    yield _row(number, parse_json(line.rstrip(), number), "Line")
                except InputError as error:
                    yield number, {UNREADABLE: line.rstrip("\r\n")}, error

    return Records("jsonl", _keys(rows()), rows)


def array_records(items: list[Any]) -> Records:
    def rows() -> Iterator[Row]:
        return (_row(number, item, "Item") for number, item in enumerate(items, 1))

    return Records("json", _keys(rows()), rows, "Item")


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise broken(first_line + error.lineno - 1, cause) from None
    except (RecursionError, ValueError):
        raise broken(
            first_line, "starts JSON that is nested too deep or has a vast number"
        ) from None


def _row(number: int, item: Any, unit: str) -> Row:
    if isinstance(item, dict):
        return number, item, None
    if isinstance(item, str):
        return number, {"text": item}, None
    return (
        number,
        {UNREADABLE: item},
        InputError("broken_file", f"{unit} {number} is not an object."),
    )


def _keys(rows: Iterable[Row]) -> list[str]:
    keys: dict[str, Any] = {}
    for _, record, _ in rows:
        keys.update(record)
    return list(keys)
