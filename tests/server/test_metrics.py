"""Figures that are noted and added later must come out as the library's own would."""

import asyncio

import pytest
from prometheus_client import CollectorRegistry, Histogram, generate_latest

from mctn.server.monitoring.metrics import _SECONDS, Metrics

NAME = "mctn_request_duration_seconds"


def series(exposition):
    starts = tuple(f"{NAME}_{part}" for part in ("bucket", "count", "sum"))
    return [line for line in exposition.decode().splitlines() if line.startswith(starts)]


@pytest.mark.anyio
async def test_durations_fall_in_the_same_buckets_as_when_observed_one_by_one():
    metrics, registry = Metrics([]), CollectorRegistry()
    expected = Histogram(NAME, "", ["route"], registry=registry, buckets=_SECONDS)
    for durations in ([0.5, 0.0, 64.0, 0.5, 0.25], [], [2**-9, 1.0]):
        for seconds in durations:
            metrics.count_request("/predict", 200, seconds)
            expected.labels("/predict").observe(seconds)
        await asyncio.sleep(0)
    assert series(metrics.render()) == series(generate_latest(registry))
    assert b'mctn_requests_total{route="/predict",status="200"} 7.0' in metrics.render()
