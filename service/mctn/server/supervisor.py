"""Starts the workers, and replaces any that dies."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

from mctn.errors import MctnError
from mctn.server.logs import json_logs, log
from mctn.server.settings import Settings

_SPAWN = multiprocessing.get_context("spawn")
# A worker that cannot start, as when its bundle has been removed, is not retried faster than this.
_RESTART_SECONDS = 1.0


def serve(settings: Settings) -> None:
    with json_logs(settings.log_level), _bind(settings.host, settings.port) as listener:
        if settings.workers == 1:
            from mctn.server.worker import run_worker

            run_worker(settings, listener)
            return
        with TemporaryDirectory(prefix="mctn-metrics-") as folder:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            # Nothing here multiplies with NumPy, which would start a thread for each host core.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            _supervise(settings, listener)


def _bind(host: str, port: int) -> socket.socket:
    """Bound but not listening, so that clients are refused until the models have loaded."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        message = f"Cannot listen on {host} port {port}: {error.strerror}."
        raise MctnError("cannot_listen", message) from None
    return listener


def _supervise(settings: Settings, listener: socket.socket) -> None:
    from prometheus_client.multiprocess import mark_process_dead

    workers: dict[int, BaseProcess] = {}

    def start(report: Connection | None) -> None:
        worker = _SPAWN.Process(target=_work, args=(settings, listener, report))
        worker.start()
        workers[worker.sentinel] = worker

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # A shell starts background jobs with SIGINT ignored, and a lone worker heeds it even then.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        pipes = [_SPAWN.Pipe(duplex=False) for _ in range(settings.workers)]
        for _, report in pipes:
            with report:
                start(report)
        for reports, _ in pipes:
            _await_loading(reports)
        while True:
            for sentinel in wait(list(workers)):
                worker = workers.pop(sentinel)  # type: ignore[arg-type]
                worker.join()
                mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
                log(logging.ERROR, "worker died", {"pid": worker.pid, "exit": worker.exitcode})
                start(None)
            time.sleep(_RESTART_SECONDS)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        listener.close()
        for worker in workers.values():
            worker.terminate()
        for worker in workers.values():
            worker.join()


def _await_loading(reports: Connection) -> None:
    try:
        failure = reports.recv()
    except EOFError:
        failure = MctnError("worker_died", "A worker died while it loaded the models.")
    if failure:
        raise failure


def _work(settings: Settings, listener: socket.socket, report: Connection | None) -> None:
    """A worker's life. The first workers report whether they could load, to fail the start."""
    # While loading, Ctrl-C is the supervisor's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    with json_logs(settings.log_level):
        from mctn.server.worker import run_worker

        try:
            run_worker(settings, listener, lambda: report.send(None) if report else None)
        except MctnError as error:
            log(logging.ERROR, error.message, {"error": error.code})
            if report:
                report.send(error)
            sys.exit(1)


def _stop_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os.kill(os.getpid(), signal.SIGTERM)
