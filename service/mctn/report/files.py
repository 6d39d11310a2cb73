"""The files to report on, and which of those in a folder are not meant to be read."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mctn.errors import InputError
from mctn.readers import Source, kind_of

# Workbooks and Parquet files are compressed, so those that we write carry these words in plain.
SIGNATURE = "Scored by mctn"
OWN_OUTPUT = InputError("own_output", "An earlier output of mctn.")

_NOT_A_TRANSCRIPT = InputError("not_a_transcript", "Not a transcript.")
_PAPERWORK = ("readme", "license", "licence", "changelog", "requirements")
_OUTPUT_KINDS = ("table", "json", "jsonl", "excel", "parquet")
# What every output has near one of its ends: the names of the probabilities or of an interval.
_OUR_MARKS = re.compile(
    rb'p_negative[,;\t](mctn_)?p_neutral|probabilities": ?\{"negative"'
    rb'|low[,;\t]high[,;\t]negative[,;\t]neutral|"high": ?[-\d.e]+, ?"negative"|'
    + SIGNATURE.encode()
)
_END_BYTES = 8192


class File(NamedTuple):
    """Anything that the readers can open, under the name that its rows will carry."""

    name: str
    source: Source
    media_type: str | None = None
    # For a file that was only found in a folder, and so need not be a transcript: its subfolder.
    folder: str | None = None


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[File]:
    """The files at these paths, and in these folders and their subfolders, in order of name."""
    files = []
    for given in paths:
        path = Path(given)
        if not path.is_dir():
            files.append(File(os.fspath(given), path))
            continue
        for found in _walk(path, set()):
            folder = "/".join(found.relative_to(path).parts[:-1])
            files.append(File(str(found), found, folder=folder))
    return files


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Files in the order of their names, and any folder that is not entered."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        visible = path.is_dir() and not path.name.startswith((".", "__MACOSX"))
        if visible and path.resolve() not in seen and os.access(path, os.R_OK):
            yield from _walk(path, seen)
        else:
            yield path


def reason_to_skip(file: File) -> InputError | None:
    """Why a file that was found in a folder is not even opened as a transcript, if it is not."""
    if file.folder is None:
        return None
    path, kind = Path(file.name), kind_of(file.name)
    if not kind or path.name.startswith((".", "~$")) or path.stem.lower() in _PAPERWORK:
        return _NOT_A_TRANSCRIPT
    # A file that cannot be looked at fails in its turn, when it is opened.
    with suppress(OSError):
        if path.exists() and not path.is_file():
            return _NOT_A_TRANSCRIPT
        if kind in _OUTPUT_KINDS and _OUR_MARKS.search(_both_ends(path)):
            return OWN_OUTPUT
    return None


def is_our_header(header: Iterable[str]) -> bool:
    """Whether a table is an output of ours, even if a spreadsheet has saved it again."""
    return bool(_OUR_MARKS.search(",".join(header).encode(errors="replace")))


def _both_ends(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(len(start), path.stat().st_size - _END_BYTES))
        return start + file.read(_END_BYTES)
