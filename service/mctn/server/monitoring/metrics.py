"""Prometheus metrics. Label values come from fixed sets, never from a request."""

import mmap
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from mctn.predictor import Predictor
from mctn.schema import LABELS, Prediction

_MILLISECONDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_SECONDS = (*(round(limit / 1000, 6) for limit in _MILLISECONDS), 1, 2.5, 5, 10, 30, 60)
_SIZES = tuple(2**power for power in range(12))


class Metrics:
    """Several workers share theirs through files, in a folder that the supervisor names."""

    def __init__(self, models: Iterable[Predictor]) -> None:
        self._registry = CollectorRegistry()
        counter = partial(Counter, registry=self._registry)
        gauge = partial(Gauge, registry=self._registry, multiprocess_mode="livesum")
        histogram = partial(Histogram, registry=self._registry, buckets=_SECONDS)

        requests = counter("mctn_requests", "Requests answered.", ["route", "status"])
        predictions = counter("mctn_predictions", "Items scored.", ["model", "label"])
        durations = histogram("mctn_request_duration_seconds", "Headers to answer.", ["route"])
        waits = histogram("mctn_queue_duration_seconds", "A request's wait.", ["model"])
        runs = histogram("mctn_inference_duration_seconds", "A batch's run.", ["model"])
        sizes = histogram("mctn_batch_size", "A batch's pieces.", ["model"], buckets=_SIZES)
        # `labels` takes several microseconds to find a series, so each is looked up once.
        self._requests, self._predictions = cache(requests.labels), cache(predictions.labels)
        self._durations, self._waits = cache(durations.labels), cache(waits.labels)
        self._runs, self._sizes = cache(runs.labels), cache(sizes.labels)

        self.queue_depth = gauge("mctn_queue_depth", "Requests admitted.", ["queue"])
        self.queue_work = gauge("mctn_queue_work_seconds", "Their estimated work.", ["queue"])
        self.queue_limit = gauge("mctn_queue_limit_seconds", "Work allowed to wait.", ["queue"])
        self.bytes_in_flight = gauge("mctn_bytes_in_flight", "Bytes of large bodies held.")
        self.threads = gauge("mctn_inference_threads", "Threads that can run a model at once.")
        gauge("mctn_workers", "Worker processes.").set(1)
        # The library's own process metrics do not work with several workers.
        self._memory = gauge("process_resident_memory_bytes", "The workers' resident memory.")
        self._cpu = counter("process_cpu_seconds", "The workers' CPU time.")
        self._cpu_counted = 0.0

        # A series must exist at zero for `rate` to see its first increase. Making one of each
        # type also opens every file now, so that no request depends on the folder.
        labels = ["model", "version", "device"]
        info = gauge("mctn_model_info", "A model served.", labels, multiprocess_mode="livemax")
        for model in models:
            info.labels(model.name, model.version, model.device).set(1)
            for label in (*LABELS, "unscored"):
                self._predictions(model.name, label)
        for status in (200, 429, 500, 503):
            self._requests("/predict", status)
        self._durations("/predict")

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Record one answer."""
        self._requests(route, status).inc()
        self._durations(route).observe(seconds)

    def count_scoring(self, model: str, predictions: Sequence[Prediction], waited: float) -> None:
        """Record what a model gave one request, and how long the request waited for it."""
        self._waits(model).observe(waited)
        series = [(each.model or model, each.label or "unscored") for each in predictions]
        for labels in set(series):
            self._predictions(*labels).inc(series.count(labels))

    def count_run(self, model: str, pieces: int, seconds: float) -> None:
        """Record one batch."""
        self._sizes(model).observe(pieces)
        self._runs(model).observe(seconds)

    def sample_process(self) -> None:
        """Record this worker's CPU time and, on Linux, its memory."""
        cpu = time.process_time()
        self._cpu.inc(cpu - self._cpu_counted)
        self._cpu_counted = cpu
        with suppress(OSError):
            pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            self._memory.set(pages * mmap.PAGESIZE)

    def render(self) -> bytes:
        """Every worker's metrics together. One that has no files answers for itself."""
        folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
        if not (folder and Path(folder, f"counter_{os.getpid()}.db").exists()):
            return generate_latest(self._registry)
        return generate_latest(MultiProcessCollector(None))  # type: ignore[no-untyped-call]
