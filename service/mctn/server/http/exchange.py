"""One request and its answer."""

import itertools
import re
import secrets
from time import perf_counter
from typing import Any
from urllib.parse import parse_qsl

from starlette.types import Receive, Scope

from mctn.engine.job import Job
from mctn.server.http.connection import Connection
from mctn.server.http.refusals import Dialect

_CALLERS_ID = re.compile(rb"[\w.:-]{1,64}")
_ID_FORM = secrets.token_hex(6).encode() + b"-%x"
_SERIAL = itertools.count()
_TRACING = (
    b"%sx-request-id: %s\r\nserver-timing: queue;dur=%.3f, inference;dur=%.3f, total;dur=%.3f\r\n"
)

# The header lines and the body of a 200.
Reply = tuple[bytes, bytes]


class Exchange(Job):
    """It gathers what the log and the metrics will say about the request."""

    route = "other"
    dialect: Dialect = "mctn"
    # The part of its body that counts as in flight.
    bytes_held = 0
    # About how many were read or scored for it, which tells how long its answer takes to write.
    tokens = 0

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.started = perf_counter()
        self.scope = scope
        self.receive = receive
        self.connection: Connection = scope["state"]["connection"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        given = self.headers.get(b"x-request-id")
        self.id = given if given and _CALLERS_ID.fullmatch(given) else _ID_FORM % next(_SERIAL)
        self.content_type = self.headers.get(b"content-type", b"")
        self.media_type = self.content_type.partition(b";")[0].strip().lower().decode("latin-1")
        self.log_fields: dict[str, Any] = {}

    @property
    def abandoned(self) -> bool:
        return self.connection.lost

    def query(self) -> list[tuple[str, str]]:
        """The query's parameters, less any that are empty."""
        query = self.scope["query_string"]
        return parse_qsl(query.decode(errors="replace")) if query else []

    def traced(self, headers: bytes) -> bytes:
        """Some whole header lines, followed by the request's id and its times so far."""
        queue, inference = self.queue_seconds * 1e3, self.inference_seconds * 1e3
        total = (perf_counter() - self.started) * 1e3
        return _TRACING % (headers, self.id, queue, inference, total)
