"""The ceiling: `fast`'s graph with nothing around it, on inputs sorted and padded beforehand."""

import random
import time
from functools import cache, partial

import numpy as np

from mctn.bundle import GLOVE_GRAPH, TEXT_GRAPH, Bundle
from mctn.engine.graph import DETAILS
from mctn.engine.runtime import open_session
from performance.bench import in_lists, padded

_BATCH_SIZES = (8, 16, 32, 64, 128)
_TRIAL_TEXTS = 2048
_TEXTS = 8192


@cache
def graph_alone(bench, kind):
    """A name, and a function that measures inputs a second at the best batch size."""
    model, folder = bench.model(bench.options.fast), Bundle.open(bench.options.fast).path
    if kind == "text":
        graph, items = TEXT_GRAPH, [model.encode(text) for text in bench.sentences[:_TEXTS]]
    else:
        graph, items = GLOVE_GRAPH, [model.encode_glove(each) for each in bench.sequences]
    session = open_session(folder / graph, "cpu", threads=1)
    name = session.get_inputs()[0].name
    outputs = [output.name for output in session.get_outputs() if output.name not in DETAILS]
    pieces = sorted((piece for item in items for piece in item), key=len)

    def feeds(size):
        batches = [*in_lists(pieces, size), pieces[len(pieces) // size * size :]]
        return [
            {name: padded(batch), "lengths": np.array([len(row) for row in batch], np.int32)}
            for batch in batches
            if batch
        ]

    def seconds(some_feeds):
        with bench.on_server_core():
            started = time.perf_counter()
            for feed in some_feeds:
                session.run(outputs, feed)
            return time.perf_counter() - started

    def seconds_per_token(size):
        every = feeds(size)
        trial = random.Random(0).sample(every, min(len(every), _TRIAL_TEXTS // size))
        return seconds(trial) / sum(feed["lengths"].sum() for feed in trial)

    size = min(_BATCH_SIZES, key=seconds_per_token)
    run = partial(seconds, feeds(size))
    return f"its graph alone, batch {size}", lambda: len(items) / run()
