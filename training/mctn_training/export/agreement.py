"""Check that a bundle's graphs give what torch gives, on real sentences of many lengths."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH
from mctn.engine.graph import Graph, Piece
from mctn.text.glove import GLOVE_WIDTH
from mctn.text.profiles import Profile
from mctn_training.artefact import Artefact
from mctn_training.batches import Collator
from mctn_training.corpora.written import written
from mctn_training.errors import TrainingError
from mctn_training.mixture import shuffled
from mctn_training.networks.mctn import Scorer
from mctn_training.networks.sequences import Sequences
from mctn_training.networks.sources import WordSource
from mctn_training.rows import Row

_CPU = torch.device("cpu")
_WORD_COUNTS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 28, 40, 64)
# The same arithmetic in another order, at worst; and 8-bit rounding, on average.
_FLOAT_TOLERANCE = 1e-3
_ROUNDING_TOLERANCE = 0.15


@torch.no_grad()
def check_agreement(folder: Path, trained: Artefact, rounded: Artefact) -> None:
    """`rounded` holds the stored weights as floats; `trained` holds them before rounding."""
    pieces = _pieces(trained.profile())

    def run(name: str, inputs: Sequence[Piece]) -> list[float]:
        graph = Graph(folder / name, "cpu", torch.get_num_threads(), batched=name != INTEGER_GRAPH)
        return [
            value for score, neutrality, _ in graph.run(inputs) for value in (score, neutrality)
        ]

    scorer = rounded.scorer()
    _compare(TEXT_GRAPH, run(TEXT_GRAPH, pieces), _outputs(scorer, pieces), exact=True)
    served = INTEGER_GRAPH if (folder / INTEGER_GRAPH).exists() else TEXT_GRAPH
    scores = _outputs(trained.scorer(), pieces)[::2]
    _compare(served, run(served, pieces)[::2], scores, exact=False)
    if isinstance(scorer.source, WordSource):
        # A fine-tuned model no longer has the real vectors, so these only have their spread.
        rng = np.random.default_rng(0)
        vectors = [rng.normal(0, 0.35, (len(ids), GLOVE_WIDTH)).astype("f") for ids in pieces]
        scorer.source.glove = torch.from_numpy(np.concatenate(vectors))
        numbers = iter(range(len(scorer.source.glove)))
        expected = _outputs(scorer, [[next(numbers) for _ in ids] for ids in pieces])
        _compare(GLOVE_GRAPH, run(GLOVE_GRAPH, vectors), expected, exact=True)


def _pieces(profile: Profile) -> list[list[int]]:
    collate = Collator(profile, {}, _CPU)
    words = (word for row in shuffled(list(written())) for word in row.text.split())
    return [collate.example(Row(" ".join(islice(words, count)))).ids for count in _WORD_COUNTS]


def _outputs(scorer: Scorer, pieces: list[list[int]]) -> list[float]:
    """Each piece's score and neutrality in turn."""
    rows = [scorer(Sequences.pad([torch.tensor(ids)], _CPU)) for ids in pieces]
    return torch.cat(rows).flatten().tolist()


def _compare(graph: str, actual: ArrayLike, expected: ArrayLike, *, exact: bool) -> None:
    errors = np.abs(np.subtract(actual, expected))
    error, limit = (
        (errors.max(), _FLOAT_TOLERANCE) if exact else (errors.mean(), _ROUNDING_TOLERANCE)
    )
    if not error <= limit:
        raise TrainingError(
            f"{graph} differs from torch by {error:.4f}, past the limit of {limit}."
        )
