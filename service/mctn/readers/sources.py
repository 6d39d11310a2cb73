"""Open anything that a user can hand over, as one call or as a table."""

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from mctn.readers.call import Call, PendingCall
from mctn.readers.columns import ColumnError, ask_for_column
from mctn.readers.formats import Content, open_file, read_contents
from mctn.readers.grids.grid import Frame, Grid
from mctn.readers.json_files import turn_list
from mctn.readers.kinds import kind_of
from mctn.readers.listed import read_listed
from mctn.readers.office import archive_text_size
from mctn.readers.tables import Table, only_call
from mctn.readers.vendors import is_vendor_result

# A string is a file's contents, never its path.
Source = os.PathLike[str] | bytes | IO[bytes] | str | Frame | Iterable[Mapping[str, Any]]


@contextmanager
def open_source(
    source: Source,
    *,
    name: str | None = None,
    media_type: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Call | Table]:
    """Open a source as one call, or as a table that streams while the context lasts.

    `name` and `media_type` settle what the contents leave open. `columns` names the column for
    any of ROLES.
    """
    given = columns or {}
    with ExitStack() as stack:
        if isinstance(source, os.PathLike):
            name = name or os.fspath(source)
            source = stack.enter_context(Path(source).open("rb"))
        content = _open(source, kind_of(name, media_type), given, stack)
        yield content if isinstance(content, Call) else _choose_sheet(content, given)


def calls_in(content: Call | Table) -> Iterator[PendingCall]:
    """The calls in what `open_source` gave."""
    if isinstance(content, Table):
        return content.calls()
    size = sum(len(turn.text) + 1 for turn in content.turns)
    return iter([PendingCall(None, partial(copy, content), size)])


def read_call(
    source: Source,
    *,
    name: str | None = None,
    media_type: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Call:
    """Read a source that holds exactly one call. The arguments are those of `open_source`."""
    with open_source(source, name=name, media_type=media_type, columns=columns) as content:
        return content if isinstance(content, Call) else only_call(content.calls())


def text_size(data: bytes) -> int:
    """About how many characters of text a file holds, found without reading it as a call."""
    if data.startswith(b"PK\x03\x04"):
        return archive_text_size(data)
    if data.startswith(b"PAR1"):
        from mctn.readers.grids.parquet import parquet_text_size

        return parquet_text_size(data)
    return len(data)


def is_transcript_json(body: bytes) -> bool:
    """Whether a JSON body has the structure of a transcript file, and so is not a request."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return False
    if isinstance(document, dict):
        if is_vendor_result(document):
            return True
        # These are a request's own fields.
        document = None if document.keys() & {"transcript", "texts"} else turn_list(document)
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def _open(source: Source, kind: str | None, given: Mapping[str, str], stack: ExitStack) -> Content:
    # A column in a workbook may be named with its sheet, as in "March!comment".
    names = [part for name in given.values() for part in (name, name.rpartition("!")[2])]
    if isinstance(source, str):
        return read_contents(source, kind, names)
    if isinstance(source, Frame):
        return [source.grid()]
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if hasattr(source, "read"):
        return stack.enter_context(open_file(cast(IO[bytes], source), kind, names))
    return read_listed(cast(Iterable[Any], source), given)


def _choose_sheet(grids: list[Grid], given: Mapping[str, str]) -> Table:
    """The one table that has a text column. If several sheets have one, the user must choose."""
    text = given.get("text", "")
    for grid in grids:
        if grid.sheet and text.startswith(f"{grid.sheet}!"):
            return Table(grid, {**given, "text": text.removeprefix(f"{grid.sheet}!")})
    tables, errors = {}, []
    for grid in grids:
        try:
            tables[grid.sheet] = Table(grid, given)
        except ColumnError as error:
            errors.append(error)
    if not tables:
        raise max(errors, key=lambda error: error.code == "ambiguous_columns")
    if len(tables) > 1:
        names = [f"{sheet}!{table.columns['text']}" for sheet, table in tables.items()]
        raise ask_for_column("ambiguous_columns", "More than one sheet has text", names, "text")
    return tables.popitem()[1]
