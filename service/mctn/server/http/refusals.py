"""Failures as HTTP answers."""

import asyncio
import math
from typing import Annotated, Literal

from msgspec import Meta

from mctn.engine.job import Abandoned, Overloaded
from mctn.errors import DeviceError, InputError, MctnError
from mctn.schema import Cause, Shape, to_json

JSON = b"content-type: application/json\r\n"

# Other servers' clients each expect a failure in their own form.
Dialect = Literal["mctn", "open inference", "hugging face"]

_STATUSES = {"client_left": 499, "stale_state": 409, "state_too_large": 413, "device_failed": 503}
_HUGGING_FACE_TYPES = {429: "Overloaded", 500: "Backend", 503: "Unhealthy"}
_MOST_RETRY_SECONDS = 30


class Problem(Cause):
    """The message names the cause and the place, and never repeats the input."""

    role: Annotated[str, Meta(description="Which of a table's columns is in doubt.")] | None = None
    candidates: Annotated[list[str], Meta(description="Names, likeliest first.")] | None = None


class Failure(Shape):
    """Why a request was not answered."""

    error: Problem


class PlainFailure(Shape):
    """A failure for the Open Inference Protocol or, with an `error_type`, for Hugging Face."""

    error: str
    error_type: str | None = None


class Refusal(MctnError):
    """A failure with its status, and any whole header lines that go with it."""

    role: str | None = None
    candidates: list[str] | None = None

    def __init__(self, status: int, code: str, message: str, headers: bytes = b"") -> None:
        super().__init__(code, message)
        self.status = status
        self.headers = headers

    def body(self, dialect: Dialect = "mctn") -> bytes:
        """The JSON to answer with."""
        if dialect == "mctn":
            return to_json(Failure(Problem(self.code, self.message, self.role, self.candidates)))
        kind = _HUGGING_FACE_TYPES.get(self.status, "Validation")
        return to_json(PlainFailure(self.message, kind if dialect == "hugging face" else None))


def refusal_for(error: BaseException) -> Refusal:
    """The answer to any failure. One that was not foreseen gets a 500 that tells nothing of it."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Overloaded):
        return Refusal(429, error.code, error.message, _retry_after(error.retry_seconds))
    if isinstance(error, asyncio.CancelledError):
        message = "The server stopped before it could finish (MCTN_SHUTDOWN_TIMEOUT)."
        return Refusal(503, "shutting_down", message, _retry_after(1))
    if isinstance(error, InputError | DeviceError | Abandoned):
        refusal = Refusal(_STATUSES.get(error.code, 422), error.code, error.message)
        refusal.role = getattr(error, "role", None)
        refusal.candidates = getattr(error, "candidates", None)
        return refusal
    message = "The server failed. Its log has the place, under this answer's X-Request-ID."
    return Refusal(500, "internal_error", message)


def too_large(code: str, subject: str, limit: int, setting: str) -> Refusal:
    """The refusal of a request that is over one of the limits in Settings."""
    message = f"{subject} over the limit of {limit:,} (MCTN_{setting}). Send it in parts."
    return Refusal(413, code, message)


def too_slow() -> Refusal:
    """The refusal of a client that has stalled."""
    return Refusal(408, "request_timeout", "The request arrived too slowly (MCTN_CLIENT_TIMEOUT).")


def _retry_after(seconds: float) -> bytes:
    return b"retry-after: %d\r\n" % min(_MOST_RETRY_SECONDS, max(1, math.ceil(seconds)))
