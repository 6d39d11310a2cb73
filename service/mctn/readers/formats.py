"""Tell what a file is from what is in it. Its name only settles what the contents leave open."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from mctn.errors import InputError
from mctn.readers import office
from mctn.readers.call import Call
from mctn.readers.captions import TIMING, read_captions
from mctn.readers.columns import HEADER_KEYS, header_keys, is_header
from mctn.readers.decoding import open_text
from mctn.readers.grids.delimited import DelimitedText
from mctn.readers.grids.grid import Grid
from mctn.readers.grids.header import column_key
from mctn.readers.json_files import read_json
from mctn.readers.kinds import container_of, unreadable
from mctn.readers.plain import read_plain
from mctn.readers.speech import tidy
from mctn.readers.word import read_word, table_in

# One call, or one table. A workbook has a table in each sheet.
Content = Call | list[Grid]

_HEAD = 2**14
_LONGEST_HEADER = 2**18
_JSON = re.compile(r'\{\s*["}]|\[\s*(?:\{|"(?:[^"\\\n]|\\.)*+"\s*[,\]]|\]\s*$)')


@contextmanager
def open_file(file: IO[bytes], kind: str | None, names: Iterable[str] = ()) -> Iterator[Content]:
    """What is in a seekable file. `names` are columns that the user has named."""
    known = header_keys(names)
    container = container_of(file)
    if container == "zip":
        yield _read_office(file, known)
    elif container == "parquet":
        from mctn.readers.grids.parquet import parquet_grid

        yield [parquet_grid(file)]
    else:
        with open_text(file) as text:
            yield _read_text(text, kind, known)


def read_contents(text: str, kind: str | None = None, names: Iterable[str] = ()) -> Content:
    """What is in a string. The kind "cell" is text that cannot be a CSV table."""
    return _read_text(io.StringIO(text.lstrip("\ufeff"), newline=""), kind, header_keys(names))


def _read_office(file: IO[bytes], known: set[str]) -> Content:
    with office.open_archive(file) as archive:
        parts = archive.namelist()
        if office.WORKBOOK in parts:
            from mctn.readers.grids.workbook import workbook_grids

            return workbook_grids(file, archive, known)
        body = next(filter(office.WORD_BODY.fullmatch, parts), None)
        if body is None:
            raise unreadable(file)
        rows = read_word(archive, body)
    if grid := table_in(rows, known):
        return [grid]
    content = _read_text(io.StringIO("\n".join(map("\t".join, rows)), newline=""), None, known)
    if isinstance(content, Call):
        content.format = "docx"
    return content


def _read_text(text: IO[str], kind: str | None, known: set[str]) -> Content:
    head = text.read(_HEAD).lstrip()
    text.seek(0)
    if head.startswith("WEBVTT"):
        return tidy(read_captions(text.read()))
    if _JSON.match(head) or (head and kind in ("json", "jsonl")):
        return read_json(text, kind)
    if kind in ("table", "excel"):
        return [DelimitedText(text, known).grid()]
    if kind != "cell" and (grid := _unannounced_table(text, known)):
        return [grid]
    text.seek(0)
    cued = kind == "captions" or any(map(TIMING.fullmatch, map(str.strip, head.splitlines())))
    return tidy(read_captions(text.read()) if cued else read_plain(text.read()))


def _unannounced_table(text: IO[str], known: set[str]) -> Grid | None:
    """A table, if the text has a header with a name that we know, and rows to match it."""
    first = text.readline(_LONGEST_HEADER)
    if len(first) == _LONGEST_HEADER:
        return None
    with suppress(InputError):
        table = DelimitedText(text, known)
        names = table.header.names
        if len(names) == 1:
            named = column_key(names[0]) in {"text"} | (known - HEADER_KEYS)
            return table.grid() if named and first.strip('"\r\n') == names[0] else None
        if table.header.evenness > 0.5 and is_header(names, known):
            return table.grid()
    return None
