"""Long jobs run off the event loop, a slice at a time, and take turns."""

import asyncio
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

from mctn.engine.graph import Output, Piece
from mctn.engine.job import Abandoned, Job, Overloaded
from mctn.engine.scorer import Encoded, Scorer, pieces_of
from mctn.schema import Prediction

T = TypeVar("T")

_SLICE_SECONDS = 0.05
# A step that cannot be sliced, such as reading a file, waits only behind steps of like length.
# These are the lengths at which the next lane begins.
_LANE_SECONDS = (0.02, 0.2)


@dataclass
class _Lane:
    """One thread, since steps hold the GIL, and the longest also need the most memory."""

    pool: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1, "step"))
    seconds: float = 0.0


class Turns:
    """The long jobs that have been admitted, with the seconds of work that each has left."""

    def __init__(self, threads: int, max_wait_seconds: float) -> None:
        self.seconds_left: dict[Job, float] = {}
        # A job queues its next slices only when its last are done, so the pool's queue rotates.
        self._graphs = ThreadPoolExecutor(threads, "long")
        self._lanes = [_Lane() for _ in range(len(_LANE_SECONDS) + 1)]
        self._threads = threads
        self._max_wait_seconds = max_wait_seconds

    def admit(self, job: Job, seconds: float, first_step: float = 0.0) -> None:
        """Take on `seconds` of work until `release`. Raises Overloaded if the other jobs would
        delay it too long, or would delay a `first_step` of so many seconds.

        Jobs take turns, so none delays this one by more than this one's own length.
        """
        self.release(job)
        longest = max(seconds, _SLICE_SECONDS)
        wait = sum(min(left, longest) for left in self.seconds_left.values()) / self._threads
        if first_step and self.seconds_left:
            wait = max(wait, self._lane(first_step).seconds)
        if wait > self._max_wait_seconds:
            raise Overloaded("too many long jobs are waiting", wait - self._max_wait_seconds)
        self.seconds_left[job] = seconds

    def release(self, job: Job) -> None:
        """Forget the job's work, if it had any."""
        self.seconds_left.pop(job, None)

    async def step(self, job: Job, seconds: float, work: Callable[[], T]) -> T:
        """Do about so many seconds of Python in a thread."""
        lane = self._lane(seconds)
        lane.seconds += seconds
        try:
            return await _submit(lane.pool, job, work)
        finally:
            lane.seconds -= seconds

    async def score(
        self, job: Job, scorer: Scorer, inputs: Sequence[Any], tokens: Sequence[int]
    ) -> list[Prediction]:
        """Admit and score inputs of about so many `tokens` each."""
        self.admit(job, scorer.seconds(sum(tokens)))
        python = [count * scorer.python_seconds_per_token for count in tokens]
        spans = list(_slices(python, _LANE_SECONDS[0] / 2))
        encoded: list[Encoded] = []
        for span in spans:
            encode = partial(scorer.encode, inputs[span], span.start)
            encoded += await self.step(job, sum(python[span]), encode)
        outputs = iter(await self._run(job, scorer, pieces_of(encoded)))
        predictions: list[Prediction] = []
        for span in spans:
            conclude = partial(scorer.conclude, encoded[span], outputs)
            predictions += await self.step(job, sum(python[span]), conclude)
        return predictions

    async def _run(self, job: Job, scorer: Scorer, pieces: Sequence[Piece]) -> list[Output]:
        tokens = [len(piece) for piece in pieces]
        tokens_left = sum(tokens)
        spans = list(_slices(tokens, scorer.pace.tokens_in(_SLICE_SECONDS)))
        outputs: list[Output] = []
        for first in range(0, len(spans), self._threads):
            self.seconds_left[job] = scorer.seconds(tokens_left)
            turn = spans[first : first + self._threads]
            started = perf_counter()
            results = await asyncio.gather(
                *(_submit(self._graphs, job, partial(scorer.timed_run, pieces[at])) for at in turn)
            )
            running = max(seconds for _, seconds in results)
            job.inference_seconds += running
            job.queue_seconds += perf_counter() - started - running
            outputs += [output for part, _ in results for output in part]
            tokens_left -= sum(tokens[turn[0].start : turn[-1].stop])
            job.share_scored = len(outputs) / len(pieces)
        return outputs

    def _lane(self, seconds: float) -> _Lane:
        return self._lanes[bisect(_LANE_SECONDS, seconds)]


def _submit(pool: ThreadPoolExecutor, job: Job, work: Callable[[], T]) -> asyncio.Future[T]:
    def unless_abandoned() -> T:
        if job.abandoned:
            raise Abandoned
        return work()

    return asyncio.get_running_loop().run_in_executor(pool, unless_abandoned)


def _slices(sizes: Sequence[float], target: float) -> Iterator[slice]:
    """Runs of items, each ending with the item that brings it to the `target` size."""
    start, total = 0, 0.0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= target or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0
