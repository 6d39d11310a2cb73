"""Corpora by name. Any other name is a pattern for the user's own labelled tables."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from mctn_training.corpora import composed, public, written
from mctn_training.corpora.own import read_tables
from mctn_training.errors import TrainingError
from mctn_training.rows import Row


def _composed(data: Path) -> Iterable[Row]:
    return composed.composed([row for name in composed.SOURCES for row in _READERS[name](data)])


PUBLIC: dict[str, Callable[[Path], Iterable[Row]]] = {
    "mosi": public.mosi,
    "mosei": public.mosei,
    "meld": public.meld,
    "sst": public.sst,
    "dynasent": public.dynasent,
    "slue": public.slue,
    **{name: partial(public.labelled, name) for name in ("goemotions", "cebab", "xed")},
}
_READERS: dict[str, Callable[[Path], Iterable[Row]]] = {
    **PUBLIC,
    "sst-phrases": public.sst_phrases,
    **{name: partial(public.unlabelled, name) for name in ("ami", "icsi", "ccpe")},
    "written": lambda _: written.written(),
    "formulas": lambda _: written.written("formulas"),
    "composed": _composed,
}


@cache
def read_corpus(name: str, data: Path) -> list[Row]:
    """Every split of a corpus. The rows are shared between callers: copy before changing one."""
    if name in _READERS:
        try:
            return list(_READERS[name](data))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise TrainingError(f"The corpus {name} needs the file {error.filename}.") from None
    paths = [data] if data.is_file() else sorted(data.glob(name))
    if not paths:
        raise TrainingError(f"{name} is not a known corpus, and matches no file in {data}.")
    return read_tables(paths)


def is_own(name: str) -> bool:
    return name not in _READERS
