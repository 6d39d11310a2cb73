"""Request bodies, read into memory within the limits on each and on all of them together."""

import io

from mctn.engine.job import Abandoned, Overloaded
from mctn.server.http.exchange import Exchange
from mctn.server.http.refusals import Refusal, too_large, too_slow

# Smaller bodies are not counted, so that uploads cannot crowd out short requests.
_COUNTED_BYTES = 65_536


class Uploads:
    """The bodies that a worker holds."""

    def __init__(self, max_body_bytes: int, max_bytes_in_flight: int) -> None:
        self.bytes_in_flight = 0
        self._max_body_bytes = max_body_bytes
        self._max_bytes_in_flight = max_bytes_in_flight
        self._unchecked_bytes = min(max_body_bytes, _COUNTED_BYTES)

    async def read(self, exchange: Exchange) -> bytes:
        """The whole body. It counts as in flight until `release`."""
        if exchange.headers.get(b"content-encoding", b"identity").lower() != b"identity":
            raise Refusal(415, "unsupported_encoding", "Send the body uncompressed.")
        whole = exchange.connection.whole_body()
        if whole is not None and len(whole) <= self._unchecked_bytes:
            return bytes(whole)
        declared = int(exchange.headers.get(b"content-length", 0))
        if declared > self._unchecked_bytes:
            self._check(exchange, declared)
        body = io.BytesIO()
        while True:
            message = await exchange.receive()
            if message["type"] == "http.disconnect":
                raise Abandoned
            if exchange.connection.timed_out:
                raise too_slow()
            body.write(message["body"])
            if body.tell() > self._unchecked_bytes:
                self._hold(exchange, body.tell())
            if not message["more_body"]:
                return body.getvalue()

    def release(self, exchange: Exchange) -> None:
        """Stop counting the request's body."""
        self.bytes_in_flight -= exchange.bytes_held

    def _hold(self, exchange: Exchange, size: int) -> None:
        """Only what has arrived counts, or a few stalled clients could claim all the room."""
        self._check(exchange, size)
        self.bytes_in_flight += size - exchange.bytes_held
        exchange.bytes_held = size
        exchange.connection.watch_for_loss()

    def _check(self, exchange: Exchange, size: int) -> None:
        if size > self._max_body_bytes:
            raise too_large(
                "body_too_large", "The body's bytes are", self._max_body_bytes, "MAX_BODY_BYTES"
            )
        others = self.bytes_in_flight - exchange.bytes_held
        if others and others + size > self._max_bytes_in_flight:
            raise Overloaded("it holds too many large bodies")
