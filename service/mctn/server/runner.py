"""One model on one kind of input, with a running measure of how fast it is on this machine."""

import timeit
from collections.abc import Sequence
from time import perf_counter
from typing import Any, Literal

import numpy as np

from mctn.engine.graph import Piece
from mctn.errors import InputError
from mctn.model import Model
from mctn.predictor import Encoded
from mctn.server.metrics import Metrics
from mctn.text.glove import GLOVE_WIDTH

Kind = Literal["text", "glove"]

_CHARACTERS_PER_TOKEN = 5
_TOKENS_PER_ITEM = 3
# How much the earlier runs still count in the measure of speed, after each new one.
_PAST_WEIGHT = 0.9
_WARM_UP = "the first part of the call went well enough but then nobody could answer my question"


class Runner:
    def __init__(self, model: Model, kind: Kind, metrics: Metrics) -> None:
        self.model = model
        self.kind = kind
        self._metrics = metrics
        self._input_per_token = _CHARACTERS_PER_TOKEN if kind == "text" else 1
        sample = _WARM_UP if kind == "text" else np.eye(16, GLOVE_WIDTH, dtype=np.float32)
        (pieces,) = self.encode([sample])
        assert isinstance(pieces, list)
        self._seconds = min(timeit.repeat(lambda: model.run(pieces), number=1, repeat=2))
        self._tokens = float(len(pieces[0]))
        self.seconds_per_token = self._seconds / self._tokens

    def estimate_tokens(self, inputs: Sequence[Any]) -> list[int]:
        """Near enough to admit and slice work before it is encoded."""
        return [len(item) // self._input_per_token + _TOKENS_PER_ITEM for item in inputs]

    def encode(self, inputs: Sequence[Any], first: int = 0) -> list[Encoded]:
        """`first` is the place of these inputs in their request, for messages."""
        if self.kind == "text":
            return [self.model.encode(text) for text in inputs]
        encoded = []
        for place, sequence in enumerate(inputs, first):
            try:
                encoded.append(self.model.encode_glove(sequence))
            except InputError as error:
                raise InputError(error.code, f"In sequence {place}: {error}") from None
        return encoded

    def run(self, pieces: Sequence[Piece]) -> tuple[list[float], float]:
        """The pieces' scores, and the seconds that they took."""
        if not pieces:
            return [], 0.0
        started = perf_counter()
        scores = self.model.run(pieces)
        seconds = perf_counter() - started
        tokens = sum(map(len, pieces))
        # One pause of the whole process must not make the next requests look like an overload.
        believed = min(seconds, 4 * tokens * self.seconds_per_token)
        self._seconds = _PAST_WEIGHT * self._seconds + believed
        self._tokens = _PAST_WEIGHT * self._tokens + tokens
        self.seconds_per_token = self._seconds / self._tokens
        self._metrics.count_batch(self.model.name, len(pieces), seconds)
        return scores, seconds
