"""The files to report on, and which of those in a folder are not meant to be read."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from mctn.errors import InputError
from mctn.readers import Source, kind_of

# The endings of the files that we write, and the style of each.
OUTPUT_STYLES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".html": "html",
}
# Workbooks and Parquet files are compressed, so those that we write carry these words in plain.
SIGNATURE = "Scored by mctn"
# The codes of the reasons to skip a file.
OWN_OUTPUT, OTHER_FILE = "own_output", "other_file"

_PAPERWORK = ("readme", "license", "licence", "changelog", "requirements")
# What every output has near one of its ends: the names of the probabilities or of an interval.
_OUR_MARKS = re.compile(
    rb'p_negative[,;\t](mctn_)?p_neutral|probabilities": ?\{"negative"'
    rb'|low[,;\t]high[,;\t]negative[,;\t]neutral|"high": ?[-\d.e]+, ?"negative"'
    rb'|<meta name="generator" content="mctn"|' + SIGNATURE.encode()
)
_END_BYTES = 8192


class File(NamedTuple):
    """Anything that the readers can open, under the name that its rows will carry."""

    name: str
    source: Source
    media_type: str | None = None
    # For a file that was only found in a folder, and so need not be a transcript: its subfolder.
    folder: str | None = None

    @classmethod
    def uploaded(cls, name: str, content: bytes, media_type: str | None) -> "File":
        """A browser names the files of a folder by their paths, which start with the folder's."""
        _, *below = name.split("/")
        return cls(name, content, media_type, "/".join(below[:-1]) if below else None)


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
    name = PurePath(file.name)
    # A file that cannot be looked at fails in its turn, when it is opened.
    with suppress(OSError):
        if name.suffix.lower() in OUTPUT_STYLES and _OUR_MARKS.search(_both_ends(file.source)):
            return own_output()
        if _has_other_name(name) or _is_special(file.source):
            return InputError(OTHER_FILE, "Not a transcript.")
    return None


def own_output() -> InputError:
    """The reason to skip a file that we wrote."""
    return InputError(OWN_OUTPUT, "An earlier output of mctn.")


def is_our_header(header: Iterable[str]) -> bool:
    """Whether a table is an output of ours, even if a spreadsheet has saved it again."""
    return bool(_OUR_MARKS.search(",".join(header).encode(errors="replace")))


def _both_ends(source: Source) -> bytes:
    if isinstance(source, bytes):
        return source[:_END_BYTES] + source[-_END_BYTES:]
    if not (isinstance(source, Path) and source.is_file()):
        return b""
    with source.open("rb") as file:
        start = file.read(_END_BYTES)
        file.seek(max(len(start), source.stat().st_size - _END_BYTES))
        return start + file.read(_END_BYTES)


def _has_other_name(name: PurePath) -> bool:
    hidden = name.name.startswith((".", "~$"))
    return hidden or name.stem.lower() in _PAPERWORK or not kind_of(name.name)


def _is_special(source: Source) -> bool:
    """Whether it is a pipe, a device, or a folder that was not entered."""
    return isinstance(source, Path) and source.exists() and not source.is_file()
