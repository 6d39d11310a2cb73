"""The files that a command names: paths, folders and standard input."""

import glob
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mctn.bulk.terminal import printable
from mctn.errors import InputError, MctnError
from mctn.report import File, find_files
from mctn.report.files import OWN_OUTPUT, reason_to_skip


@dataclass(slots=True)
class Input:
    """A file, as it was when the run began."""

    file: File
    size: int
    # Changes whenever the contents may have.
    stamp: str
    # A copy of what can be read only once, such as a pipe.
    copy: IO[bytes] | None = None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """Its bytes, from the start."""
        if self.copy is None:
            return Path(self.file.name).open("rb")
        self.copy.seek(0)
        return nullcontext(self.copy)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Fail if the file changes meanwhile, whatever else went wrong because it did."""
        before = self._stamp_now()
        try:
            yield
        finally:
            if self._stamp_now() != before:
                message = "changed while it was being scored. Run the command again."
                raise InputChanged("input_changed", f"{printable(self.file.name)} {message}")

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Say which file a fault is in."""
        try:
            yield
        except InputError as error:
            raise InputError(error.code, printable(f"{self.file.name}: {error}")) from None

    def _stamp_now(self) -> str:
        return self.stamp if self.copy else _on_disk(self.file).stamp


class InputChanged(MctnError):
    """Rows may have been lost or doubled, so nothing of the run can be kept."""


def find_inputs(names: Sequence[str], copies: ExitStack, ignored: Collection[Path]) -> list[Input]:
    """Every file in order. `copies` closes what was piped in, and `ignored` are our work files."""
    inputs = []
    for name in names:
        path = Path(name)
        if name == "-":
            inputs.append(copy_input("stdin", sys.stdin.buffer, copies))
        elif path.exists() and not (path.is_file() or path.is_dir()):
            with path.open("rb") as pipe:
                inputs.append(copy_input(name, pipe, copies))
        else:
            files = find_files(_matches(name))
            inputs += [_on_disk(file) for file in files if not _is_among(file, ignored)]
    return inputs


def _matches(name: str) -> list[str]:
    """The shells of Windows leave a pattern such as *.vtt to the program."""
    return [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _is_among(file: File, paths: Collection[Path]) -> bool:
    # Resolving every path would slow a large folder down.
    named_alike = any(file.name.endswith(path.name) for path in paths)
    return named_alike and Path(file.name).resolve() in paths


def copy_input(name: str, stream: IO[bytes], copies: ExitStack) -> Input:
    """Keep what a stream gives, so that it can be read more than once."""
    copy = copies.enter_context(tempfile.SpooledTemporaryFile(2**20))  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    size = copy.tell()
    copy.seek(0)
    return Input(File(name, copy), size, hashlib.file_digest(copy, "sha256").hexdigest(), copy)


def _on_disk(file: File) -> Input:
    try:
        status = Path(file.name).stat()
    except OSError:  # Reported in its turn, when it is opened.
        return Input(file, 0, "")
    stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Input(file, status.st_size, stamp)


def check_output(path: Path, inputs: Sequence[Input]) -> None:
    """Refuse an output that cannot be written, or that would replace an input."""
    if not path.parent.is_dir():
        raise InputError("bad_output", f"The folder {path.parent} does not exist.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError("bad_output", f"The output {path} is not an ordinary file.")
    target = path.stat()
    for one in inputs:
        if _is_same_file(one, target) and not _is_earlier_output(one.file):
            raise InputError("bad_output", f"The output {path} is one of the inputs.")


def _is_same_file(one: Input, target: os.stat_result) -> bool:
    with suppress(OSError):
        piped = one.copy and one.file.name == "stdin"
        status = os.fstat(sys.stdin.fileno()) if piped else Path(one.file.name).stat()
        return os.path.samestat(status, target)
    return False


def _is_earlier_output(file: File) -> bool:
    reason = reason_to_skip(file)
    return reason is not None and reason.code == OWN_OUTPUT
