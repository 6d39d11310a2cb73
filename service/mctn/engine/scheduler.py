"""Admits work by how much is already waiting, and sends it down the short or the long path."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from mctn.engine.batcher import Batcher
from mctn.engine.job import Job
from mctn.engine.scorer import PYTHON_SECONDS_PER_TOKEN, Scorer
from mctn.engine.turns import Turns
from mctn.schema import Prediction

T = TypeVar("T")

_SHORT_TOKENS = 200
# Python work this quick is not worth a hop to a thread.
_INLINE_SECONDS = 0.001


class Scheduler:
    """Call its methods on the event loop, and `release` each job at its end."""

    def __init__(self, threads: int, max_short_wait: float, max_long_wait: float) -> None:
        self.short = Batcher(threads, max_short_wait)
        self.long = Turns(threads, max_long_wait)

    async def prepare(
        self, job: Job, seconds: float, work: Callable[[], T], scoring_seconds: float = 0.0
    ) -> T:
        """Do about so many seconds of Python, such as parsing, ahead of the job's scoring.

        Raises Overloaded unless there is time for both.
        """
        self.long.admit(job, seconds + scoring_seconds, first_step=seconds)
        return await self.long.step(job, seconds, work)

    def score(
        self, job: Job, scorer: Scorer, inputs: Sequence[Any], tokens: Sequence[int]
    ) -> Awaitable[list[Prediction]]:
        """Score inputs of about so many `tokens` each. Raises Overloaded if there is no time."""
        total = sum(tokens)
        if total > _SHORT_TOKENS:
            return self.long.score(job, scorer, inputs, tokens)
        return self.short.submit(job, scorer, inputs, total)

    async def finish(self, job: Job, tokens: int, work: Callable[[], T]) -> T:
        """Make an answer from the predictions for so many tokens. This is never refused."""
        seconds = tokens * PYTHON_SECONDS_PER_TOKEN
        return work() if seconds < _INLINE_SECONDS else await self.long.step(job, seconds, work)

    def release(self, job: Job) -> None:
        """Stop counting the job's work against other jobs."""
        self.long.release(job)
