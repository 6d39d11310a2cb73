"""Opens the port and starts the workers. With several, it replaces any that dies."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from tempfile import TemporaryDirectory

from mctn.errors import MctnError
from mctn.server.monitoring.logs import json_logs, log
from mctn.server.settings import Settings

_SPAWN = multiprocessing.get_context("spawn")
_LOADED = "loaded"
_RESTART_SECONDS = 1.0
# The server exits when this many processes in a row fail in one worker's place.
_ATTEMPTS = 3
# A worker that fails after serving for this long had started well.
_SETTLED_SECONDS = 60
# What a stopping worker gets beyond its own time limits, before it is killed.
_GRACE_SECONDS = 3


def serve(settings: Settings) -> None:
    """Serve until a signal comes. Raises MctnError if the server cannot start, or cannot go on."""
    if settings.workers > 1 and sys.platform == "win32":
        raise MctnError("one_worker", "On Windows, serve with one worker. It uses every core.")
    with json_logs(settings.log_level), _bind(settings.host, settings.port) as listener:
        if settings.workers == 1:
            from mctn.server.process.worker import run_worker

            run_worker(settings, listener, on_loaded=lambda: None)
            return
        with TemporaryDirectory(prefix="mctn-metrics-") as folder:
            # prometheus-client reads this as it is imported.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            _supervise(settings, listener, Path(folder))


def _bind(host: str, port: int) -> socket.socket:
    """Bound but not listening, so that clients are refused until the models have loaded."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    if sys.platform != "win32":  # There it would let two servers take the same port.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        message = f"Cannot listen on {host} port {port}: {error.strerror}."
        raise MctnError("cannot_listen", message) from None
    return listener


class _Post:
    """One worker's place, and the process that holds it now."""

    def __init__(self, settings: Settings, listener: socket.socket, metrics_folder: Path) -> None:
        self._arguments = (settings, listener)
        self._metrics_folder = metrics_folder
        self._has_served = False
        self._failures = 0
        self.start()

    def start(self) -> None:
        """Put a new process in this place."""
        # A cleaner of temporary files may have taken it.
        self._metrics_folder.mkdir(0o700, parents=True, exist_ok=True)
        self._reports, report = _SPAWN.Pipe(duplex=False)
        with report:
            self.process = _SPAWN.Process(target=_work, args=(*self._arguments, report))
            self.process.start()
        self._started = time.monotonic()

    def bury(self) -> None:
        """Raises the dead process's failure if another attempt would be in vain."""
        from prometheus_client.multiprocess import mark_process_dead

        self.process.join()
        mark_process_dead(self.process.pid)  # type: ignore[no-untyped-call]
        log(logging.ERROR, "worker died", {"pid": self.process.pid, "exit": self.process.exitcode})
        served, failure = self._read_reports()
        crashed = (self.process.exitcode or 0) > 0
        settled = time.monotonic() - self._started > _SETTLED_SECONDS
        started_well = served and (settled or not crashed)
        self._failures = 0 if started_well else self._failures + 1
        self._has_served |= served
        if not self._has_served or self._failures == _ATTEMPTS:
            raise failure

    def _read_reports(self) -> tuple[bool, MctnError]:
        """Whether the dead process had loaded its models, and why it failed."""
        served, failure = False, MctnError("worker_died", "A worker cannot start, or keeps dying.")
        with self._reports, suppress(EOFError):
            while (report := self._reports.recv()) == _LOADED:
                served = True
            failure = report
        return served, failure


def _supervise(settings: Settings, listener: socket.socket, metrics_folder: Path) -> None:
    # Nothing here multiplies with NumPy, which would start a thread for each host core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # A shell starts background jobs with SIGINT ignored, and a lone worker heeds it even then.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        posts = [_Post(settings, listener, metrics_folder) for _ in range(settings.workers)]
        while True:
            ended = wait([post.process.sentinel for post in posts])
            for post in [post for post in posts if post.process.sentinel in ended]:
                post.bury()
                post.start()
            time.sleep(_RESTART_SECONDS)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        listener.close()
        _stop_workers(settings.drain_seconds + settings.shutdown_timeout + _GRACE_SECONDS)


def _stop_workers(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    workers = multiprocessing.active_children()
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()


def _work(settings: Settings, listener: socket.socket, report: Connection) -> None:
    """The life of a worker, which tells its supervisor that it has loaded, and why it failed."""
    # While loading, Ctrl-C is the supervisor's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    with json_logs(settings.log_level):
        from mctn.server.process.worker import run_worker

        try:
            run_worker(settings, listener, on_loaded=lambda: report.send(_LOADED))
        except MctnError as error:
            log(logging.ERROR, error.message, {"error": error.code})
            report.send(error)
            sys.exit(1)


def _stop_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)
