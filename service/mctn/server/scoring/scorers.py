"""A scorer for each use of a model, so that the scheduler knows how fast each one is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mctn.engine.pace import Pace
from mctn.engine.scorer import Encoded, Scorer, pieces_of
from mctn.errors import InputError
from mctn.predictor import Predictor
from mctn.server.monitoring.metrics import Metrics
from mctn.server.scoring.catalogue import Catalogue, Kind
from mctn.text.glove import GLOVE_WIDTH

_SAMPLES: dict[Kind, Any] = {
    "text": "the first part of the call went well enough but then nobody could answer my question",
    "glove": np.eye(16, GLOVE_WIDTH, dtype=np.float32),
}
# What targets and reasons are taken to cost, against a plain score, until they have been timed.
_COST_OF_DETAILS = 3
_PYTHON_SECONDS_PER_DETAILED_TOKEN = 1e-5


class Scorers:
    """Making it runs each model on each kind of input that it takes."""

    def __init__(self, catalogue: Catalogue, metrics: Metrics) -> None:
        self._plain = {use: _timed_scorer(*use, metrics) for use in catalogue.uses()}
        self._detailed: dict[tuple[Predictor, tuple[str, ...]], Scorer] = {}

    def get(self, model: Predictor, kind: Kind, include: tuple[str, ...]) -> Scorer:
        """Raises InputError if the model does not give what `include` asks for."""
        plain = self._plain[model, kind]
        if not include:
            return plain
        if kind != "text":
            raise InputError("invalid_request", "GloVe input has no words for include to point at.")
        if (model, include) not in self._detailed:
            model.check_include(include)
            self._detailed[model, include] = replace(
                plain,
                encode=partial(_encode_texts, model, include),
                pace=Pace(plain.pace.fixed, plain.pace.per_token * _COST_OF_DETAILS),
                python_seconds_per_token=_PYTHON_SECONDS_PER_DETAILED_TOKEN,
            )
        return self._detailed[model, include]

    def try_each(self) -> None:
        """Run a sample through every model. Raises whatever a run fails with."""
        for (_, kind), scorer in self._plain.items():
            scorer.run(pieces_of(scorer.encode([_SAMPLES[kind]], 0)))


def _timed_scorer(model: Predictor, kind: Kind, metrics: Metrics) -> Scorer:
    encode = partial(_encode_texts, model, ()) if kind == "text" else partial(_encode_glove, model)
    sample = pieces_of(encode([_SAMPLES[kind]], 0))
    pace = Pace.measure(lambda copies: model.run(sample * copies), sum(map(len, sample)))
    count = partial(metrics.count_run, model.name)
    return Scorer(encode, model.run, model.conclude, pace, model.device == "cpu", on_run=count)


def _encode_texts(
    model: Predictor, include: tuple[str, ...], texts: Sequence[Any], first: int
) -> list[Encoded]:
    return [model.encode(text, include) for text in texts]


def _encode_glove(model: Predictor, sequences: Sequence[Any], first: int) -> list[Encoded]:
    encoded = []
    for place, sequence in enumerate(sequences, first):
        try:
            encoded.append(model.encode_glove(sequence))
        except InputError as error:
            raise InputError(error.code, f"In sequence {place}: {error}") from None
    return encoded
