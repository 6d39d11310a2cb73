"""Overload, a rolling restart behind haproxy, and a soak, on loopback, for docs/performance.md.

Exits with 1 after any 5xx, reset, timeout or wrong answer, if the overload falls short, or if
memory grows during the soak.
"""

import argparse
import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil
import uvloop
from pages import table, write_section
from serving import free_port, is_ready, serving, wait_until
from traffic import Traffic, make_requests

from mctn.model import default_model

PAGE = Path(__file__).parents[1] / "docs/performance.md"
FAILURES = ("5xx", "reset", "timeout", "wrong")
FLAT_MEMORY_MB = 10
OVERLOAD = 10
# Requests a second that this process can send and check.
MOST_OFFERED = 6000
# About the most characters that still count as a short request.
PARAGRAPH = 950

# With no retries, so that the proxy cannot hide a dropped request.
HAPROXY = """
defaults
    mode http
    retries 0
    timeout connect 5s
    timeout client 60s
    timeout server 60s
listen mctn
    bind 127.0.0.1:{port}
    balance roundrobin
    option httpchk GET /health/ready
    default-server check inter 500ms fall 1 rise 1
    server first 127.0.0.1:{backends[0]}
    server second 127.0.0.1:{backends[1]}
"""


async def overload(model, seconds):
    """The server gets one core. If it is still too quick to swamp, the texts get longer."""
    one_core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    for forms in (
        {"mixed": {"mixed": True}},
        {"single sentences": {}, "single paragraphs": {"characters": PARAGRAPH}},
    ):
        with serving("--model", model, prefix=one_core) as server:
            for form in forms:
                requests = make_requests(model, **forms[form])
                probe = await Traffic(server.port, requests).from_clients(32, min(5, seconds))
                capacity = probe.outcomes["right"] / probe.seconds
                if OVERLOAD * capacity <= MOST_OFFERED:
                    break
            load = Traffic(server.port, requests).at_rate(OVERLOAD * capacity, seconds)
            traffic, memory = await watching_memory(server, load)
        offered = traffic.sent / seconds / capacity
        note = f"{offered:.1f}× the capacity of {capacity:,.0f}/s; peak {max(memory):.0f} MB"
        yield f"Overload, {form}", traffic, note, offered > 0.95 * OVERLOAD


async def restart(model, seconds):
    requests = make_requests(model, mixed=True)
    instances = {free_port(): ExitStack() for _ in range(2)}

    def start(port):
        instances[port].enter_context(serving("--model", model, "--drain-seconds", 2, port=port))

    def restart_in_turn():
        restarts, deadline = 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            for port, instance in instances.items():
                instance.close()
                start(port)
                time.sleep(1)  # Until the proxy has seen that it is ready.
                restarts += 1
        return restarts

    with ExitStack() as running:
        for port, instance in instances.items():
            running.enter_context(instance)
            start(port)
        traffic = Traffic(running.enter_context(haproxy(list(instances))), requests)
        restarts = asyncio.create_task(asyncio.to_thread(restart_in_turn))
        await traffic.from_clients(16, until=restarts.done)
    yield "Rolling restart", traffic, f"{await restarts} restarts, no retries", True


async def soak(model, seconds):
    requests = make_requests(model, mixed=True)
    with serving("--model", model) as server:
        load = Traffic(server.port, requests).from_clients(16, seconds)
        traffic, memory = await watching_memory(server, load)
    _, early, *_, late = (np.median(fifth) for fifth in np.array_split(memory, 5))
    note = f"{early:.0f} MB in the second fifth, {late:.0f} MB in the last"
    yield "Soak", traffic, note, late - early < FLAT_MEMORY_MB


async def watching_memory(server, load):
    process, running, memory = psutil.Process(server.process.pid), asyncio.create_task(load), []
    while not running.done():
        memory.append(process.memory_info().rss / 1e6)
        await asyncio.sleep(0.1)
    return running.result(), memory


@contextmanager
def haproxy(backends):
    port = free_port()
    with tempfile.NamedTemporaryFile("w") as configuration:
        configuration.write(HAPROXY.format(port=port, backends=backends))
        configuration.flush()
        with subprocess.Popen(["haproxy", "-q", "-db", "-f", configuration.name]) as process:
            try:
                wait_until(lambda: is_ready(port))
                yield port
            finally:
                process.terminate()


async def report(options):
    columns = ["Run", "Seconds", "Requests", "429", *FAILURES, "p50 ms", "p99 ms", "Notes"]
    rows, passed = [], True
    for part in (overload, restart, soak):
        if seconds := getattr(options, part.__name__):
            async for name, traffic, note, sound in part(options.model, seconds):
                failures = [traffic.outcomes[failure] for failure in FAILURES]
                percentiles = np.percentile(traffic.latencies or [np.nan], [50, 99]) * 1000
                figures = [traffic.seconds, traffic.sent, traffic.outcomes["refused"], *failures]
                cells = [name, *(f"{figure:,.0f}" for figure in [*figures, *percentiles]), note]
                rows.append(cells)
                print(f"{name}: {note}", file=sys.stderr)
                passed &= sound and not any(failures)
    conditions = f"With `{Path(options.model).name}`, on {os.cpu_count()} logical cores:"
    write_section(options.page, "resilience", f"{conditions}\n\n{table(columns, rows)}")
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=default_model())
    parser.add_argument("--page", type=Path, default=PAGE)
    for part, seconds in (("overload", 60), ("restart", 60), ("soak", 600)):
        help = f"0 skips it (default: {seconds})"
        parser.add_argument(f"--{part}", type=float, default=seconds, metavar="SECONDS", help=help)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    return 0 if uvloop.run(report(parser.parse_args())) else 1


if __name__ == "__main__":
    sys.exit(main())
