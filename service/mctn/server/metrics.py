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

from mctn.model import Model
from mctn.schema import LABELS, Prediction

_MILLISECONDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 5, 7.5, 10, 15, 25, 50, 100, 250, 500)
_SECONDS = (*(round(limit / 1000, 6) for limit in _MILLISECONDS), 1, 2.5, 5, 10, 30, 60)
_SIZES = tuple(2**power for power in range(12))


class Metrics:
    def __init__(self, models: Iterable[Model]) -> None:
        self._registry = CollectorRegistry()
        counter = partial(Counter, registry=self._registry)
        gauge = partial(Gauge, registry=self._registry, multiprocess_mode="livesum")
        histogram = partial(Histogram, registry=self._registry, buckets=_SECONDS)

        # `labels` takes several microseconds to find a series, so each is looked up once.
        self._requests = cache(
            counter("mctn_requests", "Requests answered.", ["route", "status"]).labels
        )
        self._predictions = cache(
            counter("mctn_predictions", "Items scored.", ["model", "label"]).labels
        )
        self._duration = cache(
            histogram("mctn_request_duration_seconds", "Headers to answer.", ["route"]).labels
        )
        self.queue_duration = cache(
            histogram("mctn_queue_duration_seconds", "A request's wait.", ["model"]).labels
        )
        self._inference_duration = cache(
            histogram("mctn_inference_duration_seconds", "A batch's run.", ["model"]).labels
        )
        self._batch_size = cache(
            histogram("mctn_batch_size", "Pieces in a batch.", ["model"], buckets=_SIZES).labels
        )
        self.queue_depth = gauge("mctn_queue_depth", "Requests admitted, not done.", ["queue"])
        self.queue_work = gauge("mctn_queue_work_seconds", "Their estimated work.", ["queue"])
        self.queue_limit = gauge("mctn_queue_limit_seconds", "Work allowed to wait.", ["queue"])
        self.bytes_in_flight = gauge("mctn_bytes_in_flight", "Bytes of large bodies held.")
        self.threads = gauge("mctn_inference_threads", "Threads that can run a model at once.")
        gauge("mctn_workers", "Worker processes.").set(1)
        # The library's own process metrics do not work with several workers.
        self._memory = gauge("process_resident_memory_bytes", "Resident memory of the workers.")
        self._cpu = counter("process_cpu_seconds", "CPU time of the workers.")
        self._cpu_counted = 0.0

        labels = ["model", "version", "device"]
        info = gauge("mctn_model_info", "A model served.", labels, multiprocess_mode="livemax")
        # A series must exist at zero for `rate` to see its first increase.
        for model in models:
            info.labels(model.name, model.version, model.device).set(1)
            for label in (*LABELS, "unscored"):
                self._predictions(model.name, label)
        for status in (200, 429, 500):
            self._requests("/predict", status)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._duration(route).observe(seconds)

    def count_batch(self, model: str, size: int, seconds: float) -> None:
        self._batch_size(model).observe(size)
        self._inference_duration(model).observe(seconds)

    def count_predictions(self, model: str, predictions: Sequence[Prediction]) -> None:
        labels = [prediction.label or "unscored" for prediction in predictions]
        for label in set(labels):
            self._predictions(model, label).inc(labels.count(label))

    def sample_process(self) -> None:
        cpu = time.process_time()
        self._cpu.inc(cpu - self._cpu_counted)
        self._cpu_counted = cpu
        with suppress(OSError):
            pages = int(Path("/proc/self/statm").read_bytes().split()[1])
            self._memory.set(pages * mmap.PAGESIZE)

    def render(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        all_workers = CollectorRegistry()
        MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
        return generate_latest(all_workers)
