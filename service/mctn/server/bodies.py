"""Request bodies, read into memory within the limits on each and on all of them together."""

from mctn.server.exchange import Exchange
from mctn.server.refusals import Refusal, client_left, overloaded, too_large, too_slow
from mctn.server.settings import Settings

Body = bytes | bytearray

# Smaller bodies are not counted, so that uploads cannot crowd out short requests.
_COUNTED_BYTES = 65_536


class BodyReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.bytes_in_flight = 0

    async def read(self, exchange: Exchange) -> Body:
        """The whole body. It counts as in flight until `release`."""
        if exchange.headers.get(b"content-encoding", b"identity").lower() != b"identity":
            raise Refusal(415, "unsupported_encoding", "Send the body uncompressed.")
        self._check(exchange, int(exchange.headers.get(b"content-length", 0)))
        connection = exchange.connection
        body = bytearray()
        while True:
            message = await exchange.receive()
            if message["type"] == "http.disconnect":
                raise client_left()
            if connection and connection.timed_out:
                raise too_slow()
            chunk: bytes = message.get("body", b"")
            size = len(body) + len(chunk)
            self._check(exchange, size)
            # Only what has arrived counts, or a few stalled clients could claim all the room.
            if size > _COUNTED_BYTES:
                self.bytes_in_flight += size - exchange.bytes_held
                exchange.bytes_held = size
            body += chunk
            if not message.get("more_body"):
                if connection:
                    connection.watch_for_loss()
                return body

    def release(self, exchange: Exchange) -> None:
        self.bytes_in_flight -= exchange.bytes_held
        exchange.bytes_held = 0

    def _check(self, exchange: Exchange, size: int) -> None:
        limit = self._settings.max_body_bytes
        if size > limit:
            raise too_large("body_too_large", "The body's bytes are", limit, "MAX_BODY_BYTES")
        if size > _COUNTED_BYTES:
            others = self.bytes_in_flight - exchange.bytes_held
            if others and others + size > self._settings.max_bytes_in_flight:
                raise overloaded("it holds too many large bodies", retry_seconds=1)
