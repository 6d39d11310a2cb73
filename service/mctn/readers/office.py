"""Word and Excel files are zip archives of XML, which can expand to far more than their size."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from mctn.errors import InputError

WORD_BODY = re.compile(r"word/document\d*\.xml")
WORKBOOK = "xl/workbook.xml"
# What zipfile raises for an archive that is damaged, cut short or locked.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)

_TAG = re.compile(rb"<[^<>]*>")
_SAMPLE_BYTES = 2**16
_SAMPLED_PARTS = 4
# Markup takes time to read too, so it counts as text at this rate.
_MARKUP_PER_CHARACTER = 20


@contextmanager
def open_archive(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """The archive in a file. Its parts are read only up to the size that it declares for them."""
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_ERRORS:
        raise damaged("The archive, Word document or workbook") from None
    with archive:
        yield archive


def damaged(what: str) -> InputError:
    """The error for a binary file that its reader cannot make sense of."""
    return InputError("broken_file", f"{what} is damaged or cut short.")


def archive_text_size(data: bytes) -> int:
    """About how many characters of text an archive's XML holds, from a sample of each part."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if "/media/" not in part.filename]
            parts.sort(key=lambda part: -part.file_size)
            text = sum(_text_share(archive, p) * p.file_size for p in parts[:_SAMPLED_PARTS])
            return int(text + sum(part.file_size for part in parts) / _MARKUP_PER_CHARACTER)
    except ZIP_ERRORS:
        return len(data)


def _text_share(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> float:
    with archive.open(part) as xml:
        sample = xml.read(_SAMPLE_BYTES)
    return len(_TAG.sub(b"", sample)) / max(1, len(sample))
