"""The rows that a recipe trains and validates on."""

import hashlib
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from mctn.schema import MAX_SCORE
from mctn.text.normaliser import Normaliser
from mctn_training.corpora import PUBLIC, is_own, read_corpus
from mctn_training.errors import TrainingError
from mctn_training.recipe import CorpusSettings, Recipe
from mctn_training.rows import Row, lottery

# Gives each row the named teacher's judgement.
Teach = Callable[[str, Sequence[Row]], None]


class Mixture:
    def __init__(self, recipe: Recipe, data: Path, lexicon: Sequence[str], teach: Teach) -> None:
        self._recipe = recipe
        self._normaliser = Normaliser(lexicon)
        self._held_out = self._held_out_sentences(data)
        self.pools: list[list[Row]] = []
        self.validation: dict[str, list[Row]] = {}
        self.anchors: list[Row] = []
        for index, corpus in enumerate(recipe.corpus):
            rows = shuffled(read_corpus(corpus.name, data))
            pool = [replace(row, corpus=index) for row in self._pool(rows, corpus)]
            if not pool:
                raise TrainingError(f"The corpus {corpus.name} has no rows to train on.")
            for row in pool:
                row.score = row.score and max(-MAX_SCORE, min(MAX_SCORE, row.score * corpus.scale))
            if corpus.teacher:
                teach(corpus.teacher, pool)
            self.pools.append(pool)
            valid = [r for r in labelled(rows) if r.split == "valid" and self._sentence(r.text)]
            if corpus.validation and valid:
                self.validation[corpus.name] = valid[: recipe.validation_rows]

    def epoch(self, number: int) -> list[Row]:
        """Each corpus gives its next `rows` rows, going round its pool, and so do the anchors."""
        rows = []
        for corpus, pool in zip(self._recipe.corpus, self.pools, strict=True):
            count = corpus.rows or len(pool)
            rows += _going_round(pool, corpus.skip + number * count, count)
        if self.anchors:
            count = round(self._recipe.anchor * len(rows))
            rows += _going_round(self.anchors, number * count, count)
        random.Random(f"{self._recipe.seed} {number}").shuffle(rows)
        return rows

    def fingerprint(self) -> str:
        """Changes with any training row or target."""
        digest = hashlib.sha256()
        for row in chain.from_iterable(self.pools):
            digest.update(ascii((row.text, row.score, row.label, row.teacher)).encode())
            if row.question or row.marks:
                digest.update(ascii((row.question, row.marks)).encode())
            for steps in row.features.values():
                digest.update(steps.tobytes())
        return digest.hexdigest()

    def _pool(self, rows: list[Row], corpus: CorpusSettings) -> list[Row]:
        pool: list[Row] = []
        for row in rows:
            if len(pool) == corpus.pool:
                break
            too_long = corpus.max_words and len(row.text.split()) > corpus.max_words
            if row.split == "train" and not too_long:
                sentences = [self._sentence(text) for text in (_said(row), *row.parts)]
                if all(sentences) and self._held_out.isdisjoint(sentences):
                    pool.append(row)
        return pool

    def _held_out_sentences(self, data: Path) -> set[str]:
        """Every validation and test sentence: the recipe's, and any public corpus's in `data`."""
        names = {corpus.name for corpus in self._recipe.corpus}
        rows = [row for name in names for row in read_corpus(name, data)]
        if not any(map(is_own, names)):
            for name in PUBLIC.keys() - names:
                with suppress(TrainingError):
                    rows += read_corpus(name, data)
        return {self._sentence(_said(row)) for row in rows if row.split != "train"}

    def _sentence(self, text: str) -> str:
        return "".join(self._normaliser.words(text)).replace("'", "")


def _going_round(pool: Sequence[Row], first: int, count: int) -> list[Row]:
    return [pool[at % len(pool)] for at in range(first, first + count)]


def _said(row: Row) -> str:
    """A bare "no" is another sentence after each question."""
    return f"{row.question} {row.text}" if row.question else row.text


def shuffled(rows: Sequence[Row]) -> list[Row]:
    """One order for every seed, so that a larger pool holds a smaller one and its cached scores."""
    return sorted(rows, key=lambda row: lottery(_said(row)))


def labelled(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.is_labelled]
