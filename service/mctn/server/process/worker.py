"""One serving process: uvicorn, with a shutdown that loses no connection."""

import asyncio
import ctypes
import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn

from mctn.server.app import App
from mctn.server.http.connection import Connection
from mctn.server.monitoring.logs import log
from mctn.server.scoring.catalogue import Catalogue
from mctn.server.settings import Settings

# libuv accepts one connection per listener per turn of the loop, which under load is too few.
# Windows has no libuv here, and cannot listen on one socket twice.
_LISTENERS = 1 if sys.platform == "win32" else 16
_TICKS_PER_TRIM = 50
_EXIT_SECONDS = 0.5


def run_worker(settings: Settings, listener: socket.socket, on_loaded: Callable[[], None]) -> None:
    """Load the models and serve until a signal comes. Raises DeviceError if the device is lost."""
    # Until it serves there is nothing to finish, and an exception could land inside an import.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    _allow_most_connections()
    # The event loop waits this long for the GIL, several times a request, while a long job parses.
    sys.setswitchinterval(0.0002)
    catalogue = Catalogue.load(settings)
    app = App(settings, catalogue)
    for model in catalogue.models.values():
        fields = {"model": model.name, "version": model.version, "device": model.device}
        log(logging.INFO, "model loaded", fields)
    on_loaded()
    # uvicorn raises the signal again when it has finished, and a clean stop should exit with 0.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    health = app.service.health
    try:
        Server(app, settings, listener).run([listener.dup() for _ in range(_LISTENERS)])
    finally:
        # Python waits at exit for threads, and one may be far from the end of a step.
        impatience = threading.Timer(_EXIT_SECONDS, os._exit, [1 if health.fatal else 0])
        impatience.daemon = True
        impatience.start()
    if health.fatal:
        raise health.fatal


class Server(uvicorn.Server):
    """Serves the app on a socket that is bound already."""

    def __init__(self, app: App, settings: Settings, listener: socket.socket) -> None:
        self._app = app
        self._settings = settings
        self._listener = listener
        self._trim_memory = _find_malloc_trim()
        self._connection: Any = partial(Connection, settings.client_timeout, app.record_unrouted)
        config = uvicorn.Config(
            app,
            http=self._connection,  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            backlog=4096,
            timeout_graceful_shutdown=settings.shutdown_timeout,  # type: ignore[arg-type]
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        # The collector need not walk the libraries again, nor every request that is in flight.
        gc.freeze()
        gc.set_threshold(20_000)
        host, port = self._listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log(logging.INFO, "ready", {"url": url, "pid": os.getpid()})
        if not self._settings.api_key:
            level = logging.INFO if host in ("127.0.0.1", "::1") else logging.WARNING
            log(level, "MCTN_API_KEY is not set, so whoever can connect can score", {"url": url})

    async def on_tick(self, counter: int) -> bool:
        self._app.sample()
        if self._trim_memory and counter % _TICKS_PER_TRIM == 1:
            asyncio.get_running_loop().run_in_executor(None, self._trim_memory, 0)
        return bool(self._app.service.health.fatal) or await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log(logging.INFO, "stopping", {"pid": os.getpid()})
        self._app.service.health.stopping = self.server_state.lame_duck = True
        for connection in list(self.server_state.connections):
            connection.retire(within=0)
        await asyncio.sleep(self._settings.drain_seconds)
        await self._stop_listening(sockets or [])
        await super().shutdown()
        # Requests that ran out of time were cancelled, and have yet to answer.
        await asyncio.sleep(0.05)

    async def _stop_listening(self, sockets: list[socket.socket]) -> None:
        """Closing a listener resets the connections that wait on it, so accept those first."""
        for server, duplicate in zip(self.servers, sockets, strict=True):
            server.close()
            duplicate.close()
        waiting = []
        with self._listener, suppress(OSError):
            self._listener.setblocking(False)
            while True:
                waiting.append(self._listener.accept()[0])
        loop = asyncio.get_running_loop()
        connection = partial(
            self._connection, config=self.config, server_state=self.server_state, app_state={}
        )
        await asyncio.gather(
            *(loop.connect_accepted_socket(connection, client) for client in waiting),
            return_exceptions=True,
        )


def _allow_most_connections() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such limit.
        import resource

        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def _find_malloc_trim() -> Callable[[int], int] | None:
    """glibc keeps what a burst of large requests has freed, unless it is told to hand it back."""
    try:
        return ctypes.CDLL("libc.so.6").malloc_trim
    except (OSError, AttributeError):
        return None
