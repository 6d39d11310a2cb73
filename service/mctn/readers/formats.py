"""Tell what a file is from what is in it. Its name only settles what the contents leave open."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, groupby, islice
from typing import IO, Any

from mctn.errors import InputError
from mctn.readers import office
from mctn.readers.call import Call, Turn
from mctn.readers.captions import TIMING, read_captions
from mctn.readers.columns import (
    SPEAKER_COLUMNS,
    TEXT_COLUMNS,
    TURN_LISTS,
    WHOLE_CALL_COLUMNS,
    find_column,
    header_keys,
)
from mctn.readers.decoding import open_text
from mctn.readers.grids.delimited import DelimitedText
from mctn.readers.grids.grid import Grid, Row
from mctn.readers.grids.header import column_key
from mctn.readers.grids.json_rows import UNREADABLE, array_grid, json_lines_grid, parse_json
from mctn.readers.kinds import container_of, unreadable
from mctn.readers.plain import read_plain
from mctn.readers.speech import tidy
from mctn.readers.vendors import read_vendor
from mctn.readers.word import read_word

# One call, or one table. A workbook has a table in each sheet.
Content = Call | list[Grid]

_HEAD = 2**14
_LONGEST_HEADER = 2**18
_OPINION_KEYS = ("text", "review", "comment", "feedback")
_ERROR_KEY = re.compile(r"errors?|error_?(?:code|message)", re.IGNORECASE)
_FAILURE = re.compile(r"error|fail\w*|[45]\d\d", re.IGNORECASE)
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


def turn_list(document: dict[str, Any]) -> list[Any] | None:
    """The list in which a JSON object keeps its turns, if it has one."""
    lists = {key: items for key, items in document.items() if isinstance(items, list)}
    if (at := find_column(list(lists), TURN_LISTS)) is not None:
        return list(lists.values())[at]
    spoken = [items for key, items in lists.items() if key != "words" and _lists_turns(items)]
    return spoken[0] if len(spoken) == 1 else None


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
    if grid := _word_table(rows, known):
        return [grid]
    content = _read_text(io.StringIO("\n".join(map("\t".join, rows)), newline=""), None, known)
    if isinstance(content, Call):
        content.format = "docx"
    return content


def _word_table(rows: list[list[str]], known: set[str]) -> Grid | None:
    """The rows under a header that names a text column, if they are most of the document."""
    header = next((row for row in rows if len(row) > 1 and _is_header(row, known)), None)
    if header is None:
        return None
    data: list[Row] = []
    seen = set(header)
    for width, group in groupby(rows[rows.index(header) :], key=len):
        table = list(group)
        cells = set(chain.from_iterable(table)) - {""}
        # A later table carries on from the first if it repeats the header or a speaker.
        if width == len(header) and not seen.isdisjoint(cells):
            seen |= cells
            body = (row for row in table if row != header)
            data += [Row(number, row) for number, row in enumerate(body, len(data) + 2)]
    paragraphs = sum(len(row[0]) for row in rows if len(row) == 1)
    if sum(len(cell) for row in data for cell in row.cells) < paragraphs:
        return None
    skipped = sum(map(any, rows)) - sum(any(row.cells) for row in data) - 1
    return Grid("docx", header, data.__iter__, skipped=skipped)


def _read_text(text: IO[str], kind: str | None, known: set[str]) -> Content:
    head = text.read(_HEAD).lstrip()
    text.seek(0)
    if head.startswith("WEBVTT"):
        return tidy(read_captions(text.read()))
    if _JSON.match(head) or (head and kind in ("json", "jsonl")):
        return _read_json(text, kind)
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
            named = column_key(names[0]) in {"text"} | (known - header_keys([]))
            return table.grid() if named and first.strip('"\r\n') == names[0] else None
        if table.header.evenness > 0.5 and _is_header(names, known):
            return table.grid()
    return None


def _is_header(cells: list[str], known: set[str]) -> bool:
    """Whether a line that nothing announces as a header is one, and not speech."""
    keys = known.intersection(map(column_key, cells))
    spoken = any(len(cell.split()) > 4 or cell.endswith("!") for cell in cells)
    sentence = len(keys) == 1 and cells[-1].endswith(".")
    return bool(keys - header_keys([])) or (bool(keys) and not spoken and not sentence)


def _read_json(text: IO[str], kind: str | None) -> Content:
    lines = list(islice((line for line in iter(text.readline, "") if not line.isspace()), 2))
    first = lines[0].strip()
    object_a_line = len(lines) > 1 and (first[0], first[-1]) == ("{", "}")
    if object_a_line or (kind == "jsonl" and first[0] != "[" and first != "{"):
        grid = json_lines_grid(text)
        if grid.header == [UNREADABLE]:
            parse_json(first)  # Not one line is JSON, and this says why.
        return [grid]
    text.seek(0)
    document = parse_json(text.read())
    if isinstance(document, dict) and (content := _read_object(document)):
        return content
    if isinstance(document, list) and not (len(document) == 1 and _reports_error(document[0])):
        return [array_grid(document)]
    raise InputError(
        "not_a_transcript",
        "The JSON is neither a list of turns nor the result of a recogniser that is known. "
        "If it came from a service, check that it is not an error message.",
    )


def _read_object(document: dict[str, Any]) -> Content | None:
    if call := read_vendor(document):
        return tidy(call)
    items = turn_list(document)
    if _reports_error(document) and not (items and isinstance(items[0], dict)):
        return None
    if items is not None:
        return [array_grid(items)]
    if isinstance(document.get("words"), list) and document["words"]:
        return None  # They are timed in a unit that only their maker's shape could tell.
    is_turn = find_column(list(document), SPEAKER_COLUMNS) is not None
    if isinstance(document.get("text"), str) and not is_turn:
        # Whisper's plainest answer, and that of its imitators, whatever other keys they add.
        return tidy(Call("whisper", [Turn(document["text"])]))
    # A service's notice has a "message" too, so without a speaker that is not enough.
    names = TEXT_COLUMNS if is_turn else (*WHOLE_CALL_COLUMNS, *_OPINION_KEYS)
    return None if find_column(list(document), names) is None else [array_grid([document])]


def _reports_error(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    failed = _FAILURE.fullmatch(str(document.get("status")))
    return bool(failed) or any(document[key] for key in document if _ERROR_KEY.fullmatch(key))


def _lists_turns(items: list[Any]) -> bool:
    keys = list(items[0]) if items and isinstance(items[0], dict) else []
    is_turn = find_column(keys, SPEAKER_COLUMNS) is not None
    return find_column(keys, TEXT_COLUMNS if is_turn else _OPINION_KEYS) is not None
