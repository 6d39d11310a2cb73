"""JSON log lines on standard error, with no place in them for users' text."""

import logging
import os
import select
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

# Any other library's messages might quote a request, so only their origin is logged.
_TRUSTED_LOGGERS = ("mctn", "uvicorn.error")
_LEVELS = {number: name.lower() for name, number in logging.getLevelNamesMapping().items()}
# Workers share the pipe, and only writes up to this size are sure not to interleave.
_WHOLE_WRITE_BYTES = getattr(select, "PIPE_BUF", 4096)

logger = logging.getLogger("mctn")
# A thread writes these out, so that a stalled log collector costs old lines and not requests.
_pending: deque[dict[str, Any]] = deque(maxlen=20_000)


def log(level: int, message: str, fields: dict[str, Any]) -> None:
    """Costs a tenth of what `logging` does, which matters once per request."""
    if level >= logger.level:
        name = _LEVELS.get(level)
        _pending.append({"time": datetime.now(UTC), "level": name, "message": message, **fields})


def describe(error: BaseException) -> dict[str, Any]:
    """An exception's type and place. Its message may quote the input."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{at.f_code.co_filename}:{line} in {at.f_code.co_name}" for at, line in frames]
    return {"exception": type(error).__name__, "traceback": places}


@contextmanager
def json_logs(level: str) -> Iterator[None]:
    """Send every library's log, and warnings, through `log`, and write it all out in a thread."""
    logging.basicConfig(handlers=[_Handler()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logger.setLevel(level.upper())
    # It calls a client's malformed form an error, which here means a fault in the server.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    finished = threading.Event()
    writer = threading.Thread(target=_write_until, args=[finished], name="logs", daemon=True)
    writer.start()
    try:
        yield
    finally:
        finished.set()
        writer.join(timeout=2)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        trusted = record.name in _TRUSTED_LOGGERS
        message = record.getMessage().strip() if trusted else f"{record.pathname}:{record.lineno}"
        error = record.exc_info[1] if record.exc_info else None
        log(record.levelno, message, {"logger": record.name, **(describe(error) if error else {})})


def _write_until(finished: threading.Event) -> None:
    while not finished.wait(0.05):
        _write_pending()
    _write_pending()


def _write_pending() -> None:
    entries = [_pending.popleft() for _ in range(len(_pending))]
    lines = msgspec.json.Encoder().encode_lines(entries)
    start = 0
    with suppress(OSError):
        while start < len(lines):
            last_to_fit = lines.rfind(b"\n", start, start + _WHOLE_WRITE_BYTES)
            end = lines.index(b"\n", max(start, last_to_fit)) + 1
            start += os.write(2, lines[start:end])
