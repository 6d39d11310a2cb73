"""The files that a command names: paths, folders and standard input."""

import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mctn.readers.formats import kind_of

_PAPERWORK = ("readme", "license", "licence", "changelog", "requirements")


@dataclass(slots=True)
class Source:
    name: str
    size: int = 0
    # Changes whenever the contents may have.
    stamp: str = ""
    # A file that was only found in a folder need not be a transcript.
    found: bool = False
    # A copy of what can be read only once, such as a pipe.
    copy: IO[bytes] | None = None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return nullcontext(self.copy) if self.copy else Path(self.name).open("rb")

    @property
    def is_stray(self) -> bool:
        """Whether its name alone shows that a file in a folder is not a transcript."""
        if not self.found:
            return False
        path = Path(self.name)
        hidden = path.name.startswith((".", "~$"))
        special = path.exists() and not path.is_file()
        return hidden or special or path.stem.lower() in _PAPERWORK or not kind_of(self.name)


def find_sources(names: Sequence[str], copies: ExitStack, ignored: Sequence[Path]) -> list[Source]:
    """Every file in order. `copies` closes what was piped in, and `ignored` are our own files."""
    sources = []
    ignored_names = {path.name for path in ignored}
    for name in names:
        path = Path(name)
        if name == "-":
            sources.append(copy_source("stdin", sys.stdin.buffer, copies))
        elif path.is_dir():
            sources += [
                _file_source(str(file), found=True)
                for file in _walk(path, set())
                if not (file.name in ignored_names and file.resolve() in ignored)
            ]
        elif path.exists() and not path.is_file():
            with path.open("rb") as pipe:
                sources.append(copy_source(name, pipe, copies))
        else:
            sources.append(_file_source(name, found=False))
    return sources


def copy_source(name: str, stream: IO[bytes], copies: ExitStack) -> Source:
    copy = copies.enter_context(tempfile.SpooledTemporaryFile(2**20))  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    size = copy.tell()
    copy.seek(0)
    return Source(name, size, hashlib.file_digest(copy, "sha256").hexdigest(), copy=copy)


def _file_source(name: str, found: bool) -> Source:
    try:
        status = Path(name).stat()
    except OSError:  # Reported in its turn, when it is opened.
        return Source(name, found=found)
    stamp = f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Source(name, status.st_size, stamp, found)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Files in the order of their names, and any folder that is not entered."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        hidden = path.name.startswith((".", "__MACOSX"))
        if path.is_dir() and not hidden and path.resolve() not in seen and os.access(path, os.R_OK):
            yield from _walk(path, seen)
        else:
            yield path
