"""The ASGI app. It serves the routes that score by itself, and leaves the rest to FastAPI."""

import asyncio
import hmac
import logging
from collections.abc import Awaitable, Callable
from time import perf_counter

import msgspec
from starlette.types import Message, Receive, Scope, Send

from mctn.errors import InputError
from mctn.server.bodies import Body, BodyReader
from mctn.server.catalogue import Catalogue
from mctn.server.connection import JSON
from mctn.server.exchange import Exchange
from mctn.server.inference_route import INFER_PATH, infer
from mctn.server.logs import describe, log
from mctn.server.metrics import Metrics
from mctn.server.prediction_route import predict
from mctn.server.refusals import Refusal
from mctn.server.routes import PROBES, build_routes
from mctn.server.scheduler import Scheduler
from mctn.server.settings import Settings

Route = Callable[[Exchange, Body, Catalogue, Scheduler], Awaitable[None]]


class App:
    def __init__(self, settings: Settings, catalogue: Catalogue | None = None) -> None:
        self.catalogue = catalogue or Catalogue.load(settings)
        self.metrics = Metrics(self.catalogue.models.values())
        self.ready = True
        self._key = settings.api_key.encode()
        self._bodies = BodyReader(settings)
        self._scheduler = Scheduler(self.catalogue, settings, self.metrics)
        self._routes = build_routes(self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._routes(scope, receive, send)
            return
        exchange = Exchange(scope, receive, send)
        try:
            if scope["path"] == "/predict":
                exchange.route = "/predict"
                await self._score(exchange, predict)
            elif INFER_PATH.fullmatch(scope["path"]):
                exchange.route = "/v2/models/{name}/infer"
                await self._score(exchange, infer)
            else:
                await self._delegate(exchange)
        finally:
            self._record(exchange)

    def sample(self) -> None:
        """Bring the gauges up to date, which keeps them off the path of a request."""
        self._scheduler.sample_queues()
        self.metrics.bytes_in_flight.set(self._bodies.bytes_in_flight)
        self.metrics.sample_process()

    def record_unrouted(self, refusal: Refusal) -> None:
        self.metrics.count_request("other", refusal.status, 0.0)
        fields = {"route": "other", "status": refusal.status, "error": refusal.code}
        log(logging.WARNING, "request", fields)

    async def _score(self, exchange: Exchange, route: Route) -> None:
        try:
            if exchange.scope["method"] != "POST":
                raise Refusal(405, "method_not_allowed", "Use POST.", (b"allow", b"POST"))
            if self._key:
                self._authorise(exchange)
            await route(
                exchange, await self._bodies.read(exchange), self.catalogue, self._scheduler
            )
            return
        except (Exception, asyncio.CancelledError) as error:
            refusal = _refusal_for(error, exchange)
            # Its frames hold the body, which must not outlive the request in a reference cycle.
            error.__traceback__ = error.__context__ = None
        finally:
            self._bodies.release(exchange)
            self._scheduler.release(exchange)
        exchange.log_fields["error"] = refusal.code
        answer = msgspec.json.encode(refusal.answer(exchange.scope["path"]))
        await exchange.answer(refusal.status, answer, JSON, *refusal.headers)

    def _authorise(self, exchange: Exchange) -> None:
        scheme, _, key = exchange.headers.get(b"authorization", b"").partition(b" ")
        if not (hmac.compare_digest(key.strip(), self._key) and scheme.lower() == b"bearer"):
            message = "Send the API key in the header `Authorization: Bearer <key>`."
            raise Refusal(401, "unauthorised", message, (b"www-authenticate", b"Bearer"))

    async def _delegate(self, exchange: Exchange) -> None:
        async def send(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"] = [*message["headers"], *exchange.tracing_headers()]
            await exchange.send(message)

        # FastAPI answers no HEAD, which some probes use. The server drops the body for them.
        method = exchange.scope["method"]
        scope = {**exchange.scope, "method": "GET" if method == "HEAD" else method}
        await self._routes(scope, exchange.receive, send)
        exchange.route = getattr(scope.get("route"), "path", "other")

    def _record(self, exchange: Exchange) -> None:
        seconds, status = perf_counter() - exchange.started, exchange.status
        self.metrics.count_request(exchange.route, status, seconds)
        if exchange.route in PROBES and status in (200, 503):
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


def _refusal_for(error: BaseException, exchange: Exchange) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(422, error.code, error.message)
    if isinstance(error, asyncio.CancelledError):
        message = "The server stopped before it could finish (MCTN_SHUTDOWN_TIMEOUT)."
        return Refusal(503, "shutting_down", message, (b"retry-after", b"1"))
    exchange.log_fields.update(describe(error))
    message = "The server failed. Its log has the place, under this answer's X-Request-ID."
    return Refusal(500, "internal_error", message)
