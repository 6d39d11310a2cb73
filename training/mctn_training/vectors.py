"""GloVe in its official text format, plain, gzipped or zipped."""

import gzip
import io
import re
import zipfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from mctn.text.glove import GLOVE_WIDTH
from mctn.text.normaliser import FILLERS, PAUSE, QUESTION
from mctn_training.errors import TrainingError
from mctn_training.rows import Features

LEXICON_SIZE = 60_000
_SPOKEN = {PAUSE, QUESTION}
_WORD = re.compile(r"[a-z0-9]*'?[a-z0-9]+")
_PUNCTUATION = re.compile(r"""[.,!?:;"'()\-$%/*#@+=]|\.\.\.|--""")


@dataclass(frozen=True)
class Glove:
    words: list[str]
    vectors: Features
    # Unit vectors of the entries that the normaliser removes from text.
    unspoken: Features


def read_glove(path: Path, marks: Collection[str] = ()) -> Glove:
    """The commonest entries that the normaliser can produce: lower case, without hyphens.

    The file's name may be a pattern. `marks` is the punctuation that counts as words.
    """
    matches = [path] if path.is_file() else sorted(path.parent.glob(path.name))
    if not matches:
        raise TrainingError(f"There is no GloVe file {path}. `mctn download` fetches one.")
    path = matches[0]
    words: dict[str, str] = {}
    unspoken = []
    with _open(path) as file:
        for line in file:
            word, _, values = line.partition(" ")
            if word in words or values.count(" ") != GLOVE_WIDTH - 1:  # A key with spaces.
                continue
            if word in FILLERS or (_PUNCTUATION.fullmatch(word) and word not in _SPOKEN & {*marks}):
                unspoken.append(values)
            if _WORD.fullmatch(word) or word in marks:
                words[word] = values
            if len(words) == LEXICON_SIZE:
                break
    if not words:
        raise TrainingError(f"{path} holds no {GLOVE_WIDTH}-d GloVe vectors.")
    silent = _parse(unspoken)
    units = silent / np.linalg.norm(silent, axis=1, keepdims=True)
    return Glove(list(words), _parse(list(words.values())), units)


def _parse(lines: list[str]) -> Features:
    return np.loadtxt(lines, np.float32, ndmin=2) if lines else np.zeros((0, GLOVE_WIDTH), "f")


def _open(path: Path) -> IO[str]:
    if path.suffix == ".zip":
        archive = zipfile.ZipFile(path)
        return io.TextIOWrapper(archive.open(archive.namelist()[0]), encoding="utf-8")
    if path.suffix == ".gz":
        return gzip.open(path, "rt", encoding="utf-8")
    return path.open(encoding="utf-8")
