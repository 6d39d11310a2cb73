"""The sheets of an Excel workbook, streamed by openpyxl with their cells' types kept."""

import warnings
import zipfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import openpyxl

from mctn.errors import InputError
from mctn.readers.grids.grid import Grid, Row, cell_text, fitted
from mctn.readers.grids.header import SAMPLE_ROWS, find_header
from mctn.readers.office import damaged

MAX_BYTES = 2**30
# Real workbooks expand five to thirty times. A small one may do as it likes.
MAX_EXPANSION = 100
_SMALL = 20 * 2**20
_LAST_ROW = 2**20

# They are about styles and extensions that do not matter here, and some quote a cell.
warnings.filterwarnings("ignore", module="openpyxl")


def workbook_grids(file: IO[bytes], archive: zipfile.ZipFile, known: Container[str]) -> list[Grid]:
    """A grid for each visible sheet that is not empty."""
    parts = archive.infolist()
    limit = min(MAX_BYTES, max(_SMALL, MAX_EXPANSION * sum(p.compress_size for p in parts)))
    if sum(part.file_size for part in parts) > limit:
        raise _too_large()
    with _reading():
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    grids = [grid for sheet in sheets if (grid := _grid(sheet, known, limit))]
    if not grids:
        raise InputError("empty_input", "The workbook is empty.")
    return grids


def _grid(sheet: Any, known: Container[str], limit: int) -> Grid | None:
    # The size that a sheet declares is often wrong, and openpyxl would stop reading there.
    sheet.reset_dimensions()
    sample = list(islice(_rows(sheet, 1, limit), SAMPLE_ROWS))
    width = max((len(row.cells) for row in sample), default=0)
    as_text = [Row(row.number, list(map(cell_text, row.cells))) for row in sample]
    header = find_header(list(fitted(as_text, width, "")), known)
    if header is None:
        return None

    def rows() -> Iterator[Row]:
        below = _rows(sheet, header.last + 1, limit)
        return fitted((_checked(row, width) for row in below), width, None)

    return Grid("xlsx", header.names, rows, skipped=header.skipped, sheet=sheet.title)


def _rows(sheet: Any, first: int, limit: int) -> Iterator[Row]:
    """Each row up to its last cell that is not empty."""
    size = 0
    with _reading():
        rows = sheet.iter_rows(min_row=first, values_only=True)
        for number, values in enumerate(islice(rows, _LAST_ROW), first):
            # A workbook stores a repeated text once, and an empty cell not at all.
            size += len(values) + sum(len(value) for value in values if isinstance(value, str))
            if size > limit:
                raise _too_large()
            cells = list(values)
            while cells and cells[-1] is None:
                cells.pop()
            yield Row(number, cells)


def _too_large() -> InputError:
    return InputError(
        "too_large",
        f"The workbook expands to more than {MAX_BYTES // 2**30} GiB, "
        f"or to more than {MAX_EXPANSION} times its size. Save it as CSV.",
    )


def _checked(row: Row, width: int) -> Row:
    if len(row.cells) <= width:
        return row
    error = InputError("broken_file", f"Row {row.number} has more cells than the header.")
    surplus = " ".join(filter(None, map(cell_text, row.cells[width - 1 :])))
    return Row(row.number, [*row.cells[: width - 1], surplus], error)


@contextmanager
def _reading() -> Iterator[None]:
    """openpyxl has no error of its own for a damaged file, and its messages quote the cells."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise damaged("The workbook") from None
