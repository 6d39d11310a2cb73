import json
import logging
import select
import warnings

import httpx
import pytest
from bad_requests import MARKER, REFUSED
from http_probes import connect, post, post_head
from serving import serving

from mctn.server.monitoring.logs import json_logs


def test_no_path_puts_users_text_in_the_log():
    key = {"authorization": "Bearer secret"}
    limits = (
        "--client-timeout",
        0.5,
        "--max-body-bytes",
        1_000_000,
        "--max-long-queue-seconds",
        0.001,
    )
    with serving("--model", "fast", *limits, env={"MCTN_API_KEY": "secret"}) as server:
        with httpx.Client(base_url=server.url, headers=key, timeout=30) as client:
            for request, status, _ in REFUSED.values():
                assert client.request(**request).status_code == status
            scored = client.post(f"/predict?{MARKER}", json={"text": f"I loved {MARKER}"})
            live = {"transcript": [{"speaker": MARKER, "text": f"I loved {MARKER}"}], "state": ""}
            state = client.post("/predict", json=live).json()["state"]
            client.post("/predict", json=live | {"state": state, "customer": MARKER})
            client.post("/predict", content=MARKER * 200_000)
            client.post("/predict", content=MARKER, headers={"authorization": f"Bearer {MARKER}"})
            form = {"content-type": "multipart/form-data"}
            assert client.post("/predict", content=MARKER, headers=form).status_code == 400
            client.get(f"/docs/static/{MARKER}")
        authorised = "Authorization: Bearer secret"
        long_job = post({"texts": [f"I loved {MARKER}"] * 30_000}, authorised)
        with connect(server) as departing, connect(server) as refused:
            departing.sendall(long_job)
            refused.sendall(long_job)
            select.select([departing, refused], [], [])
        for raw in (
            f"{MARKER} /{MARKER} HTTP/1.1\r\n\r\n".encode(),
            f"GET /{MARKER} HTTP/1.1\r\n{MARKER}: ".encode(),
            post_head(1000, authorised) + MARKER.encode(),
            post_head(None, authorised) + MARKER.encode() + b"\r\n",
        ):
            with connect(server) as connection:
                connection.sendall(raw)
                assert connection.recv(12).startswith(b"HTTP/1.1 4")
        server.stop()
        output = server.output()
    lines = [json.loads(line) for line in output.splitlines()]
    assert MARKER not in output
    assert "secret" not in output and state[:20] not in output
    assert "error" not in {line["level"] for line in lines}
    statuses = {line["status"] for line in lines if "status" in line}
    assert statuses == {200, 400, 401, 404, 405, 408, 413, 415, 422, 429, 499}
    (line,) = [line for line in lines if line.get("request_id") == scored.headers["x-request-id"]]
    assert line.items() >= {"route": "/predict", "status": 200, "model": "fast"}.items()


@pytest.fixture
def restored_logging():
    handlers, level = logging.root.handlers[:], logging.getLogger("mctn").level
    yield
    logging.root.handlers[:] = handlers
    logging.getLogger("mctn").setLevel(level)
    logging.captureWarnings(False)


@pytest.mark.anyio
async def test_faults_are_logged_by_place_and_not_by_message(
    client, catalogue, monkeypatch, capfd, restored_logging
):
    def fail(text, include, encode=catalogue.defaults["text"].encode):
        if text != MARKER:
            return encode(text, include)
        warnings.warn(text, stacklevel=1)
        logging.getLogger("some.library").error("Cannot read %s", text)
        raise KeyError(text)

    monkeypatch.setattr(catalogue.defaults["text"], "encode", fail)
    with json_logs("info"):
        answer = await client.post("/predict", json={"text": MARKER})
    output = capfd.readouterr().err
    line = json.loads(output.splitlines()[-1])
    assert MARKER not in output + answer.text
    assert (line["status"], line["exception"]) == (500, "KeyError")
    assert line["traceback"][-1].endswith("in fail")
