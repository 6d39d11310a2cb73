"""Many inputs at once: beside the graph alone, on two cores, and at ten times the size."""

import csv
import json
import subprocess
from functools import partial
from itertools import cycle, islice

import numpy as np
from serving import MCTN

import mctn
from performance.bench import LIST_SIZE, in_lists, seconds
from performance.contenders import ours
from performance.figures import Figure
from performance.graph_alone import graph_alone
from performance.loads import post
from performance.servers import pinned

RATE = "inputs/s"
_USUAL_SENTENCES = 256
_CHECKED_ROWS = 256


def lists(bench):
    server = ours(bench, bench.options.fast)
    text_graph, text_rate = graph_alone(bench, "text")
    glove_graph, glove_rate = graph_alone(bench, "glove")
    model = mctn.load(bench.options.fast, "cpu")

    def library_rate():
        with bench.on_server_core():
            return len(bench.sentences) / seconds(partial(model.predict, bench.sentences))

    texts, library, text_ceiling, arrays, glove_ceiling = bench.interleave(
        partial(server.throughput, bench.text_lists, clients=2),
        library_rate,
        text_rate,
        partial(server.throughput, bench.glove_npy, clients=2),
        glove_rate,
    )
    for measure, mine, graph, ceiling in (
        (f"`texts` of {LIST_SIZE}, 2 clients", texts, text_graph, text_ceiling),
        (f"`.npy` of {LIST_SIZE} padded sequences, 2 clients", arrays, glove_graph, glove_ceiling),
        ("The library, on one list", library, text_graph, text_ceiling),
    ):
        yield Figure(measure, RATE, mine, graph, ceiling)


def files(bench):
    """Each runs once, as it takes long enough to even itself out. Start-up counts."""
    rows, one_core = bench.options.rows, [bench.server_core]
    graph, graph_rate = graph_alone(bench, "text")
    ceiling = [graph_rate()]
    tenth = _score_file(bench, rows // 10, one_core)
    whole = _score_file(bench, rows, one_core)
    ceiling.append(graph_rate())
    shared = _score_file(bench, rows // 2, [bench.load_core, bench.server_core])
    ceiling.append(graph_rate())
    measure, rate = f"A CSV of {rows:,} rows", [rows / whole]
    yield Figure(measure, RATE, rate, graph, ceiling)
    yield Figure(measure, "s", [whole], "a tenth of it", [tenth])
    both = [rows // 2 / shared]
    yield Figure("Half of it, on two cores", RATE, both, "all, on one core", rate)


def growth(bench):
    """The large input is the ten usual ones together, so both hold the same words."""
    sentences = bench.sentences[: 10 * _USUAL_SENTENCES]
    server = ours(bench, bench.options.fast)
    forms = {
        "One text": lambda part: {"text": " ".join(part)},
        "A transcript": lambda part: {"transcript": _dialogue(part)},
        "A list": lambda part: {"texts": part},
    }

    def milliseconds(form, size):
        bodies = [json.dumps(form(part)).encode() for part in in_lists(sentences, size)]
        with server.serving(bench.single_texts) as running:
            taken = seconds(lambda: [post(running.port, body) for body in bodies])
        return 1000 * taken / len(bodies)

    for name, form in forms.items():
        milliseconds(form, len(sentences))  # The first use imports readers and fills caches.
        runs = (partial(milliseconds, form, size) for size in (len(sentences), _USUAL_SENTENCES))
        whole, tenth = bench.interleave(*runs)
        measure = f"{name} of {len(sentences):,} sentences"
        yield Figure(measure, "ms", whole, "a tenth of it", tenth)


def run_predict(bench, source, output, cores):
    """The seconds that `mctn predict` takes with `fast`, and a worker for each core."""
    options = ["--model", bench.options.fast, "--device", "cpu", "--workers", len(cores)]
    command = pinned(cores, [*MCTN, "predict", *options, "--file", source, "--output", output])
    return seconds(partial(subprocess.run, command, check=True, stdin=subprocess.DEVNULL))


def _dialogue(sentences):
    speakers = cycle(("Agent", "Customer"))
    return "".join(f"{next(speakers)}: {' '.join(text.split())}\n" for text in sentences)


def _score_file(bench, rows, cores):
    table, output = bench.scratch / "reviews.csv", bench.scratch / "scored.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows(enumerate(islice(cycle(bench.sentences), rows)))
    taken = run_predict(bench, table, output, cores)
    with output.open(encoding="utf-8", newline="") as file:
        scores = [float(cells[2]) for cells in islice(csv.reader(file), 1, None)]
    places = np.linspace(0, rows - 1, _CHECKED_ROWS, dtype=int)
    texts = [bench.sentences[place % len(bench.sentences)] for place in places]
    due = [prediction.score for prediction in bench.model(bench.options.fast).predict(texts)]
    np.testing.assert_allclose(np.array(scores)[places], due, atol=1e-3)
    return taken
