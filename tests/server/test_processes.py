"""Starting, stopping and replacing real server processes."""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack

import httpx
import psutil
import pytest
from http_probes import connect, metric, post, post_head, read_answer
from serving import MCTN, free_port, serving, wait_until

from mctn.bundle import MANIFEST, SHIPPED, WEIGHTS

LONG_JOB = {"texts": ["The parcel came two days late and nobody would tell me why"] * 10_000}


def start_and_fail(*arguments, **environment):
    command = [*MCTN, "serve", "--port", str(free_port()), *map(str, arguments)]
    ended = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode != 0
    assert "Traceback" not in ended.stderr
    return ended.stderr.splitlines()[-1]


def begin_long_job(server, connection, body=LONG_JOB):
    connection.sendall(post(body))
    wait_until(lambda: metric(httpx.get(f"{server.url}/metrics").text, "mctn_queue_depth"))


def test_sigterm_finishes_accepted_work_despite_a_stalled_client():
    with (
        serving("--model", "fast", "--client-timeout", 600) as server,
        connect(server) as stalled,
        connect(server) as uploading,
        connect(server) as working,
    ):
        stalled.sendall(post_head(1000))
        uploading.sendall(post({"text": "fine"})[:-1])
        begin_long_job(server, working)
        server.process.terminate()
        wait_until(lambda: server.logs("stopping"))
        uploading.sendall(b"}")
        assert read_answer(uploading)[0] == 200
        assert len(read_answer(working)[1]["predictions"]) == len(LONG_JOB["texts"])
        assert read_answer(stalled)[0] == 408
        assert server.process.wait(30) == 0


@pytest.mark.parametrize(("workers", "stop"), [(1, signal.SIGTERM), (2, signal.SIGINT)])
def test_stopping_resets_no_waiting_connection(workers, stop):
    with serving("--model", "fast", "--workers", workers) as server, ExitStack() as stack:
        wait_until(lambda: len(server.logs("ready")) == workers)
        processes = [psutil.Process(line["pid"]) for line in server.logs("ready")]
        for process in processes:
            process.suspend()
        connections = [stack.enter_context(connect(server)) for _ in range(300)]
        for connection in connections:
            connection.sendall(post({"text": "fine"}))
        server.process.send_signal(stop)
        for process in processes:
            process.resume()
        assert {read_answer(connection)[0] for connection in connections} == {200}
        server.process.wait(30)


def test_draining_serves_on_but_is_not_ready():
    with serving(env={"MCTN_MODEL": "fast", "MCTN_DRAIN_SECONDS": "3"}) as server:
        server.process.terminate()
        wait_until(lambda: server.logs("stopping"))
        with httpx.Client(base_url=server.url) as client:
            assert client.get("/health/ready").status_code == 503
            assert client.get("/v2/health/ready").status_code == 503
            assert client.get("/health/live").status_code == 200
            answer = client.post("/predict", json={"text": "fine"})
        assert (answer.status_code, answer.headers["connection"]) == (200, "close")


ENDLESS_ENCODING = """
import mctn.predictor

def encode(model, text, include=(), encode=mctn.predictor.Predictor.encode):
    while text.startswith("endless"):
        pass
    return encode(model, text, include)

mctn.predictor.Predictor.encode = encode
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_the_shutdown_timeout_ends_even_a_step_that_would_never_end(patched, workers):
    options = ("--model", "fast", "--shutdown-timeout", 0.01, "--workers", workers)
    with serving(*options, env=patched(ENDLESS_ENCODING)) as server, connect(server) as job:
        begin_long_job(server, job, {"text": "endless " * 1000})
        server.process.terminate()
        assert read_answer(job)[0] == 503
        assert server.process.wait(30) == 0


def post_many(server, count):
    for _ in range(count):
        with connect(server) as connection:
            connection.sendall(post({"text": "superb"}))
            assert read_answer(connection)[0] == 200


def workers_once(server, count):
    """Every worker's pid, once so many have been ready."""
    wait_until(lambda: len(server.logs("ready")) >= count)
    return [line["pid"] for line in server.logs("ready")]


