"""The paragraphs and table rows of a Word document.

python-docx builds the whole tree in memory, and leaves out tracked insertions and content
controls, so the text is taken straight from the XML as it streams past.
"""

import zipfile
from collections.abc import Iterable
from itertools import chain, groupby, islice
from typing import IO
from xml.parsers import expat

from mctn.errors import InputError
from mctn.readers.columns import is_header
from mctn.readers.grids.grid import Grid, Row
from mctn.readers.office import ZIP_ERRORS, damaged

MAX_XML_BYTES = 40 * 2**20
MAX_CHARACTERS = 5_000_000

_HEADERS_TRIED = 5
_WIDEST_TABLE = 63
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A copy of a drawing's text for old readers, and text that was moved elsewhere.
_COPIES = frozenset(["Fallback", "moveFrom"])


def read_word(archive: zipfile.ZipFile, body: str) -> list[list[str]]:
    """Each row of a table as its cells, and each other paragraph as a row of one cell."""
    if archive.getinfo(body).file_size > MAX_XML_BYTES:
        raise _too_large()
    try:
        with archive.open(body) as xml:
            rows = _Parser().read(xml)
    except (*ZIP_ERRORS, expat.ExpatError, LookupError):
        raise damaged("The Word document") from None
    if _size(rows) > MAX_CHARACTERS:
        raise _too_large()
    return rows


def table_in(rows: list[list[str]], known: set[str]) -> Grid | None:
    """The rows under a header that names a text column, if they outweigh the paragraphs."""
    headers = (at for at, row in enumerate(rows) if len(row) > 1 and is_header(row, known))
    tables = {at: _rows_under(rows, at) for at in islice(headers, _HEADERS_TRIED)}
    top = max(tables, key=lambda at: _size(tables[at]), default=None)
    if top is None or _size(tables[top]) < _size(row for row in rows if len(row) == 1):
        return None
    data = [Row(number, row) for number, row in enumerate(tables[top], 2)]
    skipped = sum(map(any, rows)) - sum(map(any, tables[top])) - 1
    return Grid("docx", rows[top], data.__iter__, skipped=skipped)


def _rows_under(rows: list[list[str]], top: int) -> list[list[str]]:
    """A later table carries on from the first if it repeats the header or a speaker."""
    header, found = rows[top], []
    seen = set(header)
    for width, group in groupby(rows[top:], key=len):
        table = list(group)
        cells = set(chain.from_iterable(table)) - {""}
        if width == len(header) and not seen.isdisjoint(cells):
            seen |= cells
            found += [row for row in table if row != header]
    return found


def _size(rows: Iterable[list[str]]) -> int:
    return sum(len(cell) for row in rows for cell in row)


class _Parser:
    def __init__(self) -> None:
        self._rows: list[list[str]] = []
        self._cells: list[str] = []
        self._real_cells = 0
        self._text: list[str] = []
        self._open = [""]
        self._copies = 0
        self._tables = 0

    def read(self, xml: IO[bytes]) -> list[list[str]]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        parser.ParseFile(xml)
        return self._rows

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in _MARKS and self._open[-1] == "r" and not self._copies:
            self._text.append(_MARKS[tag])
        if tag == "gridSpan":
            # The text of a merged cell counts as in its last column, so that the rest line up.
            self._cells += [""] * (min(int(attributes.get("w:val", 1)), _WIDEST_TABLE) - 1)
        self._tables += tag == "tbl"
        self._copies += tag in _COPIES
        self._open.append(tag)

    def _end(self, _: str) -> None:
        tag = self._open.pop()
        self._copies -= tag in _COPIES
        self._tables -= tag == "tbl"
        if tag == "p" and self._tables:
            self._text.append("\n")
        elif tag in ("p", "tc"):
            self._cells.append("".join(self._text).strip())
            self._text = []
            self._real_cells += 1
        if tag == "tr" or (tag == "p" and not self._tables):
            is_banner = self._real_cells == 1
            self._rows.append(self._cells[-1:] if is_banner else self._cells)
            self._cells, self._real_cells = [], 0

    def _characters(self, text: str) -> None:
        if self._open[-1] == "t" and not self._copies:
            self._text.append(text)

    def _doctype(self, *_: object) -> None:
        raise expat.ExpatError  # Word never writes one, and its entities could expand without end.


def _too_large() -> InputError:
    return InputError(
        "too_large",
        f"The .docx file expands to more than {MAX_XML_BYTES // 2**20} MiB "
        f"or {MAX_CHARACTERS:,} characters. Split it, or save it as plain text.",
    )
