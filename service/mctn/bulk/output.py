"""Where parts go: a file that appears whole or not at all, or else standard output."""

import io
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

from mctn.bulk import terminal
from mctn.bulk.tally import Tally
from mctn.errors import MctnError

# Reads all the parts from its first file, and writes the output to its second.
Convert = Callable[[IO[bytes], IO[bytes]], None]

# The workers of a killed run let go of the lock a moment after it.
_LOCK_SECONDS = 2


def work_files(path: Path) -> tuple[Path, Path, Path]:
    """The parts so far, a journal with a line for each, and what they are being converted to."""
    parts, journal, converted = (
        path.with_name(f".{path.name}.{ending}") for ending in ("partial", "journal", "converted")
    )
    return parts, journal, converted


class OutputFile:
    """A killed run can go on with it, given the same `fingerprint` of inputs, options and model."""

    def __init__(self, path: Path, fingerprint: str, head: str, convert: Convert | None) -> None:
        self._path, self._convert = path, convert
        self._parts_path, self._journal_path, self._converted_path = work_files(path)
        # The tally of each batch that an earlier run finished.
        self.resumed: list[Tally] = []
        self._journal = self._journal_path.open("a+b")
        _lock(self._journal, path)
        self._parts = self._open(self._parts_path, "a+b")
        self._recover(fingerprint.encode() + b"\n")
        self._has_work = bool(self.resumed)
        if not self.resumed:
            self._write(head)

    def append(self, part: str, tally: Tally) -> None:
        """Add a batch's part, in such a way that a kill cannot leave half of it."""
        self._write(part)
        entry = [os.fstat(self._parts.fileno()).st_size, asdict(tally)]
        self._journal.write(json.dumps(entry).encode() + b"\n")
        self._journal.flush()
        self._has_work = True

    def complete(self) -> None:
        """Make the whole output, but do not show it yet."""
        if self._convert is None:
            os.fsync(self._parts.fileno())
            return
        self._parts.seek(0)
        with self._open(self._converted_path, "w+b") as converted:
            self._convert(self._parts, converted)
            converted.flush()
            os.fsync(converted.fileno())

    def publish(self) -> None:
        """Give the completed output its name."""
        self._parts.close()  # Windows renames and removes only closed files.
        (self._converted_path if self._convert else self._parts_path).replace(self._path)
        self.close(keep_work=False)

    def close(self, keep_work: bool) -> None:
        """Let go of the work files, and remove them unless the next run can use them."""
        for file in (self._parts, self._journal):
            with suppress(OSError):  # A full disk has been reported by the write that found it.
                file.close()
        self._converted_path.unlink(missing_ok=True)
        if not (keep_work and self._has_work):
            self._parts_path.unlink(missing_ok=True)
            self._journal_path.unlink(missing_ok=True)

    def _open(self, path: Path, mode: str) -> IO[bytes]:
        """Open a work file, which is as private as the file that it will replace."""
        file = path.open(mode)
        if self._path.exists():
            shutil.copymode(self._path, path)
        return file

    def _write(self, text: str) -> None:
        self._parts.write(text.encode(errors="backslashreplace"))
        self._parts.flush()

    def _recover(self, first_line: bytes) -> None:
        """Cut both files back to the last batch that is whole in both."""
        self._journal.seek(0)
        written, size, journal_size = os.fstat(self._parts.fileno()).st_size, 0, len(first_line)
        if self._journal.readline() == first_line:
            with suppress(ValueError, TypeError):
                for line in self._journal:
                    end, tally = json.loads(line)
                    if end > written or not line.endswith(b"\n"):
                        break
                    self.resumed.append(Tally(**tally))
                    size, journal_size = end, journal_size + len(line)
        self._parts.seek(0)
        self._parts.truncate(size)
        self._journal.seek(0)
        self._journal.truncate(journal_size if self.resumed else 0)
        if not self.resumed:
            self._journal.write(first_line)


class Screen:
    """Standard output, with the methods of an `OutputFile`. Parts show at once, if they can."""

    def __init__(self, head: str, convert: Convert | None) -> None:
        self._head, self._convert = head, convert
        self._parts = tempfile.SpooledTemporaryFile(2**24)  # noqa: SIM115
        self._converted = io.BytesIO()
        self.resumed: list[Tally] = []

    def append(self, part: str, tally: Tally) -> None:
        """Show a batch's part, or keep it to be converted."""
        if self._convert:
            self._parts.write(part.encode())
        else:
            terminal.show(self._head + part)
            self._head = ""

    def complete(self) -> None:
        """Convert the parts that were kept."""
        if self._convert:
            self._parts.seek(0)
            self._convert(self._parts, self._converted)

    def publish(self) -> None:
        """Show what was converted."""
        self._parts.close()
        terminal.show(self._converted.getvalue().decode())

    def close(self, keep_work: bool) -> None:
        """Nothing can be resumed."""
        self._parts.close()


def _lock(journal: IO[bytes], path: Path) -> None:
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError, PermissionError):
            _try_lock(journal)
            # If the journal has gone, the other run finished while this one waited.
            if os.fstat(journal.fileno()).st_nlink:
                return
        time.sleep(0.05)
    journal.close()
    raise MctnError("output_in_use", f"Another run is writing {path}.")


def _try_lock(file: IO[bytes]) -> None:
    if sys.platform == "win32":
        import msvcrt

        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
