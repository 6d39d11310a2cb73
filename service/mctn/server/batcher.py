"""Short requests share a batch: whatever is already waiting runs together, with no timer."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from time import perf_counter

from mctn.engine.graph import Piece
from mctn.server.exchange import Exchange
from mctn.server.refusals import client_left
from mctn.server.runner import Runner

# A batch this quick runs on the event loop, where it saves a hop to a thread and back.
_INLINE_SECONDS = 0.001
# A longer batch gains nothing, and keeps its first request waiting for its last.
_BATCH_SECONDS = 0.01

Outcome = list[float] | Exception


@dataclass(slots=True)
class _Job:
    exchange: Exchange
    pieces: Sequence[Piece]
    tokens: int
    queued: float
    scores: asyncio.Future[list[float]]


class Batcher:
    def __init__(self, runner: Runner, pool: Executor, threads: int) -> None:
        self.runner = runner
        self.requests = 0
        self._pool = pool
        self._threads = threads
        # A GPU call may wait behind another thread's, however small it is.
        self._inline_seconds = _INLINE_SECONDS if runner.model.device == "cpu" else 0.0
        self._waiting: deque[_Job] = deque()
        self._tokens = 0
        self._running = 0

    @property
    def seconds(self) -> float:
        """The estimated work that is waiting or running."""
        return self._tokens * self.runner.seconds_per_token

    def submit(self, exchange: Exchange, pieces: Sequence[Piece]) -> asyncio.Future[list[float]]:
        loop = asyncio.get_running_loop()
        job = _Job(exchange, pieces, sum(map(len, pieces)), perf_counter(), loop.create_future())
        if not self._waiting:
            # Every request that has already arrived gets its turn on the loop before this does.
            loop.call_soon(self._dispatch)
        self._waiting.append(job)
        self._tokens += job.tokens
        self.requests += 1
        return job.scores

    def _dispatch(self) -> None:
        while self._waiting and self._running < self._threads:
            inline = self.seconds <= self._inline_seconds
            batch = self._take_batch()
            if inline:
                self._deliver(batch, self._run(batch))
            else:
                self._running += 1
                running = asyncio.get_running_loop().run_in_executor(self._pool, self._run, batch)
                running.add_done_callback(partial(self._finish, batch))

    def _take_batch(self) -> list[_Job]:
        room = _BATCH_SECONDS / self.runner.seconds_per_token
        batch: list[_Job] = []
        while self._waiting and room > 0:
            job = self._waiting.popleft()
            if job.exchange.abandoned:
                self._deliver([job], [client_left()])
            else:
                batch.append(job)
                room -= job.tokens
        return batch

    def _run(self, batch: list[_Job]) -> list[Outcome]:
        started = perf_counter()
        try:
            scores, seconds = self.runner.run([piece for job in batch for piece in job.pieces])
        except Exception as error:
            # Run each alone, so that only the request at fault fails.
            return [error] if len(batch) == 1 else [self._run([job])[0] for job in batch]
        outcomes: list[Outcome] = []
        end = 0
        for job in batch:
            job.exchange.queue_seconds = started - job.queued
            job.exchange.inference_seconds = seconds
            start, end = end, end + len(job.pieces)
            outcomes.append(scores[start:end])
        return outcomes

    def _finish(self, batch: list[_Job], running: asyncio.Future[list[Outcome]]) -> None:
        self._running -= 1
        self._deliver(batch, running.result())
        self._dispatch()

    def _deliver(self, batch: list[_Job], outcomes: list[Outcome]) -> None:
        self.requests -= len(batch)
        for job, outcome in zip(batch, outcomes, strict=True):
            self._tokens -= job.tokens
            if job.scores.cancelled():
                continue
            if isinstance(outcome, Exception):
                job.scores.set_exception(outcome)
            else:
                job.scores.set_result(outcome)
