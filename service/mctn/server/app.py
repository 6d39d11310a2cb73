"""The app: it sends each request to its route, turns failures into answers, and records both."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import perf_counter
from typing import NamedTuple

from starlette.types import Receive, Scope, Send

from mctn.errors import DeviceError
from mctn.server.http.exchange import Exchange, Reply
from mctn.server.http.refusals import JSON, Dialect, Refusal, refusal_for
from mctn.server.http.uploads import Uploads
from mctn.server.monitoring.logs import describe, log
from mctn.server.monitoring.metrics import Metrics
from mctn.server.routes.framework import Framework
from mctn.server.routes.hugging_face import classify
from mctn.server.routes.open_inference import INFER_PATH, infer
from mctn.server.routes.predict import predict
from mctn.server.routes.report import report
from mctn.server.scoring.catalogue import Catalogue
from mctn.server.scoring.service import Service
from mctn.server.settings import Settings


class _Door(NamedTuple):
    """A route that scores. These bypass FastAPI, which costs more than `fast` does."""

    label: str
    answer: Callable[[Service, Exchange, bytes], Awaitable[Reply]]
    dialect: Dialect = "mctn"


_DOORS = {"/predict": _Door("/predict", predict), "/report": _Door("/report", report)}
_CLASSIFY = _Door("POST /", classify, "hugging face")
_INFER = _Door("/v2/models/{name}/infer", infer, "open inference")
_PROBES = ("/health", "/v2/health", "/metrics")

# Clients that retry a 429 at once would leave no time for the work that was accepted. So past
# this rate each 429 waits for its turn, though never for longer than its Retry-After.
_REFUSALS_PER_SECOND = 400
_LONGEST_REFUSAL_SECONDS = 1.0


class App:
    """An ASGI app for one worker. It answers through the request's own Connection."""

    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self._metrics = Metrics(catalogue.models.values())
        self.service = Service(settings, catalogue, self._metrics)
        self._uploads = Uploads(settings.max_body_bytes, settings.max_bytes_in_flight)
        self._framework = Framework(self.service, self.sample)
        self._key = settings.api_key.encode()
        self._next_refusal = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive)
        try:
            status, headers, body = await self._route(exchange)
        except (Exception, asyncio.CancelledError) as error:
            status, headers, body = self._refuse(exchange, error)
        try:
            if status == 429:
                await self._wait_to_refuse()
            await exchange.connection.answer(status, exchange.traced(headers), body)
        finally:
            self._record(exchange, status)

    def sample(self) -> None:
        """Bring the gauges up to date, which keeps them off the path of a request."""
        self.service.sample()
        self._metrics.bytes_in_flight.set(self._uploads.bytes_in_flight)
        self._metrics.sample_process()

    def record_unrouted(self, refusal: Refusal) -> None:
        """Count and log a request that its connection refused."""
        self._metrics.count_request("other", refusal.status, 0.0)
        fields = {"route": "other", "status": refusal.status, "error": refusal.code}
        log(logging.WARNING, "request", fields)

    async def _route(self, exchange: Exchange) -> tuple[int, bytes, bytes]:
        path, posted = exchange.scope["path"], exchange.scope["method"] == "POST"
        door = _DOORS.get(path) or _other_door(path, posted)
        if door is None:
            exchange.dialect = "open inference" if f"{path}/".startswith("/v2/") else "mctn"
            return await self._framework.answer(exchange)
        exchange.route, exchange.dialect = door.label, door.dialect
        if not posted:
            raise Refusal(405, "method_not_allowed", "Use POST.", b"allow: POST\r\n")
        if self._key:
            self._authorise(exchange)
        try:
            body = await self._uploads.read(exchange)
            return 200, *await door.answer(self.service, exchange, body)
        finally:
            self._uploads.release(exchange)
            self.service.scheduler.release(exchange)

    def _authorise(self, exchange: Exchange) -> None:
        scheme, _, key = exchange.headers.get(b"authorization", b"").partition(b" ")
        if not (hmac.compare_digest(key.strip(), self._key) and scheme.lower() == b"bearer"):
            message = "Send the API key in the header `Authorization: Bearer <key>`."
            raise Refusal(401, "unauthorised", message, b"www-authenticate: Bearer\r\n")

    def _refuse(self, exchange: Exchange, error: BaseException) -> tuple[int, bytes, bytes]:
        refusal = refusal_for(error)
        exchange.log_fields["error"] = refusal.code
        if refusal.status == 500:
            exchange.log_fields |= describe(error)
        if isinstance(error, DeviceError):
            exchange.log_fields["cause"] = error.message
        # Not every failure of a device is recognised as one.
        if refusal.code in ("device_failed", "internal_error"):
            self.service.health.suspect_device()
        # Its frames hold the body, which must not outlive the request in a reference cycle.
        error.__traceback__ = error.__context__ = None
        return refusal.status, JSON + refusal.headers, refusal.body(exchange.dialect)

    async def _wait_to_refuse(self) -> None:
        now = perf_counter()
        wait = min(max(0.0, self._next_refusal - now), _LONGEST_REFUSAL_SECONDS)
        self._next_refusal = now + wait + 1 / _REFUSALS_PER_SECOND
        with suppress(asyncio.CancelledError):  # At shutdown, the refusal goes out at once.
            await asyncio.sleep(wait)

    def _record(self, exchange: Exchange, status: int) -> None:
        seconds = perf_counter() - exchange.started
        self._metrics.count_request(exchange.route, status, seconds)
        if exchange.route.startswith(_PROBES) and status in (200, 503):
            return
        level = logging.INFO if status < 400 else logging.WARNING if status < 500 else logging.ERROR
        fields = {
            "request_id": exchange.id.decode(),
            "route": exchange.route,
            "status": status,
            "microseconds": int(seconds * 1e6),
            **exchange.log_fields,
        }
        log(level, "request", fields)


def _other_door(path: str, posted: bool) -> _Door | None:
    if path == "/" and posted:
        return _CLASSIFY
    return _INFER if INFER_PATH.fullmatch(path) else None
