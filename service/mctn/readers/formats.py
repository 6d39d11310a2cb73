"""Tell what a file is from what is in it. Its name only settles what the contents leave open."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import PurePath
from typing import IO, Any

from mctn.errors import InputError
from mctn.readers.captions import TIMING, read_captions
from mctn.readers.columns import TURN_LISTS
from mctn.readers.decoding import open_text
from mctn.readers.plain import read_plain
from mctn.readers.records import (
    UNREADABLE,
    Records,
    array_records,
    json_lines_records,
    parse_json,
    table_records,
)
from mctn.readers.tables import TEXT_COLUMNS, Table, find_column
from mctn.readers.turn import Reading

KINDS = {
    **dict.fromkeys([".vtt", ".srt", ".sbv"], "captions"),
    **dict.fromkeys(["text/vtt", "text/srt", "application/x-subrip"], "captions"),
    **dict.fromkeys([".csv", ".tsv", "text/csv", "text/tab-separated-values"], "table"),
    **dict.fromkeys([".jsonl", ".ndjson", "application/jsonl", "application/x-ndjson"], "jsonl"),
    **dict.fromkeys([".json", "application/json"], "json"),
    **dict.fromkeys([".txt", ".text", ".md"], "text"),
    ".docx": "docx",
}

_HEAD = 2**14
_LONGEST_HEADER = 2**18
_JSON = re.compile(r'\{\s*["}]|\[\s*(?:[{"]|\]\s*$)')
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OTHER_DOCUMENT = re.compile(r"%PDF-|\{\\rtf|<\?xml|<!doctype html|<html", re.IGNORECASE)
_HEADER_NAMES = ("speaker", "speaker_name", "call_id", "start", "start_time")


def kind_of(filename: str | None, media_type: str | None = None) -> str | None:
    media = (media_type or "").partition(";")[0].strip().lower()
    return KINDS.get(PurePath(filename or "").suffix.lower()) or KINDS.get(media)


@contextmanager
def open_file(
    file: IO[bytes], kind: str | None, names: Iterable[str] = ()
) -> Iterator[Reading | Records]:
    """One call's turns, or a table to stream. `names` are columns that the user has named."""
    file.seek(0)
    if file.read(4) == b"PK\x03\x04" or kind == "docx":
        from mctn.readers.docx import docx_text

        content = open_contents(docx_text(file), names=names)
        if isinstance(content, Reading):
            content.format = "docx"
        yield content
    else:
        with open_text(file) as text:
            yield _read(text, kind, tuple(names), tables=True)


def open_contents(
    text: str, kind: str | None = None, names: Iterable[str] = (), tables: bool = True
) -> Reading | Records:
    return _read(io.StringIO(text.lstrip("\ufeff"), newline=""), kind, tuple(names), tables)


def _read(
    text: IO[str], kind: str | None, names: tuple[str, ...], tables: bool
) -> Reading | Records:
    head = text.read(_HEAD).lstrip()
    text.seek(0)
    if _OTHER_DOCUMENT.match(head) or len(_BINARY.findall(head)) > 4 + len(head) // 20:
        raise InputError(
            "not_a_transcript", "The file is not a transcript. Export it as text, .docx or .vtt."
        )
    if head.startswith("WEBVTT"):
        return read_captions(text.read())
    if _JSON.match(head) or (head and kind in ("json", "jsonl")):
        return _read_json(text, kind)
    if kind == "table":
        return table_records(Table(text, (*names, *_HEADER_NAMES)))
    if tables and (table := _unannounced_table(text, names)):
        return table_records(table)
    text.seek(0)
    cued = any(map(TIMING.fullmatch, map(str.strip, head.splitlines())))
    return (read_captions if cued or kind == "captions" else read_plain)(text.read())


def _unannounced_table(text: IO[str], names: tuple[str, ...]) -> Table | None:
    """A table, if the text has a header with a name that we know and rows to match it."""
    if len(text.readline(_LONGEST_HEADER)) == _LONGEST_HEADER:
        return None
    with suppress(InputError):
        table = Table(text, (*names, *_HEADER_NAMES))
        columns = table.columns
        if len(columns) == 1:
            text.seek(0)
            on_top = text.readline().strip('"\r\n') == columns[0]
            return table if on_top and find_column(columns, ("text", *names)) == 0 else None
        spoken = any(len(name.split()) > 4 or name.endswith((".", "!")) for name in columns)
        known = find_column(columns, (*TEXT_COLUMNS, *names, *_HEADER_NAMES)) is not None
        if known and (names or not spoken) and table.is_even:
            return table
    return None


def _read_json(text: IO[str], kind: str | None) -> Reading | Records:
    lines = list(islice((line for line in iter(text.readline, "") if not line.isspace()), 2))
    first = lines[0].strip()
    object_a_line = len(lines) > 1 and (first[0], first[-1]) == ("{", "}")
    if object_a_line or (kind == "jsonl" and first[0] != "[" and first != "{"):
        records = json_lines_records(text)
        if records.columns == [UNREADABLE]:
            parse_json(first)  # Not one line is JSON, and this says why.
        return records
    text.seek(0)
    return _read_document(parse_json(text.read()))


def _lists_turns(items: Any) -> bool:
    first = items[0] if isinstance(items, list) and items else None
    return isinstance(first, dict) and find_column(list(first), ["text"]) is not None


def _read_document(document: Any) -> Reading | Records:
    if isinstance(document, list):
        return array_records(document)
    if isinstance(document, dict):
        from mctn.readers.vendors import read_vendor

        if reading := read_vendor(document):
            return reading
        keys = list(document)
        for name in TURN_LISTS:
            at = find_column(keys, [name])
            if at is not None and isinstance(items := document[keys[at]], list):
                return array_records(items)
        if find_column(keys, TEXT_COLUMNS) is not None:
            return array_records([document])
        lists = [items for items in document.values() if _lists_turns(items)]
        if len(lists) == 1:
            return array_records(lists[0])
    raise InputError(
        "not_a_transcript",
        "The JSON is not a list of turns, "
        "and not from Whisper, Amazon Transcribe, AssemblyAI or Deepgram.",
    )
