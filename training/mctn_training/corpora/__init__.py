"""Corpora by name. Any other name is a pattern for the user's own labelled tables."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from mctn_training.corpora import (
    answers,
    composed,
    constructed,
    joined,
    languages,
    model_labelled,
    public,
    written,
)
from mctn_training.corpora.own import read_tables
from mctn_training.errors import TrainingError
from mctn_training.rows import Row


def _rows(data: Path, *names: str) -> list[Row]:
    return [row for name in names for row in read_corpus(name, data)]


PUBLIC: dict[str, Callable[[Path], Iterable[Row]]] = {
    "mosi": public.mosi,
    "mosei": public.mosei,
    "meld": public.meld,
    "sst": public.sst,
    "dynasent": public.dynasent,
    "slue": public.slue,
    **{name: partial(public.labelled, name) for name in ("goemotions", "cebab", "xed")},
    "tweets": partial(public.labelled, "tweets"),
    **{name: partial(model_labelled.sentences, name) for name in model_labelled.GROUPS},
    **{name: partial(model_labelled.targets, name) for name in model_labelled.TARGET_CORPORA},
}
_READERS: dict[str, Callable[[Path], Iterable[Row]]] = {
    **PUBLIC,
    "sst-phrases": public.sst_phrases,
    **{name: partial(public.unlabelled, name) for name in ("ami", "icsi", "ccpe")},
    "written": lambda _: written.written(),
    "formulas": lambda _: written.written("formulas"),
    "composed": lambda data: composed.composed(_rows(data, *composed.SOURCES)),
    "subtitles": model_labelled.subtitles,
    "relabelled": lambda data: model_labelled.relabelled(_rows(data, *model_labelled.RELABELLED)),
    "service-targets": model_labelled.service_targets,
    "support": lambda _: written.written("conversation/agents", "conversation/chats"),
    "messages": lambda _: written.written("conversation/messages"),
    "procedures": lambda _: written.written("conversation/procedures"),
    "plain": lambda _: written.written("conversation/plain"),
    "joined": lambda data: joined.joined(
        [_rows(data, "support", "messages", "procedures"), _rows(data, "talk")]
    ),
    "forms": lambda _: written.written("conversation/forms"),
    "answers": lambda data: answers.answers(_rows(data, "talk", "support")),
    "constructed": lambda data: constructed.constructed(_rows(data, *model_labelled.GROUPS)),
    **{name: partial(languages.tweets, name) for name in languages.TWEET_LANGUAGES},
    "translations": languages.translations,
    "support-abroad": lambda _: written.written("conversation/languages"),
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
