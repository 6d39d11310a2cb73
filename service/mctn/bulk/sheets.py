"""Write a whole table as CSV, an Excel workbook or Parquet, a few rows at a time."""

import math
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from mctn.bulk.cells import SEPARATORS, csv_cells, csv_text, text_of
from mctn.errors import InputError
from mctn.report.files import SIGNATURE

# These cannot be added to, so they are written once everything has been scored.
WHOLE_FILE_STYLES = ("xlsx", "parquet")

_ROWS_AT_ONCE = 16_384
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits of a number, and a long id would lose the rest.
_EXCEL_DIGITS = 15
# Wide enough for a date and time, which Excel would otherwise show as ####.
_EXCEL_WIDTH = 18
_EXCEL_DATES = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


@dataclass
class Sheet:
    """A table whose `rows` start from the top each time they are called for."""

    header: Sequence[str]
    rows: Callable[[], Iterable[Sequence[Any]]]
    # Our columns of numbers, which have that type in Parquet even if they are empty.
    numbers: Collection[str] = ()
    # The Arrow schema of the first columns, if they came from Parquet.
    schema: Any = None


def write_sheet(sheet: Sheet, style: str, file: IO[bytes]) -> None:
    """Write a table as "csv", "tsv", "xlsx" or "parquet"."""
    if style in SEPARATORS:
        for rows in _chunks(chain([sheet.header], sheet.rows())):
            file.write(csv_text(map(csv_cells, rows), style).encode())
    elif style == "xlsx":
        _write_workbook(sheet, file)
    else:
        _write_parquet(sheet, file)


def _chunks(rows: Iterable[Sequence[Any]]) -> Iterator[list[Sequence[Any]]]:
    remaining = iter(rows)
    while chunk := list(islice(remaining, _ROWS_AT_ONCE)):
        yield chunk


def check_fits_excel(rows: Iterable[Sequence[Any]]) -> None:
    """Refuse the rows under a header before they are scored, if they plainly will not fit."""
    for number, row in enumerate(rows, 2):
        longest = max((len(cell) for cell in row if isinstance(cell, str)), default=0)
        if number > _EXCEL_ROWS or longest > _EXCEL_CHARACTERS:
            raise _too_large_for_excel(number)


def _write_workbook(sheet: Sheet, file: IO[bytes]) -> None:
    import xlsxwriter

    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(file, options) as book:
                _fill_workbook(book, sheet)
        except xlsxwriter.exceptions.FileCreateError as error:  # Such as for a full disk.
            raise OSError(str(error)) from None
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = SIGNATURE.encode()


def _fill_workbook(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet()
    formats = {kind: book.add_format({"num_format": form}) for kind, form in _EXCEL_DATES.items()}
    page.freeze_panes(1, 0)
    page.set_column(0, len(sheet.header) - 1, _EXCEL_WIDTH)
    for number, row in enumerate(chain([sheet.header], sheet.rows())):
        for column, value in enumerate(row):
            if _write_cell(page, (number, column), _for_excel(value), formats):
                raise _too_large_for_excel(number + 1)


def _write_cell(page: Any, place: tuple[int, int], value: Any, formats: dict[Any, Any]) -> bool:
    """Whether the cell did not fit. Text is written as text, so it never becomes a formula."""
    if value is None or value == "":
        return False
    if isinstance(value, str):
        return bool(page.write_string(*place, value))
    kind = next((kind for kind in formats if isinstance(value, kind)), None)
    return bool(page.write(*place, value, formats.get(kind)))


def _for_excel(value: Any) -> Any:
    """The value itself if Excel can hold it exactly, or else its text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else text_of(value)
    if isinstance(value, int | Decimal):
        return value if len(Decimal(value).as_tuple().digits) <= _EXCEL_DIGITS else str(value)
    # Excel knows no time zones, and no day before 1900.
    if isinstance(value, tuple(_EXCEL_DATES)) and not getattr(value, "tzinfo", None):
        return value if getattr(value, "year", 1900) >= 1900 else str(value)
    return _encodable(value)


def _too_large_for_excel(row: int) -> InputError:
    return InputError(
        "bad_output",
        f"Row {row:,} does not fit in Excel, which holds {_EXCEL_ROWS:,} rows, "
        f"{_EXCEL_COLUMNS:,} columns and {_EXCEL_CHARACTERS:,} characters in a cell. "
        "Write .csv or .parquet instead.",
    )


def _write_parquet(sheet: Sheet, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = _arrow_schema(sheet)
    with pq.ParquetWriter(file, schema) as writer:
        for rows in _chunks(sheet.rows()):
            arrays = [
                pa.array(map(_encodable, cells) if field.type == pa.string() else cells, field.type)
                for field, cells in zip(schema, zip(*rows, strict=True), strict=True)
            ]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
        writer.add_key_value_metadata({"comment": SIGNATURE})


def _arrow_schema(sheet: Sheet) -> Any:
    """The input's own types if it has them, or else the type that a column's cells share."""
    import pyarrow as pa

    known = list(sheet.schema or ())
    names = sheet.header[len(known) :]
    kinds: list[set[type]] = [{float} if name in sheet.numbers else set() for name in names]
    for row in sheet.rows():
        for seen, value in zip(kinds, row[len(known) :], strict=True):
            if value is not None:
                seen.add(_kind_of(value))
    types: dict[frozenset[type], Any] = {
        frozenset([bool]): pa.bool_(),
        frozenset([int]): pa.int64(),
        frozenset([_LongInteger]): pa.int64(),
        frozenset([int, _LongInteger]): pa.int64(),
        frozenset([float]): pa.float64(),
        frozenset([int, float]): pa.float64(),
        frozenset([date]): pa.date32(),
        frozenset([datetime]): pa.timestamp("us"),
        frozenset([_Instant]): pa.timestamp("us", "UTC"),
        frozenset([time]): pa.time64("us"),
        frozenset([timedelta]): pa.duration("us"),
    }
    found = [types.get(frozenset(seen), pa.string()) for seen in kinds]
    fields = [*known, *zip(map(_encodable, names), found, strict=True)]
    return pa.schema(fields, sheet.schema.metadata if sheet.schema else None)


class _LongInteger:
    """Stands for the integers that a column of floats would round."""


class _Instant:
    """Stands for the dates and times that have a zone."""


def _kind_of(value: Any) -> type:
    """A value's type, or text if a column of that type could change it."""
    if isinstance(value, int) and abs(value) > 2**53:
        return _LongInteger if abs(value) < 2**63 else str
    if getattr(value, "tzinfo", None):
        return _Instant if isinstance(value, datetime) else str
    return type(value)


def _encodable(value: Any) -> str | None:
    """Text that these formats can hold, which half an emoji is not."""
    return None if value is None else text_of(value).encode(errors="backslashreplace").decode()
