"""A real `mctn serve` process, for tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

MCTN = [sys.executable, "-c", "import sys, mctn.cli; sys.exit(mctn.cli.main())"]


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    output_path: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def output(self):
        """All that the server has written so far. Lines can lag by a twentieth of a second."""
        return self.output_path.read_text(errors="replace")

    def logs(self, message=None):
        lines = self.output().split("\n")[:-1]
        entries = [json.loads(line) for line in lines if line.startswith("{")]
        return [entry for entry in entries if message in (None, entry["message"])]

    def stop(self, timeout=30):
        """Send SIGTERM, and return the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(timeout)
        finally:
            self.process.kill()


@contextmanager
def serving(*arguments, env=None, port=None, prefix=()):
    """Run `mctn serve ARGUMENTS` on loopback, and yield it once it is ready.

    `env` adds environment variables, and `prefix` is a command to run it under, such as taskset.
    """
    port = port or free_port()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MCTN_")}
    command = [*prefix, *MCTN, "serve", "--port", str(port), *map(str, arguments)]
    with tempfile.NamedTemporaryFile("ab", suffix=".log") as output:
        process = subprocess.Popen(
            command, env=inherited | (env or {}), stdout=output, stderr=output
        )
        server = Server(process, port, Path(output.name))
        try:
            wait_until(lambda: process.poll() is not None or is_ready(port), timeout=120)
            assert process.poll() is None, f"The server did not start:\n{server.output()}"
            yield server
        finally:
            server.stop()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, timeout=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.05)
    return value


def is_ready(port):
    try:
        # Loading certificates, which plain HTTP has no use for, would cost more than the request.
        return httpx.get(f"http://127.0.0.1:{port}/health/ready", verify=False).is_success
    except httpx.TransportError:
        return False
