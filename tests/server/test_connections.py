"""Slow, departed and unusual clients, against a real server."""

import json
import re
import select
import socket
import urllib.error
import urllib.request

import httpx
import psutil
import pytest
from http_probes import connect, metric, npy, post, post_head, read_answer
from serving import wait_until


def measure(server, name, **labels):
    return metric(httpx.get(f"{server.url}/metrics").text, name, **labels)


@pytest.mark.parametrize(
    "start", [b"POST /predict HTTP/1.1\r\nHost: ", post_head(1000), post_head(None) + b"fff\r\n"]
)
@pytest.mark.parametrize("trickle", [b"", b"a"])
def test_a_slow_sender_gets_408(server, start, trickle):
    with connect(server) as connection:
        connection.sendall(start)
        for _ in range(100):
            if select.select([connection], [], [], 0.2)[0]:
                break
            connection.sendall(trickle)
        status, answer = read_answer(connection)
    assert (status, answer["error"]["code"]) == (408, "request_timeout")


def test_a_silent_connection_is_closed_and_one_between_requests_is_not(server):
    with connect(server) as kept:
        kept.sendall(post({"text": "fine"}))
        assert read_answer(kept)[0] == 200
        for _ in range(2):
            with connect(server) as silent:
                assert silent.recv(1) == b""
        kept.sendall(post({"text": "fine"}))
        assert read_answer(kept)[0] == 200


def test_a_steady_upload_may_outlast_the_timeout(server):
    body = b'{"text": "fine"}' + b" " * 200_000
    with connect(server) as connection:
        connection.sendall(post_head(len(body)))
        for start in range(0, len(body), 20_000):
            assert not select.select([connection], [], [], 0.2)[0]
            connection.sendall(body[start : start + 20_000])
        assert read_answer(connection)[0] == 200


def test_a_client_that_never_reads_is_dropped(server):
    def held():
        sockets = psutil.Process(server.process.pid).net_connections()
        return connection.getsockname() in [each.raddr for each in sockets]

    with connect(server) as connection:
        connection.sendall(post({"texts": [""] * 50_000}))
        connection.recv(1)
        assert held()
        wait_until(lambda: not held())


def test_a_declared_size_is_refused_before_the_body_is_sent(server):
    with connect(server) as connection:
        connection.sendall(post_head(10**12, "Expect: 100-continue"))
        assert read_answer(connection)[0] == 413


def test_clients_that_send_everything_first_still_get_their_413(server):
    chunks = (b" " * 1_000_000 for _ in range(30))
    assert httpx.post(f"{server.url}/predict", content=chunks).status_code == 413
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.urlopen(f"{server.url}/predict", b" " * 30_000_000)
    assert measure(server, "mctn_bytes_in_flight") == 0


def test_broken_http_and_endless_headers_get_json_refusals(server):
    with connect(server) as connection:
        connection.sendall(b"not http\r\n\r\n")
        assert read_answer(connection)[1]["error"]["code"] == "invalid_http"
    with connect(server) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: ")
        while not select.select([connection], [], [], 0.05)[0]:
            connection.sendall(b"a" * 30_000)
        assert read_answer(connection)[0] == 431


def test_an_offer_to_upgrade_keeps_the_body(server):
    with connect(server) as connection:
        for _ in range(2):
            connection.sendall(post({"text": "superb"}, "Connection: Upgrade", "Upgrade: h2c"))
            assert read_answer(connection)[1]["label"] == "positive"


def test_pipelined_requests_are_answered_in_order(server):
    texts = {"superb " * 300: b"positive", "terrible": b"negative", "wonderful": b"positive"}
    with connect(server) as connection:
        requests = [post({"text": text}) for text in texts]
        connection.sendall(b"".join([*requests, post({}, "Connection: close")]))
        answers = connection.makefile("rb").read()
    assert re.findall(rb'"label":"(\w+)"', answers) == list(texts.values())


@pytest.mark.parametrize(
    ("requests", "statuses"),
    [
        (post({"text": "superb"}), [200]),
        (post({"texts": ["superb"] * 3000, "model": "fast"}, "Expect: 100-continue"), [200]),
        (post({"text": " "}), [422]),
        (b"GET /metrics HTTP/1.0\r\n\r\n", [200]),
        (post({"text": "superb " * 300}) + post({}) + post({"text": "fine"}), [200, 422, 200]),
        (post({"text": "cut short"})[:-1], []),
    ],
    ids=["short", "long", "refused", "probe", "pipelined", "unfinished"],
)
def test_a_client_that_closes_its_sending_side_is_answered(server, requests, statuses):
    with connect(server) as connection:
        connection.sendall(requests)
        connection.shutdown(socket.SHUT_WR)
        answers = connection.makefile("rb").read()
    assert [int(code) for code in re.findall(rb"HTTP/1.1 ([2-5]\d\d) ", answers)] == statuses
    assert answers.count(b"HTTP/1.1") == len(statuses) + answers.count(b"100 Continue")


def test_head_works_for_probes(server):
    assert httpx.head(f"{server.url}/health/ready").status_code == 200


def test_work_for_a_departed_client_is_dropped(server):
    texts = ["The parcel came two days late and nobody would tell me why"] * 50_000
    before = measure(server, "mctn_batch_size_sum")
    with connect(server) as connection:
        connection.sendall(post({"texts": texts}))
        wait_until(lambda: measure(server, "mctn_batch_size_sum") > before)
    wait_until(lambda: measure(server, "mctn_queue_depth") == 0)
    assert measure(server, "mctn_batch_size_sum") - before < len(texts) / 2


def test_no_way_to_an_empty_batch_stops_the_server(server, vectors):
    for _ in range(50):
        with connect(server) as connection:
            connection.sendall(post({"text": "gone before the answer", "model": "fast"}))
    bodies = [{"texts": []}, {"texts": ["", "…"]}, {"texts": [""] * 500}, {"glove": [[], []]}]
    with httpx.Client(base_url=server.url, params={"model": "fast"}) as client:
        for body in bodies:
            assert client.post("/predict", content=json.dumps(body)).status_code == 200
        for array in (vectors[:0], vectors[:, :0], vectors * 0):
            assert client.post("/predict", files={"file": npy(array)}).status_code == 200
    assert server.process.poll() is None
