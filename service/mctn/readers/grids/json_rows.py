"""JSON Lines and JSON arrays as tables, whose columns are the objects' keys."""

import json
from collections.abc import Callable, Iterator
from typing import IO, Any

from mctn.errors import InputError
from mctn.readers.call import broken
from mctn.readers.grids.grid import Grid, Row, refuse_if_sparse

# The key under which a line or an item that is not an object is kept.
UNREADABLE = "unreadable"

_Record = tuple[int, dict[str, Any], InputError | None]


class ExactNumber(str):
    """A JSON number that Python would write back differently, such as 1e999 or 1.50."""

    __slots__ = ()


def _float(written: str) -> float | ExactNumber:
    number = float(written)
    return number if repr(number) == written else ExactNumber(written)


def _integer(written: str) -> int | ExactNumber:
    return int(written) if len(written) < 19 and written != "-0" else ExactNumber(written)


_DECODER = json.JSONDecoder(parse_float=_float, parse_int=_integer)


def parse_json(text: str, first_line: int = 1) -> Any:
    """Parse JSON with its numbers kept exactly. An error names the line."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise broken(first_line + error.lineno - 1, cause) from None
    except RecursionError:
        raise broken(first_line, "starts JSON that is nested too deep") from None


def json_lines_grid(text: IO[str]) -> Grid:
    """A table that streams from a seekable text, with an object on each line."""

    def records() -> Iterator[_Record]:
        text.seek(0)
        for number, line in enumerate(text, 1):
            if not line.isspace():
                try:
                    yield _record(parse_json(line.rstrip(), number), number, "Line")
                except InputError as error:
                    yield number, {UNREADABLE: line.rstrip("\r\n")}, error

    return _grid("jsonl", records, "Line")


def array_grid(items: list[Any]) -> Grid:
    """A table with a row for each item of an array."""

    def records() -> Iterator[_Record]:
        return (_record(item, number, "Item") for number, item in enumerate(items, 1))

    return _grid("json", records, "Item")


def _record(item: Any, number: int, unit: str) -> _Record:
    if isinstance(item, dict):
        return number, item, None
    if type(item) is str:
        return number, {"text": item}, None
    error = InputError("broken_file", f"{unit} {number} is not an object.")
    return number, {UNREADABLE: item}, error


def _grid(format: str, records: Callable[[], Iterator[_Record]], unit: str) -> Grid:
    keys: dict[str, Any] = {}
    count = cells = 0
    for _, record, _ in records():
        keys.update(record)
        count += 1
        cells += len(record)
    refuse_if_sparse(count * len(keys) - cells, cells)
    header = list(keys)

    def rows() -> Iterator[Row]:
        for number, record, error in records():
            yield Row(number, list(map(record.get, header)), error, record)

    return Grid(format, header, rows, unit)
