"""Prometheus metrics. Label values come from fixed sets, never from a request."""

import itertools
import mmap
import time
from bisect import bisect_left
from collections.abc import Iterator, MutableSequence, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from mctn.predictor import Predictor
from mctn.schema import LABELS, Prediction
from mctn.server.monitoring.ledger import FIRST_FREE, Ledger

_MILLISECONDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_SECONDS = (*(round(limit / 1000, 6) for limit in _MILLISECONDS), 1, 2.5, 5, 10, 30, 60)
_SIZES = tuple(2**power for power in range(12))
_STATUSES = (200, 304, 400, 401, 404, 405, 408, 409, 413, 415, 422, 429, 431, 499, 500, 503)


@dataclass
class Family:
    """One metric. `places` says where in a worker's row each set of label values is kept."""

    kind: Any
    name: str
    help: str
    labels: list[str]
    places: dict[tuple[Any, ...], int]
    row: MutableSequence[float]
    # A histogram keeps a count for each bucket, a count for larger values, and then their sum.
    buckets: Sequence[float] = ()

    def add(self, labels: tuple[Any, ...], amount: float = 1) -> None:
        """Raise a counter."""
        self.row[self.places[labels]] += amount

    def set(self, labels: tuple[Any, ...], value: float) -> None:
        """Set a gauge."""
        self.row[self.places[labels]] = value

    def observe(self, labels: tuple[Any, ...], value: float) -> None:
        """Add a value to a histogram."""
        first = self.places[labels]
        self.row[first + bisect_left(self.buckets, value)] += 1
        self.row[first + len(self.buckets) + 1] += value


class Metrics(Collector):
    """Every worker lays its row out alike, so any of them can answer for all."""

    def __init__(
        self, ledger: Ledger, worker: int, models: Sequence[Predictor], routes: Sequence[str]
    ) -> None:
        self._ledger, self._row = ledger, ledger.row(worker)
        self._families: list[Family] = []
        self._used = FIRST_FREE
        self._cpu_counted = 0.0
        self._models = models
        names, queues = [model.name for model in models], ("short", "long")
        counter, gauge, histogram = CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
        add = self._add

        self._requests = add(counter, "mctn_requests", "Answers.", route=routes, status=_STATUSES)
        self._predictions = add(
            counter, "mctn_predictions", "Items scored.", model=names, label=(*LABELS, "unscored")
        )
        self._request_seconds = add(
            histogram, "mctn_request_duration_seconds", "Headers to answer.", _SECONDS, route=routes
        )
        self._queue_seconds = add(
            histogram, "mctn_queue_duration_seconds", "A request's wait.", _SECONDS, model=names
        )
        self._run_seconds = add(
            histogram, "mctn_inference_duration_seconds", "A batch's run.", _SECONDS, model=names
        )
        self._run_size = add(histogram, "mctn_batch_size", "A batch's pieces.", _SIZES, model=names)
        self.queue_depth = add(gauge, "mctn_queue_depth", "Requests admitted.", queue=queues)
        self.queue_work = add(gauge, "mctn_queue_work_seconds", "Their work.", queue=queues)
        self.queue_limit = add(gauge, "mctn_queue_limit_seconds", "Its limit.", queue=queues)
        self.bytes_in_flight = add(gauge, "mctn_bytes_in_flight", "Bytes of large bodies held.")
        self.threads = add(gauge, "mctn_inference_threads", "Threads that can run a model at once.")
        add(gauge, "mctn_workers", "Worker processes.").set((), 1)
        self._memory = add(gauge, "process_resident_memory_bytes", "The workers' resident memory.")
        self._cpu = add(counter, "process_cpu_seconds", "The workers' CPU time.")

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Record one answer."""
        self._requests.add((route, status))
        self._request_seconds.observe((route,), seconds)

    def count_scoring(self, model: str, predictions: Sequence[Prediction], waited: float) -> None:
        """Record what a model gave one request, and how long the request waited for it."""
        self._queue_seconds.observe((model,), waited)
        for prediction in predictions:
            self._predictions.add((prediction.model or model, prediction.label or "unscored"))

    def count_run(self, model: str, pieces: int, seconds: float) -> None:
        """Record one batch."""
        self._run_size.observe((model,), pieces)
        self._run_seconds.observe((model,), seconds)

    def sample_process(self) -> None:
        """Record this worker's CPU time and, on Linux, its memory."""
        cpu = time.process_time()
        self._cpu.add((), cpu - self._cpu_counted)
        self._cpu_counted = cpu
        with suppress(OSError):
            pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            self._memory.set((), pages * mmap.PAGESIZE)

    def render(self) -> bytes:
        """Every worker's metrics together, as Prometheus reads them."""
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        """Counts outlive their worker, and gauges do not."""
        of_all, of_serving = self._ledger.totals()
        for family in self._families:
            yield _metric(family, of_serving if family.kind is GaugeMetricFamily else of_all)
        labels = ["model", "version", "device"]
        info = GaugeMetricFamily("mctn_model_info", "A model served.", labels=labels)
        for model in self._models:
            info.add_metric([model.name, model.version, model.device], 1)
        yield info

    def _add(
        self, kind: Any, name: str, help: str, buckets: Sequence[float] = (), **labels: Any
    ) -> Family:
        places = {}
        for values in itertools.product(*labels.values()):
            places[values] = self._used
            self._used += len(buckets) + 2 if buckets else 1
        self._families.append(Family(kind, name, help, list(labels), places, self._row, buckets))
        return self._families[-1]


def _metric(family: Family, totals: Any) -> Metric:
    metric = family.kind(family.name, family.help, labels=family.labels)
    bounds = [*map(floatToGoString, family.buckets), "+Inf"]
    for values, first in family.places.items():
        numbers = totals[first : first + len(bounds)]
        # A series must exist at zero for `rate` to see its first increase, but most pairs of a
        # route and a status never occur.
        if "route" in family.labels and values[0] != "/predict" and not numbers.any():
            continue
        if family.buckets:
            counts = list(zip(bounds, numbers.cumsum(), strict=True))
            metric.add_metric(list(map(str, values)), counts, totals[first + len(bounds)])
        else:
            metric.add_metric(list(map(str, values)), numbers[0])
    result: Metric = metric
    return result
