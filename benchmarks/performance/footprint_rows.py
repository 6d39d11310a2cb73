"""What it takes to start, to stay up and to train."""

import json
import os
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from serving import MCTN

from mctn.bundle import Bundle
from performance.bench import GLOVE
from performance.figures import Figure
from performance.loads import JSON, paced, wrk
from performance.servers import Server, pinned

_LIBRARIES = "numpy, onnxruntime, tokenizers, msgspec"
_SERVER_LIBRARIES = f"{_LIBRARIES}, fastapi, uvicorn, uvloop, httptools, prometheus_client"
_TRAINING_STEPS = {"fast": 8, "base": 8, "large": 2}


def startup(bench):
    # As in any install, nothing is compiled after the first run.
    environment = {
        **os.environ,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(bench.options.out.resolve() / "bytecode"),
        "ORT_DISABLE_TELEMETRY": "1",
    }

    def milliseconds(*command):
        started = time.perf_counter()
        command = pinned([bench.server_core], command)
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - started)

    def until_answering():
        started = time.perf_counter()
        with Server(_serve(bench), bench.server_core, bench.scratch, environment) as server:
            server.await_answer(b'{"text": "hi"}', JSON)
            return 1000 * (time.perf_counter() - started)

    predict = partial(milliseconds, *MCTN, "predict", "hi", "--model")
    runs = [
        partial(predict, bench.options.base),
        partial(predict, bench.options.fast),
        partial(milliseconds, sys.executable, "-c", f"import {_LIBRARIES}"),
        until_answering,
        partial(milliseconds, sys.executable, "-c", f"import {_SERVER_LIBRARIES}"),
    ]
    for run in runs:
        run()
    base, fast, imports, server, server_imports = bench.interleave(*runs)
    for measure, mine, theirs in (
        ('`mctn predict "hi"`', base, imports),
        ('`mctn predict "hi" --model fast`', fast, imports),
        ("`mctn serve`, until its first answer", server, server_imports),
    ):
        yield Figure(measure, "ms", mine, "importing its libraries", theirs)


def memory(bench):
    """The peak, once `base` has served 64 clients and `fast` has seen every sentence."""
    load, name = bench.single_texts, bench.model(bench.options.fast).name
    bodies = [json.dumps({"text": text, "model": name}).encode() for text in bench.sentences]
    with Server(_serve(bench), bench.server_core, bench.scratch) as server:
        server.await_answer(load.bodies[0], JSON)
        wrk(server.port, load, 64, bench.options.seconds)
        paced(server.port, bodies, per_second=len(bodies))
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
    yield Figure("A worker's peak memory, with `base` and `fast`", "MB", [peak])


def training(bench):
    for name, steps in _TRAINING_STEPS.items():
        if bundle := getattr(bench.options, name):
            with bench.on_server_core():
                rate = _rows_per_second(Bundle.open(bundle), steps, bench.options.data)
            yield Figure(f"Training `{name}` on MOSI's paired rows", "rows/s", [rate])


def _serve(bench):
    models = ["--model", bench.options.base, "--model", bench.options.fast]
    return [*MCTN, "serve", "--device", "cpu", *models, "--port"]


def _rows_per_second(bundle, steps, data):
    """Steps of the real loop with every loss, on batches spread over the range of lengths."""
    import torch

    from mctn_training.artefact import Artefact
    from mctn_training.batches import Collator, by_length, standardisers
    from mctn_training.corpora import read_corpus
    from mctn_training.loop import fit
    from mctn_training.networks.mctn import Translators
    from mctn_training.networks.objective import Objective
    from mctn_training.recipe import CorpusSettings, Recipe

    torch.set_num_threads(1)
    recipe = Recipe.model_validate(bundle.manifest.recipe | {"start": None, "glove": GLOVE})
    settings = recipe.optimisation.model_copy(update={"epochs": 1})
    start = Artefact.starting(recipe, data).complete()
    rows = [row for row in read_corpus("mosi", data) if row.split == "train"]
    scales = standardisers(rows, recipe.targets)
    widths = {modality: scale.width for modality, scale in scales.items()}
    translators = Translators(start.recipe.network.width, recipe.targets, widths)
    objective = Objective(start.scorer(), translators, [CorpusSettings(name="mosi")])
    class_head = start.recipe.network.class_head
    collate = Collator(start.profile(), scales, torch.device("cpu"), class_head)
    examples = [collate.example(row) for row in rows]
    every = by_length([example.ids for example in examples], settings.batch_size)
    batches = [every[int((step + 0.5) * len(every) / steps)] for step in range(steps)]

    def train(some):
        epoch = [partial(collate, [[examples[index]] for index in batch]) for batch in some]
        fit(objective, lambda _: epoch, None, settings, recipe.seed, quiet=True)

    train([every[0]])
    started = time.perf_counter()
    train(batches)
    return sum(map(len, batches)) / (time.perf_counter() - started)
