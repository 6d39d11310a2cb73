"""FastAPI, which serves every route that scores nothing, and the docs."""

from collections.abc import Callable
from functools import cache
from typing import Any

from fastapi import Request
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import Message

from mctn.server.http.exchange import Exchange
from mctn.server.http.refusals import Refusal
from mctn.server.routes import about, open_inference
from mctn.server.scoring.service import Service

# The connection works these out by itself, and no answer is ever sent in parts.
_OWN_HEADERS = (b"content-length", b"accept-ranges")


class Framework:
    """Its routes find the `service`, and a way to `sample` the gauges, in the app's state."""

    def __init__(self, service: Service, sample: Callable[[], None]) -> None:
        api = self._api = FastAPIOffline(
            title="mctn",
            summary="Sentiment of what people say, from the words alone.",
            redoc_url=None,
            static_url="/docs/static",
            redirect_slashes=False,
            generate_unique_id_function=lambda route: route.name,
            swagger_ui_parameters={"validatorUrl": None},
            # Its spans and logs would carry query strings and exception messages.
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
            exception_handlers={HTTPException: _refuse},
        )
        api.state.service, api.state.sample = service, sample
        api.include_router(about.router)
        api.include_router(open_inference.router)

        @cache
        def openapi() -> dict[str, Any]:
            from mctn.server.routes.openapi import describe_api

            return describe_api(api, service.catalogue)

        api.openapi = openapi  # type: ignore[method-assign]

    async def answer(self, exchange: Exchange) -> tuple[int, bytes, bytes]:
        """The status, header lines and body that FastAPI gives. Its failures are raised."""
        messages: list[Message] = []

        async def send(message: Message) -> None:
            messages.append(message)

        # FastAPI answers no HEAD, which some probes use. The connection drops the body for them.
        method = exchange.scope["method"].replace("HEAD", "GET")
        headers = [header for header in exchange.scope["headers"] if header[0] != b"range"]
        scope = {**exchange.scope, "method": method, "headers": headers}
        try:
            await self._api(scope, exchange.receive, send)
        finally:
            exchange.route = getattr(scope.get("route"), "path", "other")
        start, *parts = messages
        lines = [b"%s: %s\r\n" % pair for pair in start["headers"] if pair[0] not in _OWN_HEADERS]
        return start["status"], b"".join(lines), b"".join(part["body"] for part in parts)


async def _refuse(request: Request, error: HTTPException) -> Any:
    if error.status_code == 405:
        allowed = b"GET, HEAD, POST" if request.scope["path"] == "/" else b"GET, HEAD"
        raise Refusal(405, "method_not_allowed", "Use GET.", b"allow: %s\r\n" % allowed)
    raise Refusal(404, "not_found", "No such route. /docs lists them.")
