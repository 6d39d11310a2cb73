"""Ways to talk to a server, and read its metrics, that an HTTP client library does not offer."""

import http.client
import io
import json
import socket

import numpy as np
from prometheus_client.parser import text_string_to_metric_families


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def post_head(length, *headers, path="/predict"):
    size = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: mctn", size, *headers, "", ""]).encode()


def post(content, *headers):
    body = json.dumps(content).encode()
    return post_head(len(body), *headers) + body


def read_answer(connection):
    """The status and the JSON of the next answer on a socket."""
    answer = http.client.HTTPResponse(connection)
    answer.begin()
    return answer.status, json.loads(answer.read())


def metric(exposition, name, **labels):
    """The sum of the samples that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(exposition)
        for sample in family.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()
