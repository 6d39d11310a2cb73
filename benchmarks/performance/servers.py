"""A server process on one core. It is frozen between its turns, as some poll while idle."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from serving import free_port

from performance.loads import post

_START_SECONDS = 180


def pinned(cores, command):
    return ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]


class Server:
    """`command` takes the port as its last argument. Its files go in `folder`."""

    def __init__(self, command, core, folder, environment=os.environ):
        self.port = free_port()
        self._log = folder / f"{self.port}.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                pinned([core], [*command, self.port]),
                env={**environment, "TMPDIR": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._signal(signal.SIGKILL)
        self.process.wait()

    def await_answer(self, body, media_type):
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, RuntimeError):
                return post(self.port, body, media_type)
            time.sleep(0.005)
        raise RuntimeError(f"{self.process.args} gave no answer:\n{self._log.read_text()[-2000:]}")

    @contextmanager
    def awake(self):
        self._signal(signal.SIGCONT)
        try:
            yield self
        finally:
            self._signal(signal.SIGSTOP)

    def _signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
