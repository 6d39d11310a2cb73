"""Failures as HTTP answers."""

import math
from typing import Any

from mctn.answers import error_answer
from mctn.errors import MctnError

Headers = list[tuple[bytes, bytes]]


class Refusal(MctnError):
    def __init__(self, status: int, code: str, message: str, *headers: tuple[bytes, bytes]) -> None:
        super().__init__(code, message)
        self.status = status
        self.headers = headers

    def answer(self, path: str) -> dict[str, Any]:
        """The Open Inference Protocol has its own form."""
        in_protocol = path == "/v2" or path.startswith("/v2/")
        return {"error": self.message} if in_protocol else error_answer(self)


def too_large(code: str, subject: str, limit: int, setting: str) -> Refusal:
    message = f"{subject} over the limit of {limit:,} (MCTN_{setting}). Send it in parts."
    return Refusal(413, code, message)


def overloaded(cause: str, retry_seconds: float) -> Refusal:
    retry = (b"retry-after", b"%d" % min(30, max(1, math.ceil(retry_seconds))))
    return Refusal(429, "overloaded", f"The server is busy: {cause}. Try again shortly.", retry)


def too_slow() -> Refusal:
    message = "The request arrived too slowly (MCTN_CLIENT_TIMEOUT)."
    return Refusal(408, "request_timeout", message, (b"connection", b"close"))


def client_left() -> Refusal:
    """Nobody receives this. It ends the work, and is counted under the status that nginx uses."""
    return Refusal(499, "client_left", "The client closed the connection.")
