"""Admits work by how much is already waiting, and sends it down the short or the long path."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from mctn.engine.cpus import available_cpus
from mctn.model import Model
from mctn.predictor import Encoded
from mctn.schema import Prediction
from mctn.server.batcher import Batcher
from mctn.server.bodies import Body
from mctn.server.catalogue import Catalogue
from mctn.server.exchange import Exchange
from mctn.server.limits import check_count, check_texts
from mctn.server.long_jobs import LongJobs
from mctn.server.metrics import Metrics
from mctn.server.refusals import overloaded
from mctn.server.runner import Kind, Runner
from mctn.server.settings import Settings

T = TypeVar("T")

# Up to these sizes, encoding and parsing each take under about a millisecond.
_SHORT_TOKENS = 200
INLINE_BYTES = 256_000
_PARSING_SECONDS_PER_BYTE = 5e-9
# What a transcript with no time stamps has. The estimate is replaced once it is read.
_TRANSCRIPT_BYTES_PER_TOKEN = 8
# One thread prepares a batch while the other's is on the GPU. More would only queue there.
_CUDA_THREADS = 2


class Scheduler:
    def __init__(self, catalogue: Catalogue, settings: Settings, metrics: Metrics) -> None:
        self.settings = settings
        self._metrics = metrics
        own_cpus = max(1, available_cpus() // settings.workers)
        on_cuda = any(model.device == "cuda" for model in catalogue.models.values())
        self._threads = settings.threads or (_CUDA_THREADS if on_cuda else own_cpus)
        self._long = LongJobs(self._threads, settings.max_long_queue_seconds)
        # Short requests have threads of their own, so they never wait for a long job's slice.
        pool = ThreadPoolExecutor(self._threads, "short")
        self._batchers = {
            (model.name, kind): Batcher(Runner(model, kind, metrics), pool, self._threads)
            for model, kind in catalogue.uses()
        }
        metrics.threads.set(self._threads)
        metrics.queue_limit.labels("short").set(settings.max_queue_seconds)
        metrics.queue_limit.labels("long").set(settings.max_long_queue_seconds)

    async def parse(self, exchange: Exchange, parse: Callable[[Body], T], body: Body) -> T:
        """Parse a body that is too large for the event loop."""
        self._long.admit(exchange, len(body) * _PARSING_SECONDS_PER_BYTE)
        return await self._long.step(exchange, partial(parse, body), len(body))

    async def read(self, exchange: Exchange, model: Model, read: Callable[[], T], size: int) -> T:
        """Read a transcript of `size` bytes, if there will be time to score it."""
        pace = self._batchers[model.name, "text"].runner.seconds_per_token
        self._long.admit(exchange, size / _TRANSCRIPT_BYTES_PER_TOKEN * pace)
        return await self._long.step(exchange, read, size)

    async def score(
        self,
        exchange: Exchange,
        model: Model,
        kind: Kind,
        inputs: Sequence[Any],
        render: Callable[[list[Prediction]], T],
    ) -> T:
        """Score the inputs and `render` their predictions, off the loop if there are many."""
        exchange.log_fields = {"model": model.name, "items": len(inputs)}
        check_count(self.settings, len(inputs))
        if kind == "text":
            check_texts(self.settings, inputs)
        batcher = self._batchers[model.name, kind]
        runner = batcher.runner
        tokens = runner.estimate_tokens(inputs)
        short = sum(tokens) <= _SHORT_TOKENS
        if short:
            self._admit_short()
            encoded = runner.encode(inputs)
        else:
            self._long.admit(exchange, sum(tokens) * runner.seconds_per_token)
            encoded = await self._long.encode(exchange, runner, inputs, tokens)
        pieces = [piece for item in encoded if isinstance(item, list) for piece in item]
        if short:
            return self._conclude(
                exchange, model, encoded, await batcher.submit(exchange, pieces), render
            )
        scores = await self._long.run(exchange, runner, pieces)
        conclude = partial(self._conclude, exchange, model, encoded, scores, render)
        return await self._long.step(exchange, conclude)

    def release(self, exchange: Exchange) -> None:
        self._long.release(exchange)

    def sample_queues(self) -> None:
        batchers, jobs = self._batchers.values(), self._long.seconds_left
        self._metrics.queue_depth.labels("short").set(sum(each.requests for each in batchers))
        self._metrics.queue_depth.labels("long").set(len(jobs))
        self._metrics.queue_work.labels("short").set(self._short_wait())
        self._metrics.queue_work.labels("long").set(sum(jobs.values()) / self._threads)

    def _short_wait(self) -> float:
        return sum([batcher.seconds for batcher in self._batchers.values()]) / self._threads

    def _admit_short(self) -> None:
        if self._short_wait() > self.settings.max_queue_seconds:
            raise overloaded("too many requests are waiting", retry_seconds=1)

    def _conclude(
        self,
        exchange: Exchange,
        model: Model,
        encoded: list[Encoded],
        scores: list[float],
        render: Callable[[list[Prediction]], T],
    ) -> T:
        predictions = model.conclude(encoded, scores)
        self._metrics.count_predictions(model.name, predictions)
        self._metrics.queue_duration(model.name).observe(exchange.queue_seconds)
        return render(predictions)
