"""A user's file as text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import chardet

from mctn.errors import InputError

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


@contextmanager
def open_text(file: IO[bytes]) -> Iterator[io.TextIOWrapper]:
    """The text of a seekable file, with its line ends as they are. The file stays open."""
    file.seek(0)
    # Only what is not ASCII says anything about the encoding, and it may come late.
    blocks = iter(partial(file.read, 2**16), b"")
    sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    found = chardet.detect(sample + file.readline(2**10), include_encodings=_ENCODINGS)
    file.seek(0)
    text = io.TextIOWrapper(file, found["encoding"] or "utf-8", newline="")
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
