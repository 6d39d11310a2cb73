"""mctn and its peers, each with the settings to try, and with its answers checked."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from serving import MCTN

from performance import loads
from performance.bench import Bench
from performance.peers.scorers import SCORERS

_PEERS = Path(__file__).with_name("peers")
_TRIAL_SECONDS = 1


@dataclass
class Contender:
    bench: Bench
    name: str
    command: tuple
    # The right scores for some inputs, worked out in this process.
    reference: Callable[[list], list[float]]
    # DistilBERT's scores move with its batch and its precision, so only their signs are checked.
    exact: bool = True
    checked_items: int = 16

    def throughput(self, load, clients=64, seconds=None):
        with self.serving(load) as server:
            return loads.wrk(server.port, load, clients, seconds or self.bench.options.seconds)[0]

    def median_latency(self, load, seconds=_TRIAL_SECONDS):
        with self.serving(load) as server:
            return loads.wrk(server.port, load, 1, seconds)[1]

    def tail_latency(self, load, per_second, seconds=None):
        count = int(per_second * (seconds or self.bench.options.seconds))
        with self.serving(load) as server:
            answers, latencies = loads.paced(server.port, load.bodies[:count], per_second)
        self._check(load.inputs[: len(answers) : 10], answers[::10])
        return float(np.percentile(latencies, 99))

    @contextmanager
    def serving(self, load):
        """Warm before its turn. After it, checked on requests that arrive together."""
        with self.bench.server(self.command).awake() as server:
            server.await_answer(load.bodies[0], load.media_type)
            yield server
            # These queue behind whatever the load left, so the next turn starts clean.
            bodies = load.bodies[: max(1, self.checked_items // len(load.inputs[0]))]
            with ThreadPoolExecutor(len(bodies)) as pool:
                sent = pool.map(lambda body: loads.post(server.port, body, load.media_type), bodies)
                answers = list(sent)
        self._check(load.inputs[: len(answers)], answers)

    def _check(self, inputs, answers):
        given = np.array([score for answer in answers for score in loads.scores_in(answer)])
        due = np.array([score for each in inputs for score in self.reference(each)])
        right = np.allclose(given, due, atol=1e-3) if self.exact else np.mean(given * due > 0) > 0.8
        if not right:
            raise RuntimeError(f"{self.name} gave wrong answers.")


def ours(bench, model):
    """With its default settings, which log every request and keep metrics."""
    command = (*MCTN, "serve", "--device", "cpu", "--model", str(model), "--port")
    return Contender(bench, "mctn", command, SCORERS["library"](model))


def peers(bench, server, scorer, path, settings):
    """One contender for each setting of `server`, with a worker that calls `scorer` on `path`."""
    script = str(_PEERS / f"on_{server.lower()}.py")
    signs_only = scorer in ("distilbert", "pipeline")
    reference = SCORERS["distilbert" if signs_only else scorer](path)
    return [
        Contender(
            bench,
            f"{server}, {setting}",
            (sys.executable, script, scorer, str(path), setting),
            reference,
            exact=not signs_only,
        )
        for setting in settings
    ]


def batches(*sizes):
    return [f"batch {size}" for size in sizes]


def fastest(contenders, load):
    return best(contenders, lambda each: -each.throughput(load, seconds=_TRIAL_SECONDS))


def best(contenders, cost):
    """The setting with the lowest cost in a short trial."""
    if len(contenders) == 1:
        return contenders[0]
    trials = [(cost(contender), contender) for contender in contenders]
    for result, contender in trials:
        print(f"  trial of {contender.name}: {abs(result):,.2f}", file=sys.stderr)
    return min(trials, key=lambda trial: trial[0])[1]
