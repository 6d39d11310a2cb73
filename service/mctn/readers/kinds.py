"""What kind of file something is, and what to do instead if it cannot be read."""

import re
from pathlib import PurePath
from typing import IO

from mctn.errors import InputError
from mctn.readers.decoding import ENCODINGS

_OFFICE = "application/vnd.openxmlformats-officedocument."
_KINDS = {
    "captions": (".vtt", ".srt", ".sbv", "text/vtt", "text/srt", "application/x-subrip"),
    "table": (".csv", ".tsv", "text/csv", "text/tab-separated-values"),
    "jsonl": (".jsonl", ".ndjson", "application/jsonl", "application/x-ndjson"),
    "json": (".json", "application/json"),
    "text": (".txt", ".text", ".md"),
    "docx": (".docx", _OFFICE + "wordprocessingml.document"),
    "excel": (".xlsx", ".xlsm", _OFFICE + "spreadsheetml.sheet"),
    "parquet": (".parquet", "application/vnd.apache.parquet"),
}
_KIND_BY_NAME = {name: kind for kind, names in _KINDS.items() for name in names}

_TRANSCRIBE = "Only text is scored, so transcribe it first, for example with Whisper."
# The first pattern that is found in a file's media type gives the advice.
_ADVICE = {
    "pdf": "The file is a PDF. Export the transcript as text, .docx or .vtt, or paste its text.",
    "^image/": "The file is an image. Only text is scored, so extract its text first.",
    "^audio/": f"The file is audio. {_TRANSCRIBE}",
    "^video/": f"The file is a video. {_TRANSCRIBE}",
    "opendocument.text": "The file is an OpenDocument text (.odt). Save it as .docx or as text.",
    "opendocument.spread": "The file is an OpenDocument sheet (.ods). Save it as .xlsx or CSV.",
    "presentation": "The file is a presentation. Copy the transcript out of it as text.",
    "rtf": "The file is rich text (.rtf). Save it as .docx or as plain text.",
    "html": "The file is a web page. Copy the transcript out of it as text.",
    "xml$": "The file is XML. Export the transcript as text, .docx or .vtt.",
    "ole-storage": "The file is an older Word or Excel file (.doc, .xls), or has a password. "
    "Save it as .docx or .xlsx, with no password.",
    "zip|7z|rar|tar|xz|zstd": "The file is an archive. Unpack it first.",
    "arrow|sqlite": "The file is an Arrow or SQLite database. Export a table as Parquet or CSV.",
    "": "The file is not text, a Word document, an Excel workbook or Parquet.",
}
# The first bytes of the formats that look like text, or that chardet does not know.
_SIGNATURES = {
    "application/pdf": rb"%PDF-",
    "application/x-ole-storage": rb"\xd0\xcf\x11\xe0",
    "application/gzip": rb"\x1f\x8b\x08",
    "audio/mpeg": rb"\xff[\xf1-\xfb\xe2\xe3]|#!AMR",
    "application/rtf": rb"\{\\rtf",
    "text/html": rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html))",
    "text/xml": rb"(?:\xef\xbb\xbf)?\s*<\?xml",
}
_HEAD = 2**13


def kind_of(name: str | None, media_type: str | None = None) -> str | None:
    """The kind that a file's name or media type claims, such as "captions", "table" or "excel"."""
    suffix = PurePath(name or "").suffix.lower()
    media = (media_type or "").partition(";")[0].strip().lower()
    return _KIND_BY_NAME.get(suffix) or _KIND_BY_NAME.get(media)


def container_of(file: IO[bytes]) -> str:
    """Whether a file is "zip", "parquet" or "text". Anything else is refused, with advice."""
    file.seek(0)
    head = file.read(_HEAD)
    if head.startswith(b"PK\x03\x04"):
        return "zip"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, head):
            raise _unreadable(media_type)
    # Of the kinds of text, only UTF-16 has zero bytes.
    if b"\0" in head and not _media_type(head).startswith("text/"):
        raise unreadable(file)
    return "text"


def unreadable(file: IO[bytes]) -> InputError:
    """The refusal of a file of a kind that is not read, with the advice that fits it."""
    file.seek(0)
    return _unreadable(_media_type(file.read(_HEAD)))


def _media_type(head: bytes) -> str:
    import chardet

    return chardet.detect(head, include_encodings=ENCODINGS)["mime_type"] or ""


def _unreadable(media_type: str) -> InputError:
    advice = next(advice for kind, advice in _ADVICE.items() if re.search(kind, media_type))
    is_media = media_type.startswith(("image/", "audio/", "video/", "application/octet"))
    return InputError("not_text" if is_media else "not_a_transcript", advice)
