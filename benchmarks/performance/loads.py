"""Request bodies, and the ways to send them to a server on loopback."""

import http.client
import json
import random
import select
import socket
import subprocess
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import httptools

JSON = "application/json"
TIMEOUT_SECONDS = 30
_SCRIPT = Path(__file__).with_name("requests.lua")
_PACED_CONNECTIONS = 64
_chance = random.Random(0)


@dataclass(eq=False)
class Load:
    """`inputs` holds each body's texts or GloVe sequences, as many in each, and `file` is wrk's."""

    inputs: list[list]
    bodies: list[bytes]
    file: Path
    media_type: str = JSON

    def __post_init__(self):
        self.file.write_bytes(b"".join(b"%d\n%s" % (len(body), body) for body in self.bodies))


def post(port, body, media_type=JSON):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)
    with closing(connection):
        connection.request("POST", "/predict", body, {"content-type": media_type})
        answer = connection.getresponse()
        content = answer.read()
    if answer.status != 200:
        raise RuntimeError(f"The server answered {answer.status}: {content[:200]}")
    return content


def scores_in(answer):
    content = json.loads(answer)
    return [item["score"] for item in content.get("predictions", [content])]


def wrk(port, load, clients, seconds):
    """Items a second and the median latency in ms, when each client waits for its answer."""
    options = ["-t1", f"-c{clients}", f"-d{seconds}", f"--timeout={TIMEOUT_SECONDS}", "-s", _SCRIPT]
    script = [load.file, load.media_type, str(_chance.randrange(len(load.bodies)))]
    command = ["wrk", *options, f"http://127.0.0.1:{port}/predict", "--", *script]
    output = subprocess.check_output(command, timeout=seconds + TIMEOUT_SECONDS)
    report = json.loads(output.splitlines()[-1])
    if report["failures"] or not report["answers"]:
        raise RuntimeError(f"Requests failed: {report}")
    return report["answers"] * len(load.inputs[0]) / report["seconds"], report["median_ms"]


def paced(port, bodies, per_second):
    """Send each body at a random moment, which wrk cannot. Gives answers and latencies in ms.

    Latency counts from when a request was due, so a server gains nothing by holding clients up.
    """
    head = b"POST /predict HTTP/1.1\r\nhost: mctn\r\ncontent-type: %s\r\ncontent-length: %d\r\n\r\n"
    requests = [head % (JSON.encode(), len(body)) + body for body in bodies]
    answers, latencies = [b""] * len(bodies), []
    with ExitStack() as sockets, select.epoll() as poll:
        idle = [_Client(sockets, port) for _ in range(_PACED_CONNECTIONS)]
        clients = {client.socket.fileno(): client for client in idle}
        for descriptor in clients:
            poll.register(descriptor, select.EPOLLIN)
        gaps = (_chance.expovariate(per_second) for _ in bodies[1:])
        due = list(accumulate(gaps, initial=time.perf_counter() + 0.2))
        sent = 0
        # This spins on a core of its own, because a timer is too coarse.
        while len(latencies) < len(bodies):
            now = time.perf_counter()
            if now > due[-1] + TIMEOUT_SECONDS:
                raise TimeoutError("The server stopped answering.")
            if idle and sent < len(bodies) and now >= due[sent]:
                idle.pop().send(sent, requests[sent])
                sent += 1
            for descriptor, _ in poll.poll(0):
                client = clients[descriptor]
                if client.receive():
                    latencies.append(1000 * (time.perf_counter() - due[client.number]))
                    answers[client.number] = client.body
                    idle.append(client)
    return answers, latencies


class _Client:
    def __init__(self, sockets, port):
        self.socket = sockets.enter_context(socket.create_connection(("127.0.0.1", port)))
        self._parser = httptools.HttpResponseParser(self)

    def send(self, number, request):
        self.number, self.body, self._complete = number, b"", False
        self.socket.sendall(request)

    def receive(self):
        """Whether the answer is now whole."""
        if not (data := self.socket.recv(2**16)):
            raise ConnectionResetError("The server closed a connection.")
        self._parser.feed_data(data)
        return self._complete

    def on_body(self, body):
        self.body += body

    def on_message_complete(self):
        self._complete = True
