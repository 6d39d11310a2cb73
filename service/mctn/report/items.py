"""What a file holds for a report: calls or plain rows, each with the user's own columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from mctn.errors import InputError
from mctn.readers import Call, PendingCall, Table, calls_in, kind_of, open_source
from mctn.report.dates import read_days
from mctn.report.files import (
    OTHER_FILE,
    OWN_OUTPUT,
    File,
    is_our_header,
    own_output,
    reason_to_skip,
)
from mctn.report.groups import column_for
from mctn.report.shapes import TableRead

# Recorders put the day in a file's name, as in 2026-03-04_call.vtt or GMT20260304-0930.vtt.
_DAY_IN_NAME = re.compile(r"(?<!\d)(20\d\d)([-_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
# Files of these kinds are as likely to hold settings or lists as a call.
_DATA_KINDS = ("json", "jsonl", "table", "excel", "parquet")


@dataclass(frozen=True)
class Reading:
    """How to read the files."""

    columns: Mapping[str, str] = field(default_factory=dict)
    group_by: str | None = None
    # Otherwise a table of separate texts, such as reviews, is one call.
    plain_rows: bool = True
    # Otherwise the user's columns are not wanted, which spares a pass through a table of calls.
    ranked: bool = True


@dataclass(slots=True)
class Item:
    """A call that is yet to be read, a plain row's text, or why there is neither."""

    source: str
    content: PendingCall | str | InputError
    fields: dict[str, Any] = field(default_factory=dict)
    call: str | None = None
    row: int | None = None
    # The first item of a table says how that was read.
    table: TableRead | None = None
    # It is a whole file that was only found in a folder, so it may be no transcript at all.
    found: bool = False

    @property
    def place(self) -> str:
        """Where to find it."""
        return f"{self.source}, {self.call}" if self.call else self.source

    @property
    def size(self) -> int:
        """Roughly how many characters there are to score."""
        if isinstance(self.content, PendingCall):
            return self.content.size
        return len(self.content) if isinstance(self.content, str) else 0

    def is_stray(self, result: object) -> bool:
        """Whether its result is an error to pass over. A .vtt or .docx should be a call."""
        if not (self.found and isinstance(result, InputError)):
            return False
        if result.code in ("not_a_transcript", "no_text_column"):
            return kind_of(self.source) in _DATA_KINDS
        return result.code in (OWN_OUTPUT, OTHER_FILE)


def items_in(file: File, reading: Reading) -> Iterator[Item]:
    """A file's calls or rows. A file that cannot be read ends with an item that says why."""
    found = file.folder is not None
    try:
        if reason := reason_to_skip(file):
            raise reason
        with open_source(
            file.source, name=file.name, media_type=file.media_type, columns=reading.columns
        ) as content:
            table, of_file = None, _fields_of(file)
            if isinstance(content, Table):
                table = TableRead(file.name, content.columns, content.header)
                of_file = {k: v for k, v in of_file.items() if not column_for(k, content.keys)}
            for item in _items_of(content, file, reading):
                item.table, table = table, None
                if item.call is None and item.row is None:
                    item.found = found
                    item.fields |= of_file
                elif found and "folder" in of_file:
                    # The day in the name of a whole table is only that of its export.
                    item.fields["folder"] = of_file["folder"]
                yield item
    except InputError as error:
        yield Item(file.name, error, found=found)
    except OSError as error:
        yield unreadable(file, error)


def unreadable(file: File, error: OSError) -> Item:
    """The item for a file that the system would not give."""
    return Item(file.name, InputError("unreadable_file", f"{error.strerror}."))


def _fields_of(file: File) -> dict[str, str]:
    """What a file's place and name tell, since a transcript has no columns."""
    path = PurePath(file.name)
    folder = file.folder or path.parent.name
    fields = {"folder": folder} if folder else {}
    if day := _DAY_IN_NAME.search(f"{path.name} {folder}"):
        fields["date"] = f"{day[1]}-{day[3]}-{day[4]}"
    return fields


def _items_of(content: Call | Table, file: File, reading: Reading) -> Iterator[Item]:
    if isinstance(content, Call):
        return (Item(file.name, call) for call in calls_in(content))
    if file.folder is not None and is_our_header(content.header):
        raise own_output()
    if not reading.ranked:
        return (Item(file.name, call, call=call.name) for call in content.calls())
    if content.holds == "texts" and reading.plain_rows:
        return _rows(content, file.name)
    constant = content.constant_columns()
    asked = reading.group_by and column_for(reading.group_by, content.keys)
    if asked and asked not in constant:
        if _describes_turns(content, asked, file):
            return _rows(content, file.name)
        # A few calls that changed hands should not rule out grouping by agent.
        constant.append(asked)
    return _calls(content, file.name, constant)


def _describes_turns(table: Table, varying: str, file: File) -> bool:
    """Whether grouping by a column that varies within a call can only mean the table's rows."""
    if varying in (table.columns.get("call"), table.columns.get("start")):
        return False
    only_call = "call" not in table.columns and file.folder is None
    return only_call or varying in table.columns.values()


def _rows(table: Table, source: str) -> Iterator[Item]:
    for row in table.rows():
        fields = dict(zip(table.keys, row.cells, strict=True) if row.record is None else row.record)
        fields.pop(table.keys[table.positions["text"]], None)
        yield Item(source, table.text(row), fields, row=row.number)


def _calls(table: Table, source: str, columns: Iterable[str]) -> Iterator[Item]:
    start, call_id = table.columns.get("start", ""), table.columns.get("call")
    # Every row of a report has the call's id as "call" already.
    wanted = {*columns, None if call_id == "call" else call_id}
    kept = [name for name in table.keys if name in wanted]
    for call in table.calls():
        fields = {name: call.fields[name] for name in kept}
        # Its first turn's date is the call's. It stays as written, since only the whole column
        # can tell whether 03/04 is in March.
        if read_days([str(call.fields.get(start))], bare_numbers=True):
            fields[start] = call.fields[start]
        yield Item(source, call, fields, call.name)
