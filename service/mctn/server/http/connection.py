"""uvicorn's HTTP/1.1 connection, with deadlines, a header limit and a cheaper way to answer."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from mctn.server.http.refusals import JSON, Refusal, too_slow

_MAX_HEADER_BYTES = 65_536
# A client earns a second of patience for this many bytes, so a trickle times out like a stall.
_SLOWEST_BYTES_PER_SECOND = 8192
_PATIENCE_AT_SHUTDOWN = 5.0
# Above the 60 s that load balancers keep an idle connection, so that they always close first.
_KEEP_ALIVE_SECONDS = 75.0
_LINGER_SECONDS = 30.0
_CHECK_SECONDS = 0.5
_START_OF_EVERY_ANSWER = b"HTTP/1.1 "


class Connection(HttpToolsProtocol):
    """Checks on its client twice a second, which costs less than a timer for each request.

    uvicorn calls a request and its answer a cycle. `cycle` is the last one to have arrived, which
    differs from the one that is being answered only when a client pipelines its requests.
    """

    def __init__(
        self, client_timeout: float, on_refusal: Callable[[Refusal], None], **options: Any
    ) -> None:
        super().__init__(**options)
        self.app_state = {"connection": self}
        self.lost = False
        self.timed_out = False
        self._on_refusal = on_refusal
        self._timeout = self._patience = client_timeout
        self._answering: RequestResponseCycle
        self._waiting_for: object = None
        self._received = self._unsent = self._header_bytes = self._sent_ahead = 0
        self._idle = self._stopping = self._lingering = self._streaming = False

    async def answer(self, status: int, headers: bytes, body: bytes) -> None:
        """Send a whole answer in one write, without ASGI's two messages and its checks."""
        if self.flow.write_paused:
            await self.flow.drain()
        if self.lost:
            return
        cycle = self._answering
        cycle.response_started = cycle.response_complete = True
        if self.transport.is_closing():
            return
        if self._streaming:
            self.transport.write(body + b"\n")
            self.transport.close()
            return
        keep_alive = cycle.keep_alive and not cycle.more_body
        head = self._head(status, headers, len(body), keep_alive)
        self.transport.write(head if cycle.scope["method"] == "HEAD" else head + body)
        if keep_alive:
            self.on_response_complete()
        elif cycle.more_body:
            self._linger()
        else:
            self.transport.close()

    def send_line(self, headers: bytes, line: bytes) -> None:
        """Send a line ahead of the answer. That then follows as the last line of a 200, whatever
        its own status, and ends the connection."""
        if self.transport.is_closing():
            return
        head = b"" if self._streaming else self._head(200, headers, None, keep_alive=False)
        self._streaming = True
        self.transport.write(head + line + b"\n")

    def whole_body(self) -> bytearray | None:
        """The body, if all of it came before the app asked, as a short request's does."""
        return None if self.lost or self._answering.more_body else self._answering.body

    def watch_for_loss(self) -> None:
        """A large body leaves reading paused, and a paused socket does not report its end."""
        if not self.pipeline:
            self.flow.resume_reading()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def data_received(self, data: bytes) -> None:
        self._idle = False
        self._received += len(data)
        if self._lingering:
            return
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._ignore_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError:
            self._refuse(Refusal(400, "invalid_http", "The request is not valid HTTP/1.1."))
        if not self._in_headers():
            self._header_bytes = 0
        elif self._header_bytes > _MAX_HEADER_BYTES:
            message = f"The headers are over the limit of {_MAX_HEADER_BYTES:,} bytes."
            self._refuse(Refusal(431, "headers_too_large", message))
        else:
            self._header_bytes += len(data)

    def eof_received(self) -> bool:  # type: ignore[override]
        """Stay open for a client that has closed only its sending side, as `nc -N` does.

        One that has gone altogether looks the same until it is sent something, which it answers
        with a reset. So the answer's first bytes go ahead, and work for nobody is still dropped.
        """
        cycle = self.cycle
        if cycle is None or cycle.more_body or cycle.response_complete or self._lingering:
            return False
        cycle.keep_alive = cycle.waiting_for_100_continue = False
        if not (self.pipeline or self._sent_ahead or self._streaming):
            self._sent_ahead = len(_START_OF_EVERY_ANSWER)
            self.transport.write(_START_OF_EVERY_ANSWER)
            self._notice_reset()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost = True
        self._timer.cancel()
        super().connection_lost(exc)
        if self.cycle:
            self._answering.disconnected = True
        # These refer back to the connection, which would then wait for the garbage collector.
        nothing: Any = None
        self.app_state = self.scope = self.cycle = self._answering = self._waiting_for = nothing

    def on_response_complete(self) -> None:
        if self.pipeline:
            super().on_response_complete()
        else:
            self.flow.resume_reading()
            self._idle = not self._in_headers()

    def shutdown(self) -> None:
        """Unlike uvicorn, leave a moment for a request that is already on its way."""
        self.retire(within=0)
        self._stopping = True
        self._timeout = min(self._timeout, _PATIENCE_AT_SHUTDOWN)
        self._timer.cancel()
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        super()._start_asgi_task(cycle, app)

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

    def _uploading(self) -> bool:
        return self.cycle is not None and self.cycle.more_body and not self.pipeline

    def _check(self) -> None:
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)
        answered = self.cycle is None or self.cycle.response_complete
        if self._sent_ahead:
            self._notice_reset()
        if self._stopping and answered and not self._in_headers():
            self.transport.close()  # Sends what is unsent first.
        if self._lose_patience(answered) <= 0:
            self._time_out()

    def _lose_patience(self, answered: bool) -> float:
        """The seconds that the client has left. They run out only while it is the client's move."""
        unsent = self.transport.get_write_buffer_size()
        moved = self._received + max(0, self._unsent - unsent)
        self._received, self._unsent = 0, unsent
        allowed = _KEEP_ALIVE_SECONDS if self._idle and not unsent else self._timeout
        waiting_for = (self.cycle, answered, allowed)
        if waiting_for == self._waiting_for and (answered or unsent or self._uploading()):
            earned = 0 if self._stopping else moved / _SLOWEST_BYTES_PER_SECOND
            self._patience = min(allowed, self._patience + earned - _CHECK_SECONDS)
        else:
            self._waiting_for, self._patience = waiting_for, allowed
        return self._patience

    def _time_out(self) -> None:
        if self._unsent or self._lingering:
            self.transport.abort()
        elif self._uploading():
            self.timed_out = True  # The app is waiting for the body, so it answers.
            self.cycle.message_event.set()
        elif self._in_headers():
            self._refuse(too_slow())
        else:
            self.transport.close()

    def _notice_reset(self) -> None:
        """The event loop no longer watches a socket that has nothing more to send us."""
        if self.transport.is_closing():
            return
        if self.transport.get_extra_info("socket").getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            self.transport.abort()

    def _refuse(self, refusal: Refusal) -> None:
        """Answer a request that never reached the app."""
        if not self.transport.is_closing():
            body = refusal.body()
            self.transport.write(self._head(refusal.status, JSON, len(body), False) + body)
            self.transport.close()
            self._on_refusal(refusal)

    def _linger(self) -> None:
        """Discard the rest of a refused upload. Most clients read nothing until they have sent
        everything, and would otherwise see only a reset."""
        if self.timed_out or self.transport.is_closing():
            self.transport.close()
            return
        self._lingering = True
        self.transport.write_eof()
        self.flow.resume_reading()
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)

    def _head(self, status: int, headers: bytes, length: int | None, keep_alive: bool) -> bytes:
        return b"%s%s%s%s%s\r\n" % (
            STATUS_LINE[status][self._sent_ahead :],
            b"".join([b"%s: %s\r\n" % header for header in self.server_state.default_headers]),
            headers,
            b"" if length is None else b"content-length: %d\r\n" % length,
            b"" if keep_alive else b"connection: close\r\n",
        )
