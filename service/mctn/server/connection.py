"""uvicorn's HTTP/1.1 connection, with deadlines, a header limit and a cheaper way to answer."""

import asyncio
from collections.abc import Callable
from typing import Any

import httptools
import msgspec
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from mctn.server.refusals import Headers, Refusal, too_slow

JSON = (b"content-type", b"application/json")
MAX_HEADER_BYTES = 65_536
# A client earns a second of patience for this many bytes, so a trickle times out like a stall.
SLOWEST_BYTES_PER_SECOND = 8192
PATIENCE_AT_SHUTDOWN = 5.0
# Above the 60 s that load balancers keep an idle connection, so that they always close first.
KEEP_ALIVE_SECONDS = 75.0
_CHECK_SECONDS = 0.5


class Connection(HttpToolsProtocol):
    """Checks on its client twice a second, which costs less than a timer for each request."""

    def __init__(
        self, client_timeout: float, on_refusal: Callable[[Refusal], None], **options: Any
    ) -> None:
        super().__init__(**options)
        self.app_state = {"connection": self}
        self.lost = False
        self.timed_out = False
        self._on_refusal = on_refusal
        self._timeout = self._patience = client_timeout
        self._waiting_for: object = None
        self._received = self._unsent = self._header_bytes = 0
        self._idle = self._stopping = False

    @property
    def uploading(self) -> bool:
        return self.cycle is not None and self.cycle.more_body and not self.pipeline

    def watch_for_loss(self) -> None:
        """A large body leaves reading paused, and a paused socket does not report its end."""
        if not self.pipeline:
            self.flow.resume_reading()

    def answer_at_once(self, scope: object, status: int, headers: Headers, body: bytes) -> bool:
        """Skip ASGI's two messages and its checks on headers, if nothing unusual is going on."""
        cycle = self.cycle
        if self.lost or self.flow.write_paused or cycle.scope is not scope or not cycle.keep_alive:
            return False
        self._write(status, headers, body)
        cycle.response_started = cycle.response_complete = True
        self.on_response_complete()
        return True

    def on_response_complete(self) -> None:
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()
            self._idle = not self._in_headers()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost = True
        self._timer.cancel()
        super().connection_lost(exc)
        # These refer back to the connection, which would then wait for the garbage collector.
        self.app_state = self.scope = self.cycle = self._waiting_for = None  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        self._idle = False
        self._received += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._ignore_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self._refuse(Refusal(400, "invalid_http", "The request is not valid HTTP/1.1."))
        if not self._in_headers():
            self._header_bytes = 0
        elif self._header_bytes > MAX_HEADER_BYTES:
            message = f"The headers are over the limit of {MAX_HEADER_BYTES:,} bytes."
            self._refuse(Refusal(431, "headers_too_large", message))
        else:
            self._header_bytes += len(data)

    def shutdown(self) -> None:
        """Unlike uvicorn, leave a moment for a request that is already on its way."""
        self.retire(within=0)
        self._stopping = True
        self._timeout = min(self._timeout, PATIENCE_AT_SHUTDOWN)
        self._timer.cancel()
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def _should_upgrade(self) -> bool:
        """Hold back every request that offers an upgrade, for `_ignore_upgrade` to replay."""
        return True

    def _ignore_upgrade(self, rest: bytes) -> None:
        """Java's client offers h2c by default, and httptools would then drop the body."""
        if self.scope["method"] == "CONNECT":
            self._refuse(Refusal(400, "invalid_http", "This server is not a proxy."))
            return
        lines = [b"%s %s HTTP/1.1" % (self.scope["method"].encode(), self.url)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.data_received(b"\r\n".join([*lines, b"", rest]))

    def _in_headers(self) -> bool:
        return self.scope is not (self.cycle.scope if self.cycle else None)

    def _check(self) -> None:
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)
        unsent = self.transport.get_write_buffer_size()
        moved = self._received + max(0, self._unsent - unsent)
        self._received, self._unsent = 0, unsent
        answered = self.cycle is None or self.cycle.response_complete
        if self._stopping and answered and not self._in_headers():
            self.transport.close()  # Sends what is unsent first.
        allowed = KEEP_ALIVE_SECONDS if self._idle and not unsent else self._timeout
        waiting_for = (self.cycle, answered, allowed)
        if waiting_for != self._waiting_for or not (answered or unsent or self.uploading):
            self._waiting_for, self._patience = waiting_for, allowed
            return
        earned = 0 if self._stopping else moved / SLOWEST_BYTES_PER_SECOND
        self._patience = min(allowed, self._patience + earned - _CHECK_SECONDS)
        if self._patience <= 0:
            self._time_out()

    def _time_out(self) -> None:
        if self._unsent:
            self.transport.abort()
        elif self.uploading and not self.cycle.response_started:
            self.timed_out = True  # The app is waiting for the body, so it answers.
            self.cycle.message_event.set()
        elif self._in_headers():
            self._refuse(too_slow())
        else:
            self.transport.close()

    def _refuse(self, refusal: Refusal) -> None:
        """Answer a request that never reached the app."""
        if self.transport.is_closing():
            return
        body = msgspec.json.encode(refusal.answer(path=""))
        length = (b"content-length", b"%d" % len(body))
        self._write(refusal.status, [JSON, length, (b"connection", b"close")], body)
        self.transport.close()
        self._on_refusal(refusal)

    def _write(self, status: int, headers: Headers, body: bytes) -> None:
        lines = [b"%s: %s\r\n" % header for header in self.server_state.default_headers + headers]
        self.transport.write(b"".join([STATUS_LINE[status], *lines, b"\r\n", body]))
