"""One request and its answer, over plain ASGI."""

import asyncio
import itertools
import re
import secrets
from contextlib import suppress
from time import perf_counter
from typing import Any
from urllib.parse import parse_qsl

from starlette.types import Receive, Scope, Send

from mctn.server.connection import Connection
from mctn.server.refusals import Headers

_CALLERS_ID = re.compile(rb"[\w.:-]{1,64}")
_ID_FORM = secrets.token_hex(6).encode() + b"-%x"
_SERIAL = itertools.count()
_TIMING = b"queue;dur=%.3f, inference;dur=%.3f, total;dur=%.3f"


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.started = perf_counter()
        self.scope = scope
        self.receive = receive
        self.send = send
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        # None when something other than `mctn serve` drives the app.
        self.connection: Connection | None = scope.get("state", {}).get("connection")
        given = self.headers.get(b"x-request-id")
        self.id = given if given and _CALLERS_ID.fullmatch(given) else _ID_FORM % next(_SERIAL)
        self.route = "other"
        self.status = 500
        self.log_fields: dict[str, Any] = {}
        self.queue_seconds = self.inference_seconds = 0.0
        self.bytes_held = 0

    @property
    def abandoned(self) -> bool:
        return self.connection is not None and self.connection.lost

    def query(self) -> dict[str, str]:
        query = self.scope["query_string"]
        return dict(parse_qsl(query.decode(errors="replace"))) if query else {}

    def tracing_headers(self) -> Headers:
        total = perf_counter() - self.started
        timing = _TIMING % (self.queue_seconds * 1e3, self.inference_seconds * 1e3, total * 1e3)
        return [(b"x-request-id", self.id), (b"server-timing", timing)]

    async def answer(self, status: int, body: bytes, *headers: tuple[bytes, bytes]) -> None:
        self.status = status
        head = [*headers, (b"content-length", b"%d" % len(body)), *self.tracing_headers()]
        connection = self.connection
        if status == 200 and connection and connection.answer_at_once(self.scope, 200, head, body):
            return
        early = status != 408 and connection and connection.uploading
        if early:
            head.append((b"connection", b"close"))
        await self.send({"type": "http.response.start", "status": status, "headers": head})
        if early:
            await self.send({"type": "http.response.body", "body": body, "more_body": True})
            await self._discard_upload()
            body = b""
        await self.send({"type": "http.response.body", "body": body})

    async def _discard_upload(self) -> None:
        """Most clients read nothing until they have sent everything, and would see only a reset."""
        with suppress(TimeoutError):
            async with asyncio.timeout(30):
                while (await asyncio.wait_for(self.receive(), 2)).get("more_body"):
                    pass
