"""Short jobs share a batch: whatever is already waiting is scored together, with no timer."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

from mctn.engine.job import Abandoned, Job, Overloaded
from mctn.engine.scorer import Scorer, pieces_of
from mctn.schema import Prediction

# A longer batch gains nothing, and keeps its first job waiting for its last.
_BATCH_SECONDS = 0.01
# Work this quick runs on the event loop, where it saves a hop to a thread and back. With one
# thread a whole batch may, since no second core could have shared the work.
_INLINE_SECONDS = 0.001
_BUSY = "too many requests are waiting"

Outcome = list[Prediction] | Exception


@dataclass(slots=True)
class _Entry:
    job: Job
    inputs: Sequence[Any]
    tokens: int
    seconds: float
    arrived: float
    result: asyncio.Future[list[Prediction]]


class Batcher:
    """A queue for each scorer. The queues take turns on threads that no long job uses."""

    def __init__(self, threads: int, max_wait_seconds: float) -> None:
        self.jobs = 0
        self._seconds = 0.0
        self._queues: defaultdict[Scorer, deque[_Entry]] = defaultdict(deque)
        self._pool = ThreadPoolExecutor(threads, "short")
        self._threads = self._free_threads = threads
        self._max_wait_seconds = max_wait_seconds
        self._inline_seconds = _INLINE_SECONDS if threads > 1 else _BATCH_SECONDS

    @property
    def wait_seconds(self) -> float:
        """The estimated work that is waiting or running, for each thread."""
        return self._seconds / self._threads

    def submit(
        self, job: Job, scorer: Scorer, inputs: Sequence[Any], tokens: int
    ) -> asyncio.Future[list[Prediction]]:
        """Queue inputs of about so many `tokens`. Raises Overloaded if the wait is too long."""
        if self._seconds > self._max_wait_seconds * self._threads:
            raise Overloaded(_BUSY)
        loop = asyncio.get_running_loop()
        if not self._queues:
            # A request takes one turn of the loop to be read, and another to get here. Waiting
            # for two lets all that have arrived by now share the batch.
            loop.call_soon(loop.call_soon, self._dispatch)
        seconds = scorer.seconds(tokens)
        entry = _Entry(job, inputs, tokens, seconds, perf_counter(), loop.create_future())
        self._queues[scorer].append(entry)
        self._seconds += seconds
        self.jobs += 1
        return entry.result

    def _dispatch(self) -> None:
        while self._queues and self._free_threads:
            scorer = next(iter(self._queues))
            # A GPU call may wait behind another thread's, however small it is.
            inline = scorer.on_cpu and scorer.pace.fixed + self._seconds <= self._inline_seconds
            batch = self._take_batch(scorer)
            if inline:
                self._deliver(batch, _score(scorer, batch))
                continue
            self._free_threads -= 1
            running = asyncio.get_running_loop().run_in_executor(self._pool, _score, scorer, batch)
            running.add_done_callback(partial(self._finish, batch))

    def _take_batch(self, scorer: Scorer) -> list[_Entry]:
        """What is left of the scorer's queue goes behind the other queues."""
        queue = self._queues.pop(scorer)
        room = scorer.pace.tokens_in(_BATCH_SECONDS)
        batch = []
        while queue and room > 0:
            entry = queue.popleft()
            if entry.job.abandoned:
                self._deliver([entry], [Abandoned()])
            else:
                batch.append(entry)
                room -= entry.tokens
        if queue:
            self._queues[scorer] = queue
        return batch

    def _finish(self, batch: list[_Entry], running: asyncio.Future[list[Outcome]]) -> None:
        self._free_threads += 1
        self._deliver(batch, running.result())
        self._refuse_overdue()
        self._dispatch()

    def _refuse_overdue(self) -> None:
        """Admission goes by an estimate. This keeps the limit when the estimate was wrong."""
        too_early = perf_counter() - self._max_wait_seconds
        for queue in self._queues.values():
            while queue and queue[0].arrived < too_early:
                self._deliver([queue.popleft()], [Overloaded(_BUSY)])

    def _deliver(self, batch: list[_Entry], outcomes: list[Outcome]) -> None:
        for entry, outcome in zip(batch, outcomes, strict=True):
            self._seconds -= entry.seconds
            if entry.result.cancelled():
                continue
            if isinstance(outcome, Exception):
                entry.result.set_exception(outcome)
            else:
                entry.result.set_result(outcome)
        self.jobs -= len(batch)
        if not self.jobs:
            self._seconds = 0.0  # Rounding would otherwise leave a remainder.


def _score(scorer: Scorer, batch: list[_Entry]) -> list[Outcome]:
    started = perf_counter()
    try:
        encoded = scorer.encode([item for entry in batch for item in entry.inputs], 0)
        outputs, seconds = scorer.timed_run(pieces_of(encoded))
        predictions = scorer.conclude(encoded, outputs)
    except Exception as error:
        # Score each alone, so that only the job at fault fails.
        return [error] if len(batch) == 1 else [_score(scorer, [entry])[0] for entry in batch]
    outcomes: list[Outcome] = []
    end = 0
    for entry in batch:
        entry.job.queue_seconds += started - entry.arrived
        entry.job.inference_seconds += seconds
        start, end = end, end + len(entry.inputs)
        outcomes.append(predictions[start:end])
    return outcomes