def test_several_workers_count_together_and_are_replaced():
    with serving("--model", "fast", "--workers", 2) as server:
        first, _ = workers_once(server, 2)
        post_many(server, 20)
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: server.logs("worker died"))
        post_many(server, 10)
        workers = workers_once(server, 3)
        exposition = httpx.get(f"{server.url}/metrics").text
        assert metric(exposition, "mctn_predictions_total", label="positive") == 30
        assert metric(exposition, "mctn_workers") == 2
        assert metric(exposition, "mctn_model_info") == 1
        assert server.stop() == 0
        assert not any(map(psutil.pid_exists, workers))


def test_scoring_goes_on_when_the_metrics_folder_is_deleted(tmp_path):
    with serving("--model", "fast", "--workers", 2, env={"TMPDIR": str(tmp_path)}) as server:
        workers = workers_once(server, 2)
        shutil.rmtree(tmp_path)
        post_many(server, 20)
        assert metric(httpx.get(f"{server.url}/metrics").text, "mctn_model_info") == 1
        for pid in workers:
            os.kill(pid, signal.SIGKILL)
        workers_once(server, 4)
        post_many(server, 10)
        exposition = httpx.get(f"{server.url}/metrics").text
        assert metric(exposition, "mctn_predictions_total", label="positive") == 10
        assert server.stop() == 0


def test_a_server_that_cannot_replace_a_worker_exits_with_the_cause(tmp_path):
    bundle = shutil.copytree(SHIPPED / "fast", tmp_path / "mine")
    with serving("--model", bundle, "--workers", 2) as server:
        wait_until(lambda: len(server.logs("ready")) == 2)
        (bundle / MANIFEST).unlink()
        os.kill(server.logs("ready")[0]["pid"], signal.SIGKILL)
        assert server.process.wait(60) == 1
        assert str(bundle) in server.output().splitlines()[-1]


def test_workers_stop_when_their_supervisor_is_killed(tmp_path):
    with serving("--model", "fast", "--workers", 2, env={"TMPDIR": str(tmp_path)}) as server:
        wait_until(lambda: len(server.logs("ready")) == 2)
        server.process.kill()
        wait_until(lambda: len(server.logs("stopping")) == 2)


@pytest.mark.parametrize(("workers", "fault"), [(1, "damaged"), (2, "damaged"), (2, "Upgrade")])
def test_a_bad_bundle_fails_the_start_by_name(tmp_path, workers, fault):
    bundle = shutil.copytree(SHIPPED / "fast", tmp_path / "mine")
    if fault == "damaged":
        (bundle / WEIGHTS).write_bytes(b"")
    else:
        (bundle / MANIFEST).write_text(json.dumps({"format_version": 99}))
    message = start_and_fail("--model", bundle, "--workers", workers)
    assert str(bundle) in message
    assert fault in message


def test_cuda_never_falls_back_to_the_cpu():
    assert "CUDA" in start_and_fail(MCTN_DEVICE="cuda", CUDA_VISIBLE_DEVICES="")


@pytest.mark.parametrize("key", ["", " \n"])
def test_a_blank_key_fails_the_start(key):
    assert "MCTN_API_KEY is set but blank" in start_and_fail(MCTN_API_KEY=key)


def test_serving_without_a_key_is_logged(server):
    assert "MCTN_API_KEY is not set" in server.output()


# What Windows lacks, taken away after the libraries, which ask by themselves, have loaded.
LIKE_WINDOWS = """
import ctypes, select, sys
sys.modules["uvloop"] = None
import fastapi, multiprocessing.connection, onnxruntime, prometheus_client, uvicorn
import uvicorn.loops.asyncio
sys.modules["resource"] = sys.modules["fcntl"] = None
del select.PIPE_BUF

def no_library(name):
    raise OSError(name)

ctypes.CDLL = no_library
from mctn.server.process import supervisor
supervisor.sys = type(sys)("sys")
vars(supervisor.sys).update(vars(sys), platform="win32")
"""


def test_one_worker_serves_without_what_windows_lacks(patched):
    environment = patched(LIKE_WINDOWS)
    with serving("--model", "fast", env=environment) as server, connect(server) as connection:
        connection.sendall(post({"text": "superb"}))
        connection.shutdown(socket.SHUT_WR)
        assert read_answer(connection)[1]["label"] == "positive"
        assert server.stop() == 0
        assert server.logs("request")
    assert "one worker" in start_and_fail("--workers", 2, **environment)


def test_a_bad_setting_or_a_taken_port_is_named():
    assert "MCTN_WORKERS" in start_and_fail(MCTN_WORKERS="0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in start_and_fail("--port", port)
