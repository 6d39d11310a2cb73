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

# Gives the named teacher's score for each text.
Teach = Callable[[str, Sequence[str]], list[float | None]]


class Mixture:
    def __init__(self, recipe: Recipe, data: Path, normaliser: Normaliser, teach: Teach) -> None:
        self._recipe = recipe
        self._normaliser = normaliser
        self._held_out = self._held_out_sentences(data)
        self.pools: list[list[Row]] = []
        self.validation: dict[str, list[Row]] = {}
        for index, corpus in enumerate(recipe.corpus):
            rows = shuffled(read_corpus(corpus.name, data))
            pool = [replace(row, corpus=index) for row in self._pool(rows, corpus)]
            if not pool:
                raise TrainingError(f"The corpus {corpus.name} has no rows to train on.")
            for row in pool:
                row.score = row.score and max(-MAX_SCORE, min(MAX_SCORE, row.score * corpus.scale))
            if corpus.teacher:
                scores = teach(corpus.teacher, [row.text for row in pool])
                for row, score in zip(pool, scores, strict=True):
                    row.teacher = score
            self.pools.append(pool)
            valid = [r for r in labelled(rows) if r.split == "valid" and self._sentence(r.text)]
            if corpus.validation and valid:
                self.validation[corpus.name] = valid[: recipe.validation_rows]

    def epoch(self, number: int) -> list[Row]:
        """Each corpus gives its next `rows` rows, going round its pool."""
        rows = []
        for corpus, pool in zip(self._recipe.corpus, self.pools, strict=True):
            count = corpus.rows or len(pool)
            first = corpus.skip + number * count
            rows += [pool[at % len(pool)] for at in range(first, first + count)]
        random.Random(f"{self._recipe.seed} {number}").shuffle(rows)
        return rows

    def fingerprint(self) -> str:
        """Changes with any training row or target."""
        digest = hashlib.sha256()
        for row in chain.from_iterable(self.pools):
            digest.update(ascii((row.text, row.score, row.label, row.teacher)).encode())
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
                sentences = [self._sentence(text) for text in (row.text, *row.parts)]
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
        return {self._sentence(row.text) for row in rows if row.split != "train"}

    def _sentence(self, text: str) -> str:
        return "".join(self._normaliser.words(text)).replace("'", "")


def shuffled(rows: Sequence[Row]) -> list[Row]:
    """One order for every seed, so that a larger pool holds a smaller one and its cached scores."""
    return sorted(rows, key=lambda row: lottery(row.text))


def labelled(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row.score is not None or row.label is not None]
