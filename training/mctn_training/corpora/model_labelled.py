"""Real sentences with this project's model labels, and the corpora of targets that people marked.

The packaged labels are kept by the hash of their text, which cannot be distributed.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from mctn_training.corpora.public import SPLITS, records
from mctn_training.rows import CLASSES, NEUTRAL, Mark, Row, hold_out

GROUPS = {
    "talk": ("talk",),
    "service": ("service", "posts"),
    "reviews": ("app", "course", "health", "local", "product", "travel", "work"),
}
TARGET_CORPORA = ("semeval", "mams", "oats", "dmaste")
RELABELLED = ("dmaste", "cebab", "dynasent", "tweets", "goemotions", "sst", "ccpe")

_LABELS = Path(__file__).parent.parent / "labels"
_TOKENISERS_SPACE = re.compile(r" (?=[.,!?;:)%]|n't\b|' ?(?:s|t|m|d|re|ve|ll)\b)|(?<=[($]) ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
_SPLIT_APOSTROPHE = re.compile(r"(?<= ') (?=(?:s|t|m|d|re|ve|ll)\b)")


def text_hash(text: str) -> str:
    """The same for a sentence however it is spaced, punctuated or capitalised."""
    letters = "".join(filter(str.isalnum, text.lower()))
    return hashlib.sha256(letters.encode()).hexdigest()[:12]


def sentences(group: str, data: Path) -> Iterator[Row]:
    """One of the `GROUPS` of model-labelled files."""
    for path in _files(data / "model-labelled", GROUPS[group]):
        for record in records(path):
            yield Row(record["text"], SPLITS[record["split"]], score=float(record["score"]))


def service_targets(data: Path) -> Iterator[Row]:
    """The model-labelled sentences whose targets are model-labelled too."""
    marks = {record["hash"]: record["targets"] for record in records(_LABELS / "targets.csv")}
    for group in GROUPS:
        for row in sentences(group, data):
            if (found := marks.pop(exact_hash(row.text), None)) is not None:
                row.marks = tuple(Mark(*map(int, mark.split(":"))) for mark in found.split())
                row.split = "valid" if row.split == "valid" else hold_out(row.text, 0.08)
                yield row


def exact_hash(text: str) -> str:
    """For labels that hold character offsets."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def subtitles(data: Path) -> Iterator[Row]:
    """The lines of XED that have a model label."""
    scores = _packaged_scores()
    for record in records(data / "labelled/xed.csv"):
        if (score := scores.get(text_hash(record["text"]))) is not None:
            yield _closed_up(Row(record["text"], hold_out(record["text"], 0.05), score=score))


def relabelled(rows: Iterable[Row]) -> Iterator[Row]:
    """The sentences in other corpora's training rows that have a model label, each once."""
    scores = dict(_packaged_scores())
    for row in rows:
        for text in (row.text, *_SENTENCE_END.split(row.text)) if row.split == "train" else ():
            if (score := scores.pop(text_hash(text), None)) is not None:
                yield _closed_up(Row(text, score=score))


def targets(name: str, data: Path) -> Iterator[Row]:
    """One of the `TARGET_CORPORA`. A sentence also gets its model label, where it has one."""
    scores = _all_scores(data)
    for path in _files(data / "targets", [name]):
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            text = record["text"]
            row = Row(text, SPLITS[record["split"]], score=scores.get(text_hash(text)))
            row.marks = _apart(
                [
                    Mark(t["start"], t["end"], CLASSES.get(t["label"], NEUTRAL))
                    for t in record["targets"]
                ]
            )
            # Most are spaced as a tokeniser left them, which is not how anyone writes.
            yield row if hold_out(f"{text} spaced", 0.25) == "valid" else _closed_up(row)


def _files(folder: Path, prefixes: Sequence[str]) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if path.name.startswith(tuple(prefixes)))
    if not paths:
        raise FileNotFoundError(2, "No such file", str(folder / f"{prefixes[0]}*"))
    return paths


@cache
def _packaged_scores() -> dict[str, float]:
    return {record["hash"]: float(record["score"]) for record in records(_LABELS / "scores.csv")}


@cache
def _all_scores(data: Path) -> dict[str, float | None]:
    return {
        text_hash(row.text): row.score for row in sentences("reviews", data)
    } | _packaged_scores()


def _apart(marks: list[Mark]) -> tuple[Mark, ...]:
    """In order, without any that overlaps the one before it."""
    kept: list[Mark] = []
    for mark in sorted(marks):
        if not kept or kept[-1].end <= mark.start:
            kept.append(mark)
    return tuple(kept)


def _closed_up(row: Row) -> Row:
    """Without a tokeniser's spaces around punctuation."""
    patterns = (_TOKENISERS_SPACE, _SPLIT_APOSTROPHE)
    spaces = {found.start() for pattern in patterns for found in pattern.finditer(row.text)}

    def moved(place: int) -> int:
        return place - sum(space < place for space in spaces)

    row.text = "".join(letter for at, letter in enumerate(row.text) if at not in spaces)
    row.marks = row.marks and tuple(Mark(moved(s), moved(e), label) for s, e, label in row.marks)
    return row
