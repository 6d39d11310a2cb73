"""A GPU that fails is stood in for by the error that the engine raises for one."""

import asyncio

import httpx
import pytest
from serving import serving, wait_until

from mctn.errors import DeviceError

CAUSE = "CUDA failure 700: an illegal memory access was encountered"
PROBES = ("/health/live", "/health/ready", "/v2/health/live", "/v2/models/fast/ready")
FAILING_DEVICE = f"""
import pathlib, mctn.engine.graph, mctn.server.scoring.health as health
from mctn.errors import DeviceError

def run(graph, pieces, run=mctn.engine.graph.Graph.run):
    if pathlib.Path(__file__).with_name("broken").exists():
        raise DeviceError("device_failed", "{CAUSE}")
    return run(graph, pieces)

mctn.engine.graph.Graph.run, health._TRIALS = run, 3
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_a_lasting_failure_fails_the_probes_and_then_the_server(patched, tmp_path, workers):
    environment = patched(FAILING_DEVICE)
    with serving("--model", "fast", "--workers", workers, env=environment) as server:
        wait_until(lambda: len(server.logs("ready")) == workers)
        (tmp_path / "broken").touch()
        with httpx.Client(base_url=server.url) as client:
            answer = client.post("/predict", json={"text": "fine"})
            assert (answer.status_code, answer.json()["error"]["code"]) == (503, "device_failed")
            wait_until(lambda: server.logs(CAUSE))
            assert {client.get(probe).status_code for probe in PROBES} == {503}
        assert server.process.wait(60) == 1
        assert server.output().endswith(f"mctn: {CAUSE}\n")


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("failure", "status"),
    [
        (DeviceError("device_failed", "CUDA failure 2: out of memory"), 503),
        (RuntimeError("Failed to allocate memory for requested buffer"), 500),
    ],
)
async def test_any_failure_of_the_runs_fails_the_probes_until_it_passes(
    client_with, fast, monkeypatch, failure, status
):
    def run(pieces, run=fast.run):
        if full:
            raise failure
        return run(pieces)

    full = False
    monkeypatch.setattr(fast, "run", run)
    monkeypatch.setattr("mctn.server.scoring.health._SECONDS_BETWEEN_TRIALS", 0.2)
    async with client_with(fast) as client, asyncio.timeout(30):
        full = True
        assert (await client.post("/predict", json={"text": "fine"})).status_code == status
        while (probe := await client.get("/health/ready")).is_success:
            await asyncio.sleep(0.01)
        assert probe.json()["error"] == {"code": "device_failed", "message": str(failure)}
        full = False
        while not (await client.get("/health/ready")).is_success:
            await asyncio.sleep(0.01)
        assert (await client.post("/predict", json={"text": "fine"})).is_success
