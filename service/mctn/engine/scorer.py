"""One model on one kind of input, as the scheduler sees it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from mctn.engine.graph import Output, Piece
from mctn.engine.pace import Pace
from mctn.errors import InputError
from mctn.schema import Prediction

# One input, ready to run: its pieces, or the reason that it gets no score.
Encoded = list[Piece] | InputError

# About what Python spends on a token, in encoding it, or in concluding or writing its result.
PYTHON_SECONDS_PER_TOKEN = 1e-6


@dataclass(eq=False)
class Scorer:
    """The three steps of scoring, and how fast the middle one is."""

    # It is also given the first input's place in its job, for messages.
    encode: Callable[[Sequence[Any], int], list[Encoded]]
    run: Callable[[Sequence[Piece]], list[Output]]
    conclude: Callable[[Iterable[Encoded], Iterable[Output]], list[Prediction]]
    pace: Pace
    on_cpu: bool = True
    python_seconds_per_token: float = PYTHON_SECONDS_PER_TOKEN
    # It is given each run's pieces and seconds.
    on_run: Callable[[int, float], None] = lambda pieces, seconds: None

    def seconds(self, tokens: float) -> float:
        """About how long it takes to score so many tokens in large batches."""
        return tokens * (self.pace.per_token + self.python_seconds_per_token)

    def timed_run(self, pieces: Sequence[Piece]) -> tuple[list[Output], float]:
        """The pieces' outputs, and the seconds that they took."""
        if not pieces:
            return [], 0.0
        started = perf_counter()
        outputs = self.run(pieces)
        seconds = perf_counter() - started
        self.pace.learn(sum(map(len, pieces)), seconds)
        self.on_run(len(pieces), seconds)
        return outputs, seconds


def pieces_of(items: Iterable[Encoded]) -> list[Piece]:
    """Every piece of the items that can be scored, in order."""
    return [piece for item in items if not isinstance(item, InputError) for piece in item]
