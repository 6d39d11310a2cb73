"""Long jobs run off the event loop, a slice at a time, and take turns."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

from mctn.engine.graph import Piece
from mctn.model import Encoded
from mctn.server.exchange import Exchange
from mctn.server.refusals import client_left, overloaded
from mctn.server.runner import Runner

T = TypeVar("T")

_SLICE_SECONDS = 0.05
_ENCODING_SLICE_TOKENS = 10_000
# A step that cannot be sliced, such as parsing, is heavy above this much input.
_HEAVY_BYTES = 500_000


class LongJobs:
    def __init__(self, threads: int, max_wait_seconds: float) -> None:
        # A job queues its next slices only when its last are done, so the pool's queue rotates.
        self._graphs = ThreadPoolExecutor(threads, "long")
        # The other steps hold the GIL, so more threads would only take it from the event loop.
        self._light = ThreadPoolExecutor(1, "light")
        # Heavy ones take long and need the most memory, so they go one at a time, on the side.
        self._heavy = ThreadPoolExecutor(1, "heavy")
        self._threads = threads
        self._max_wait_seconds = max_wait_seconds
        self.seconds_left: dict[Exchange, float] = {}

    def admit(self, exchange: Exchange, seconds: float) -> None:
        """Take on `seconds` of work until `release`, unless the others would delay it too long.

        Jobs take turns, so none delays this one by more than this one's own length.
        """
        self.release(exchange)
        longest = max(seconds, _SLICE_SECONDS)
        delays = [left if left < longest else longest for left in self.seconds_left.values()]
        wait = sum(delays) / self._threads
        if wait > self._max_wait_seconds:
            raise overloaded("too many long jobs are waiting", wait - self._max_wait_seconds)
        self.seconds_left[exchange] = seconds

    def release(self, exchange: Exchange) -> None:
        self.seconds_left.pop(exchange, None)

    def step(self, exchange: Exchange, work: Callable[[], T], size: int = 0) -> asyncio.Future[T]:
        """Do some Python work on `size` bytes in a thread."""
        return _submit(self._heavy if size > _HEAVY_BYTES else self._light, exchange, work)

    async def encode(
        self, exchange: Exchange, runner: Runner, inputs: Sequence[Any], tokens: Sequence[int]
    ) -> list[Encoded]:
        encoded: list[Encoded] = []
        for span in _slices(tokens, _ENCODING_SLICE_TOKENS):
            work = partial(runner.encode, inputs[span], span.start)
            # A large item ends its slice, so only the last can make the step heavy.
            encoded += await self.step(exchange, work, size=len(inputs[span.stop - 1]))
        return encoded

    async def run(self, exchange: Exchange, runner: Runner, pieces: Sequence[Piece]) -> list[float]:
        tokens = [len(piece) for piece in pieces]
        tokens_left = sum(tokens)
        spans = list(_slices(tokens, _SLICE_SECONDS / runner.seconds_per_token))
        scores: list[float] = []
        for first in range(0, len(spans), self._threads):
            turn = spans[first : first + self._threads]
            started = perf_counter()
            results = await asyncio.gather(
                *(_submit(self._graphs, exchange, partial(runner.run, pieces[at])) for at in turn)
            )
            running = max(seconds for _, seconds in results)
            exchange.inference_seconds += running
            exchange.queue_seconds += perf_counter() - started - running
            scores += [score for part, _ in results for score in part]
            tokens_left -= sum(tokens[turn[0].start : turn[-1].stop])
            self.seconds_left[exchange] = tokens_left * runner.seconds_per_token
        return scores


def _submit(
    pool: ThreadPoolExecutor, exchange: Exchange, work: Callable[[], T]
) -> asyncio.Future[T]:
    def unless_abandoned() -> T:
        if exchange.abandoned:
            raise client_left()
        return work()

    return asyncio.get_running_loop().run_in_executor(pool, unless_abandoned)


def _slices(sizes: Sequence[int], target: float) -> Iterator[slice]:
    """Runs of items, each ending with the item that brings it to the `target` size."""
    start = total = 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= target or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0
