"""One serving process: uvicorn, with a shutdown that loses no connection."""

import asyncio
import ctypes
import gc
import logging
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn

from mctn.server.app import App
from mctn.server.connection import Connection
from mctn.server.logs import log
from mctn.server.settings import Settings

# libuv accepts one connection per listener per turn of the loop, which under load is too few.
_LISTENERS = 16
# glibc keeps what a burst of large requests has freed, unless it is told to hand it back.
_MALLOC_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None)
_TICKS_PER_TRIM = 50


def run_worker(
    settings: Settings, listener: socket.socket, on_loaded: Callable[[], None] = lambda: None
) -> None:
    # Until it serves there is nothing to finish, and an exception could land inside an import.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    with suppress(ValueError, OSError):
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # The event loop waits this long for the GIL, several times a request, while a long job parses.
    sys.setswitchinterval(0.0002)
    app = App(settings)
    for model in app.catalogue.models.values():
        fields = {"model": model.name, "version": model.version, "device": model.device}
        log(logging.INFO, "model loaded", fields)
    on_loaded()
    # uvicorn raises the signal again when it has finished, and a clean stop should exit with 0.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    _Server(app, settings, listener).run([listener.dup() for _ in range(_LISTENERS)])


class _Server(uvicorn.Server):
    def __init__(self, app: App, settings: Settings, listener: socket.socket) -> None:
        self._app = app
        self._settings = settings
        self._listener = listener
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

    async def on_tick(self, counter: int) -> bool:
        self._app.sample()
        if _MALLOC_TRIM and counter % _TICKS_PER_TRIM == 1:
            asyncio.get_running_loop().run_in_executor(None, _MALLOC_TRIM, 0)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log(logging.INFO, "stopping", {"pid": os.getpid()})
        self._app.ready = False
        self.server_state.lame_duck = True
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
