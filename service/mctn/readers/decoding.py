"""A user's file as text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import chardet

from mctn.errors import InputError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# An accented letter, a curly quote or an emoji in UTF-8. In Windows-1252 they are "Ã©" and "ðŸ".
_UTF8_ONLY = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\xbf]{2}|\xf0\x9f")


@contextmanager
def open_text(file: IO[bytes]) -> Iterator[io.TextIOWrapper]:
    """The text of a seekable file, with its line ends as they are. The file stays open."""
    # Only what is not ASCII says anything about the encoding, and it may come late.
    sample = next((block for block in _blocks(file) if not block.isascii() or b"\0" in block), b"")
    sample += file.readline(2**10)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    # One bad byte makes chardet rule out UTF-8. Report that byte, rather than garble the rest.
    if encoding == "cp1252" and any(map(_UTF8_ONLY.search, _blocks(file))):
        encoding = "utf-8"
    file.seek(0)
    text = io.TextIOWrapper(file, encoding or "utf-8", newline="")
    try:
        yield text
    except UnicodeError as error:
        start = file.tell() - len(getattr(error, "object", b"")) + getattr(error, "start", 0)
        file.seek(0)
        line = 1 + sum(
            file.read(min(2**16, start - at)).count(b"\n") for at in range(0, start, 2**16)
        )
        raise InputError(
            "not_text", f"Line {line} is not readable text. Save the file as UTF-8."
        ) from None
    finally:
        text.detach()


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, 2**16), b"")
