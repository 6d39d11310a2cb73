"""A user's file as text."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from mctn.errors import InputError

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 2**16


@contextmanager
def open_text(file: IO[bytes]) -> Iterator[IO[str]]:
    """The text of a seekable file, with its line ends as they are. The file stays open."""
    import chardet

    found = chardet.detect(_sample(file), include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError("not_text", "The file is not text in UTF-8, UTF-16 or Windows-1252.")
    file.seek(0)
    text = io.TextIOWrapper(file, found["encoding"], newline="")
    try:
        yield text
    except UnicodeDecodeError as error:
        line = _line_at(file, file.tell() - len(error.object) + error.start)
        message = f"Line {line} is not readable text. Save the file as UTF-8."
        raise InputError("not_text", message) from None
    finally:
        text.detach()


def _sample(file: IO[bytes]) -> bytes:
    """The text up to the end of the first line that is not ASCII, which may come late.

    That line shows the encoding. A damaged byte below it is then reported, and garbles nothing.
    """
    file.seek(0)
    blocks = iter(partial(file.read, _BLOCK), b"")
    block = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    block += file.readline(_BLOCK)
    accent = re.search(rb"[\x80-\xff][^\n]*\n?", block)
    return block[: accent.end()] if accent else block


def _line_at(file: IO[bytes], position: int) -> int:
    file.seek(0)
    sizes = (min(_BLOCK, position - at) for at in range(0, position, _BLOCK))
    return 1 + sum(file.read(size).count(b"\n") for size in sizes)
