"""uvicorn's HTTP/1.1 connection, with the deadlines and the header limit that it lacks."""

import asyncio
from collections.abc import Callable
from typing import Any

import httptools
import msgspec
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from mctn.server.refusals import Refusal, too_slow

MAX_HEADER_BYTES = 65_536
# A client earns a second of patience for this many bytes, so a trickle times out like a stall.
SLOWEST_BYTES_PER_SECOND = 8192
PATIENCE_AT_SHUTDOWN = 5.0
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
        self._watched: object = None
        self._received = self._unsent = self._header_bytes = 0
        self._stopping = False

    @property
    def uploading(self) -> bool:
        return self.cycle is not None and self.cycle.more_body and not self.pipeline

    def watch_for_loss(self) -> None:
        """A large body leaves reading paused, and a paused socket does not report its end."""
        if not self.pipeline:
            self.flow.resume_reading()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost = True
        self._timer.cancel()
        self._unset_keepalive_if_required()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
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
        owes_request = answered and self.timeout_keep_alive_task is None
        if self.cycle is not self._watched or not (unsent or owes_request or self.uploading):
            self._watched, self._patience = self.cycle, self._timeout
            return
        earned = 0 if self._stopping else moved / SLOWEST_BYTES_PER_SECOND
        self._patience = min(self._timeout, self._patience + earned - _CHECK_SECONDS)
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
        head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
        self.transport.write(STATUS_LINE[refusal.status] + head % len(body) + body)
        self.transport.close()
        self._on_refusal(refusal)
