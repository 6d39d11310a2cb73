"""How long a model takes on this machine: a fixed time for each call, and a time for each token."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

# How far each run moves the estimate toward its own time.
_LEARNING_RATE = 0.2
# One pause of the whole process must not make the next requests look like an overload.
_MOST_SURPRISE = 4.0
# A call holds enough tokens to take this many times its fixed cost, however short it should be.
_WORK_PER_FIXED_COST = 4
_TRIAL_COPIES = (8, 64, 512)


@dataclass
class Pace:
    """Both parts are in seconds."""

    fixed: float
    per_token: float

    @classmethod
    def measure(cls, run: Callable[[int], object], tokens: int) -> "Pace":
        """Time `run(copies)`, which runs so many copies of a sample of `tokens`."""
        alone = min(timeit.repeat(partial(run, 1), number=1, repeat=3))
        for copies in _TRIAL_COPIES:
            together = timeit.timeit(partial(run, copies), number=1)
            if together > 2 * alone:
                break
        # Neither part may start at zero, where `learn` could never move it.
        per_copy = max(together - alone, alone / 10) / (copies - 1)
        return cls(max(alone - per_copy, alone / 10), per_copy / tokens)

    def seconds(self, tokens: float) -> float:
        """The time that one call with so many tokens takes."""
        return self.fixed + tokens * self.per_token

    def tokens_in(self, seconds: float) -> float:
        """The tokens to give a call that should take about so long."""
        return max(seconds, _WORK_PER_FIXED_COST * self.fixed) / self.per_token

    def learn(self, tokens: int, seconds: float) -> None:
        """Correct each part by its share of the estimate, so that small calls teach the fixed
        part and large ones the other."""
        expected = self.seconds(tokens)
        step = _LEARNING_RATE * (min(seconds / expected, _MOST_SURPRISE) - 1)
        fixed_share = self.fixed / expected
        self.fixed *= 1 + step * fixed_share
        self.per_token *= 1 + step * (1 - fixed_share)
