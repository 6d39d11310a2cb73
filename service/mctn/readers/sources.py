"""Open anything that a user can hand over, as one call or as a table."""

import io
import json
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from mctn.errors import InputError
from mctn.readers.call import Call, PendingCall
from mctn.readers.calls import CallTable, read_cell
from mctn.readers.cells import as_text
from mctn.readers.formats import kind_of, open_contents, open_file
from mctn.readers.listed import read_listed
from mctn.readers.records import Records
from mctn.readers.speech import tidy
from mctn.readers.turn import Reading


class ExactNumber(str):
    """A JSON number that a float would change, such as 1e999, kept as it was written."""


class Row(NamedTuple):
    """One row of a table, with a cell for each name in the header."""

    number: int
    cells: Sequence[Any]
    error: InputError | None = None
    record: dict[str, Any] | None = None


@dataclass
class Frame:
    """Rows that are already in memory, such as a DataFrame's."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


Source = os.PathLike[str] | bytes | IO[bytes] | str | Frame | Iterable[Mapping[str, Any]]


class Table:
    """A table whose columns have been given their roles."""

    def __init__(self, records: Records, given: Mapping[str, str]) -> None:
        self._old = old = CallTable(records, given)
        self.format, self.header = records.format, records.columns
        self.positions = {role: at for role, at in asdict(old.columns).items() if at is not None}
        self.columns = {role: self.header[at] for role, at in self.positions.items()}
        self.holds: Literal["texts", "turns", "calls"] = (
            "calls" if old.calls_in_cells else "texts" if old.holds_texts else "turns"
        )
        self.schema: Any = None

    def rows(self) -> Iterator[Row]:
        """Every row from the top, with the empty ones within the data."""
        for number, row, error in self._old.records.rows():
            if isinstance(row, dict):
                yield Row(number, [row.get(key) for key in self.header], error, row)
            else:
                yield Row(number, row, error)

    def text(self, row: Row) -> str | InputError:
        """What there is to score in a row, or why there is nothing."""
        text = as_text(row.cells[self.positions["text"]])
        if text is None:
            return row.error or InputError("invalid_text", "The text is a list or object.")
        return row.error or text

    def call(self, row: Row) -> PendingCall:
        """The call in a row of a table that holds one in each."""
        cell = row.cells[self.positions["text"]]
        text = json.dumps(cell) if as_text(cell) is None else as_text(cell) or ""
        read = partial(_finish, partial(read_cell, text), self.columns)
        return PendingCall(f"line {row.number}", read, len(text))

    def calls(self) -> Iterator[PendingCall]:
        """Each call in the table."""
        for call in self._old.calls():
            yield PendingCall(call.name, partial(_finish, call.read, self.columns), 64 * call.size)

    def constant_columns(self) -> list[str]:
        """The columns that have one value within each call."""
        return []


def _finish(read: Callable[[], Reading], columns: dict[str, str] | None) -> Call:
    reading = read()
    return tidy(Call(reading.format, reading.turns, reading.skipped, reading.final, columns))


@contextmanager
def open_source(
    source: Source,
    *,
    name: str | None = None,
    media_type: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Call | Table]:
    """Open a source as one call, or as a table that streams while the context lasts."""
    given = columns or {}
    with ExitStack() as stack:
        content: Any = source
        if isinstance(source, os.PathLike):
            name = name or os.fspath(source)
            content = stack.enter_context(Path(source).open("rb"))
        elif isinstance(source, bytes | bytearray | memoryview):
            content = io.BytesIO(source)
        kind = kind_of(name, media_type)
        if isinstance(content, str):
            content = open_contents(content, kind, given.values())
        elif isinstance(content, Frame):
            header = list(content.header)
            rows = [
                (n, dict(zip(header, r, strict=True)), None) for n, r in enumerate(content.rows, 1)
            ]
            content = Records("frame", header, rows.__iter__, "Row")
        elif hasattr(content, "read"):
            content = stack.enter_context(open_file(content, kind, given.values()))
        if isinstance(content, Records):
            yield Table(content, given)
        elif isinstance(content, Reading):
            yield _finish(lambda: content, None)
        else:
            yield tidy(read_listed(content))


def calls_in(content: Call | Table) -> Iterator[PendingCall]:
    """The calls in what `open_source` gave."""
    if isinstance(content, Table):
        return content.calls()
    size = sum(len(turn.text) for turn in content.turns)
    return iter([PendingCall(None, partial(_same, content), size)])


def _same(call: Call) -> Call:
    return call


def read_call(
    source: Source,
    *,
    name: str | None = None,
    media_type: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Call:
    """Read a source that holds exactly one call."""
    with open_source(source, name=name, media_type=media_type, columns=columns) as content:
        first, *others = islice(calls_in(content), 2)
    if others:
        raise InputError(
            "many_calls",
            "The table holds more than one call, and calls are never rolled up together. "
            "Send one at a time, or use `mctn predict --file`.",
        )
    return first.read()


def text_size(data: bytes) -> int:
    """Roughly how many characters of text a file holds, without reading it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return (
                sum(part.file_size for part in archive.infolist() if ".xml" in part.filename) // 2
            )
    except zipfile.BadZipFile:
        return len(data)


def is_transcript_json(body: bytes) -> bool:
    """Whether a JSON body has the structure of a transcript file, and so is not a request."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return False
    if isinstance(document, list):
        return bool(document) and isinstance(document[0], dict)
    keys = ("segments", "results", "utterances", "words", "chunks", "transcription", "usage")
    return isinstance(document, dict) and any(
        isinstance(document.get(key), list | dict) for key in (*keys, "messages", "sentences")
    )
