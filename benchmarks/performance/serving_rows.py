"""One input a request, beside other servers."""

from dataclasses import replace
from functools import cache, partial

from performance.contenders import batches, best, fastest, ours, peers
from performance.exports import distilbert_export, plain_export
from performance.figures import Figure
from performance.graph_alone import graph_alone

RATE = "requests/s"
ROUTES = ("def", "async def")
_LITSERVE = ("batch 32", *(f"batch {size}, fast queue" for size in (16, 32, 64)))


def throughput(bench):
    fast, load = bench.options.fast, bench.single_texts
    mosec, litserve = _fastest_peers(bench)
    around_library = fastest(peers(bench, "mosec", "library", fast, batches(32, 64)), load)
    threaded, blocking = peers(bench, "FastAPI", "library", fast, ROUTES)
    rivals = [
        (mosec, "a plain ONNX export", "mosec"),
        (litserve, "a plain ONNX export", "LitServe"),
        (around_library, "mctn's library", ""),
        (threaded, "mctn's library", "FastAPI, def"),
        (blocking, "mctn's library", "FastAPI, async def"),
    ]
    graph, graph_rate = graph_alone(bench, "text")
    contenders = [ours(bench, fast), *(rival for rival, *_ in rivals)]
    runs = [partial(contender.throughput, load) for contender in contenders]
    mine, *theirs, ceiling = bench.interleave(*runs, graph_rate)
    figure = partial(Figure, "`fast`, 64 clients", RATE, mine)
    for (rival, worker, bar), rates in zip(rivals, theirs, strict=True):
        yield figure(f"{rival.name}, on {worker}", rates, bar=bar)
    yield figure(graph, ceiling)


def latency(bench):
    load, export = bench.single_texts, plain_export(bench)
    mctn = ours(bench, bench.options.fast)
    unbatched = peers(bench, "mosec", "plain", export, batches(1))
    unbatched += peers(bench, "LitServe", "plain", export, ["batch 1", "batch 1, fast queue"])
    peer = best(unbatched, lambda each: each.median_latency(load))
    mine, theirs = bench.interleave(*(partial(each.median_latency, load) for each in (mctn, peer)))
    measure = "`fast`, median latency at 1 client"
    yield Figure(measure, "ms", mine, peer.name, theirs, bar=peer.name.split(",")[0])

    mosec, litserve = _fastest_peers(bench)
    capacities = [mosec.throughput(load), litserve.throughput(load)]
    half = max(capacities) / 2
    # A server that cannot keep up with this rate has no tail to speak of.
    able = peers(bench, "mosec", "plain", export, batches(1, 4, 16))
    able += [litserve] if capacities[1] > half else []
    peer = best(able, lambda each: each.tail_latency(load, half, seconds=1))
    runs = (partial(each.tail_latency, load, half) for each in (mctn, peer))
    mine, theirs = bench.interleave(*runs)
    measure = f"`fast`, p99 latency at {round(half, -1):,.0f} requests/s, half the best peer's most"
    yield Figure(measure, "ms", mine, peer.name, theirs)


def base(bench):
    load, export = bench.single_texts, distilbert_export(bench)
    mctn = ours(bench, bench.options.base)
    settings = peers(bench, "mosec", "distilbert", export, batches(1, 2, 4))
    mosec = fastest(settings, load)
    # Its threads would only contend for the one core, so `async def` is its best.
    (pipeline,) = peers(bench, "FastAPI", "pipeline", export, ["async def"])
    mine, quantised, usual = bench.interleave(
        partial(mctn.throughput, load),
        partial(mosec.throughput, load),
        # It answers one at a time, so more clients would only take longer to drain.
        partial(pipeline.throughput, load, clients=8),
    )
    figure = partial(Figure, "`base`, 64 clients", RATE, mine)
    int8 = "DistilBERT-SST2 as int8 ONNX"
    yield figure(f"{int8}, {mosec.name}", quantised, bar="DistilBERT int8, mosec")
    name = f"DistilBERT-SST2 as a transformers pipeline, {pipeline.name}"
    yield figure(name, usual, bar="DistilBERT pipeline, FastAPI")

    talk = bench.single_remarks
    mosec = fastest(settings, talk)
    mine, theirs = bench.interleave(*(partial(each.throughput, talk) for each in (mctn, mosec)))
    measure, name = "`base`, 64 clients, on conversation", f"{int8}, {mosec.name}"
    yield Figure(measure, RATE, mine, name, theirs, bar="DistilBERT int8, mosec")

    alone = settings[0]
    mine, theirs = bench.interleave(*(partial(each.median_latency, load) for each in (mctn, alone)))
    measure, name = "`base`, median latency at 1 client", f"{int8}, {alone.name}"
    yield Figure(measure, "ms", mine, name, theirs, bar="DistilBERT int8, mosec")


def glove(bench):
    fast, load = bench.options.fast, bench.glove_json
    peer = fastest(peers(bench, "FastAPI", "library", fast, ROUTES), load)
    runs = (partial(each.throughput, load) for each in (ours(bench, fast), peer))
    mine, theirs = bench.interleave(*runs)
    name = f"{peer.name}, with a pydantic list of floats"
    yield Figure("GloVe as JSON, 64 clients", RATE, mine, name, theirs)


def large(bench):
    """With many more clients, one core would have more work waiting than a server admits."""
    load, mctn = bench.single_texts, replace(ours(bench, bench.options.large), checked_items=2)
    rates, latencies = bench.interleave(
        partial(mctn.throughput, load, clients=2),
        partial(mctn.median_latency, load, bench.options.seconds),
    )
    yield Figure("`large`, 2 clients", RATE, rates)
    yield Figure("`large`, median latency at 1 client", "ms", latencies)


@cache
def _fastest_peers(bench):
    load, export = bench.single_texts, plain_export(bench)
    return (
        fastest(peers(bench, "mosec", "plain", export, batches(4, 8, 16, 32, 64)), load),
        fastest(peers(bench, "LitServe", "plain", export, _LITSERVE), load),
    )
