"""An output file that appears whole or not at all, and that a killed run can go on with."""

import json
import os
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

from mctn.bulk.batches import Tally
from mctn.errors import MctnError

# The workers of a killed run let go of the lock a moment after it.
_LOCK_SECONDS = 2


def work_files(path: Path) -> tuple[Path, Path]:
    """The output so far, and a journal with a line for each batch in it."""
    return path.with_name(f".{path.name}.partial"), path.with_name(f".{path.name}.journal")


class Output:
    """`fingerprint` stands for the inputs, options and model. Only the same one resumes."""

    def __init__(self, path: Path, fingerprint: str, head: str) -> None:
        self._path = path
        self._partial_path, self._journal_path = work_files(path)
        self.batches = 0
        self.tally = Tally()
        self._journal = self._journal_path.open("a+b")
        _lock(self._journal, path)
        self._partial = self._partial_path.open("ab")
        if path.exists():
            shutil.copymode(path, self._partial_path)
        self._recover(fingerprint.encode() + b"\n")
        if not self.batches:
            self._write(head)

    def append(self, text: str, tally: Tally) -> None:
        self._write(text)
        entry = [os.fstat(self._partial.fileno()).st_size, asdict(tally)]
        self._journal.write(json.dumps(entry).encode() + b"\n")
        self._journal.flush()
        self.batches += 1

    def finish(self, tail: str) -> None:
        self._write(tail)
        os.fsync(self._partial.fileno())
        self._partial.close()
        self._partial_path.replace(self._path)
        self.discard()

    def discard(self) -> None:
        self.close()
        self._partial_path.unlink(missing_ok=True)
        self._journal_path.unlink(missing_ok=True)

    def close(self) -> None:
        for file in (self._partial, self._journal):
            with suppress(OSError):  # A full disk has been reported by the write that found it.
                file.close()

    def _write(self, text: str) -> None:
        self._partial.write(text.encode(errors="backslashreplace"))
        self._partial.flush()

    def _recover(self, first_line: bytes) -> None:
        """Cut both files back to the last batch that is whole in both."""
        self._journal.seek(0)
        written, size, journal_size = os.fstat(self._partial.fileno()).st_size, 0, len(first_line)
        if self._journal.readline() == first_line:
            with suppress(ValueError, TypeError):
                for line in self._journal:
                    end, tally = json.loads(line)
                    if end > written or not line.endswith(b"\n"):
                        break
                    self.tally.add(Tally(**tally))
                    size, journal_size = end, journal_size + len(line)
                    self.batches += 1
        self._partial.truncate(size)
        self._journal.seek(0)
        self._journal.truncate(journal_size if self.batches else 0)
        if not self.batches:
            self._journal.write(first_line)


def _lock(journal: IO[bytes], path: Path) -> None:
    if sys.platform == "win32":
        return
    import fcntl

    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # If the journal has gone, the other run finished while this one waited.
            if os.fstat(journal.fileno()).st_nlink:
                return
        time.sleep(0.05)
    journal.close()
    raise MctnError("output_in_use", f"Another run is writing {path}.")
