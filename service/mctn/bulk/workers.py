"""Run batches, in this process or in several, and give their outcomes in order."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice

from mctn.bulk.batches import ItemBatch, Outcome, RowBatch
from mctn.engine.runtime import DeviceChoice
from mctn.errors import MctnError
from mctn.model import Model, load

Batch = RowBatch | ItemBatch

# Windows cannot wait on more processes than this.
_MOST_WORKERS = 61 if sys.platform == "win32" else sys.maxsize


@dataclass(frozen=True)
class ModelChoice:
    """The model to load, and in how many processes at most."""

    name: str | None
    device: DeviceChoice
    workers: int = 1


def run_batches(batches: Iterable[Batch], choice: ModelChoice) -> Generator[Outcome, None, None]:
    """The outcome of each batch, in order. A single batch is not worth starting a worker for."""
    workers = min(choice.workers, _MOST_WORKERS)
    batches = iter(batches)
    first = list(islice(batches, workers))
    if len(first) < 2:
        model = _load(choice)
        yield from (batch.run(model) for batch in chain(first, batches))
        return
    pool = ProcessPoolExecutor(len(first), initializer=_follow_parent)
    running: deque[Future[Outcome]] = deque()
    try:
        for batch in chain(first, batches):
            running.append(pool.submit(_run, batch, choice))
            # Enough to keep every worker busy, and no more, so that memory stays flat.
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor:
        raise MctnError("worker_died", "A worker died. Run the same command to resume.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _run(batch: Batch, choice: ModelChoice) -> Outcome:
    return batch.run(_worker_model(choice))


def _load(choice: ModelChoice) -> Model:
    model = load(choice.name, choice.device)
    # The collector need not walk the libraries again, nor a batch's rows while it is scored.
    gc.freeze()
    gc.set_threshold(50_000)
    return model


_worker_model = cache(_load)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
