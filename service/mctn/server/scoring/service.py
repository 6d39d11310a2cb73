"""The way from a route to the models, through the limits and the scheduler."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from mctn.engine.cpus import available_cpus
from mctn.engine.scheduler import Scheduler
from mctn.pipeline import foreign_positions, with_rescored
from mctn.predictor import Part, Predictor
from mctn.schema import Prediction, Utterance
from mctn.server.bodies.forms import FORM
from mctn.server.bodies.options import Options
from mctn.server.http.exchange import Exchange
from mctn.server.monitoring.metrics import Metrics
from mctn.server.scoring.catalogue import Catalogue, Kind
from mctn.server.scoring.health import Health
from mctn.server.scoring.limits import check_characters, check_count, measure_files
from mctn.server.scoring.scorers import Scorers
from mctn.server.settings import Settings

T = TypeVar("T")

# These estimates are near enough to admit and slice work before it is done.
_CHARACTERS_PER_TOKEN = 5
_TOKENS_PER_ITEM = 3
_SECONDS_PER_BYTE = 5e-9  # To parse or measure it.
_READING_SECONDS_PER_CHARACTER = 3e-7
_FILE_CHARACTERS_PER_TOKEN = 8
# Parsing this much takes about a millisecond, which the event loop can spare.
_INLINE_BYTES = 256_000
# One thread prepares a batch while the other's is on the GPU. More would only queue there.
_CUDA_THREADS = 2


class Service:
    """One worker's models and scheduler."""

    def __init__(self, settings: Settings, catalogue: Catalogue, metrics: Metrics) -> None:
        self.settings, self.catalogue, self.metrics = settings, catalogue, metrics
        own_cpus = max(1, available_cpus() // settings.workers)
        on_cuda = any(model.device == "cuda" for model in catalogue.models.values())
        self._threads = settings.threads or (_CUDA_THREADS if on_cuda else own_cpus)
        self.scheduler = Scheduler(
            self._threads, settings.max_queue_seconds, settings.max_long_queue_seconds
        )
        self._scorers = Scorers(catalogue, metrics)
        self.health = Health(self._scorers.try_each)
        metrics.threads.set(self._threads)
        metrics.queue_limit.labels("short").set(settings.max_queue_seconds)
        metrics.queue_limit.labels("long").set(settings.max_long_queue_seconds)

    async def parse(self, exchange: Exchange, body: bytes, parse: Callable[[], T]) -> T:
        """Call `parse`, off the event loop if the body may take long."""
        # A form may be thousands of parts, however small it is.
        if len(body) <= _INLINE_BYTES and exchange.media_type != FORM:
            return parse()
        return await self.scheduler.prepare(exchange, len(body) * _SECONDS_PER_BYTE, parse)

    async def read_files(
        self, exchange: Exchange, model: Predictor, files: Sequence[bytes], read: Callable[[], T]
    ) -> T:
        """Call `read` if the files are within the limits, and there is time to score them too."""
        size = sum(map(len, files))
        measure = partial(measure_files, self.settings, files)
        characters = await self.scheduler.prepare(exchange, size * _SECONDS_PER_BYTE, measure)
        tokens = characters / _FILE_CHARACTERS_PER_TOKEN
        scoring = self._scorers.get(model, "text", ()).seconds(tokens)
        return await self.read(exchange, characters, read, scoring)

    def read(
        self, exchange: Exchange, characters: int, read: Callable[[], T], scoring: float = 0.0
    ) -> Awaitable[T]:
        """Cut so many characters into segments, off the event loop."""
        exchange.tokens += characters // _FILE_CHARACTERS_PER_TOKEN
        reading = characters * _READING_SECONDS_PER_CHARACTER
        return self.scheduler.prepare(exchange, reading, read, scoring)

    async def score(
        self,
        exchange: Exchange,
        model: Predictor,
        inputs: Sequence[Any],
        kind: Kind = "text",
        include: tuple[str, ...] = (),
    ) -> list[Prediction]:
        """A prediction for each text, utterance or GloVe sequence."""
        predictions = await self._schedule(exchange, model, inputs, kind, include)
        self.metrics.count_scoring(model.name, predictions, exchange.queue_seconds)
        return predictions

    async def score_texts(
        self, exchange: Exchange, texts: Sequence[str | None], options: Options
    ) -> tuple[list[Prediction], Predictor]:
        """Also gives the model. If none was named, texts in other languages get a second chance."""
        name = options.get("model")
        model, multilingual = self.catalogue.choose(name), self.catalogue.fallback(name)
        predictions = await self._schedule(exchange, model, texts, "text", options.include)
        if multilingual and (foreign := [texts[at] for at in foreign_positions(predictions)]):
            again = await self._schedule(exchange, multilingual, foreign, "text", options.include)
            predictions = with_rescored(predictions, again, multilingual)
        self.metrics.count_scoring(model.name, predictions, exchange.queue_seconds)
        return predictions, model

    def finish(self, exchange: Exchange, write: Callable[[], T]) -> Awaitable[T]:
        """Write the answer to what was read and scored, off the event loop if that was much."""
        return self.scheduler.finish(exchange, exchange.tokens, write)

    def sample(self) -> None:
        """Bring the queues' gauges up to date, which keeps them off the path of a request."""
        short, long = self.scheduler.short, self.scheduler.long.seconds_left
        self.metrics.queue_depth.labels("short").set(short.jobs)
        self.metrics.queue_depth.labels("long").set(len(long))
        self.metrics.queue_work.labels("short").set(short.wait_seconds)
        self.metrics.queue_work.labels("long").set(sum(long.values()) / self._threads)

    def _schedule(
        self,
        exchange: Exchange,
        model: Predictor,
        inputs: Sequence[Any],
        kind: Kind,
        include: tuple[str, ...],
    ) -> Awaitable[list[Prediction]]:
        exchange.log_fields["model"] = model.name
        # The parts of a turn are work, but the limits are on what the client sent.
        # An empty array may claim any number of sequences, so they are counted without a walk.
        sent = inputs if kind == "glove" else [item for item in inputs if type(item) is not Part]
        exchange.log_fields.setdefault("items", len(sent))
        check_count(self.settings, len(sent))
        if kind == "glove":
            tokens = [len(sequence) + _TOKENS_PER_ITEM for sequence in inputs]
        else:
            check_characters(self.settings, sum(map(_characters, sent)))
            tokens = [
                _characters(one) // _CHARACTERS_PER_TOKEN + _TOKENS_PER_ITEM for one in inputs
            ]
        exchange.tokens += sum(tokens)
        scorer = self._scorers.get(model, kind, include)
        return self.scheduler.score(exchange, scorer, inputs, tokens)


def _characters(item: str | Utterance | None) -> int:
    return len(item.text if isinstance(item, Utterance) else item or "")
