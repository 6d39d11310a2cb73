"""The graphs that mctn is timed against, kept for the next run.

The peers' are made as their users would make them.
"""

import shutil
import warnings
from functools import partial

import numpy as np

from mctn.bundle import LEXICON, Bundle
from mctn_training.files import replacing
from performance.peers.scorers import DISTILBERT, GRAPH, TOKENIZER, open_graph

_ROWS_AND_STEPS = {0: "rows", 1: "steps"}


def plain_export(bench):
    """A folder with `fast`'s own weights through torch.onnx.export."""
    name = f"plain-{bench.model(bench.options.fast).version}"
    return _cached(bench.options.out / name, partial(_export_fast, bench))


def distilbert_export(bench):
    return _cached(bench.options.out / "distilbert-int8", _export_distilbert)


def without_exits(bench):
    """A bundle of `base` that takes every sentence through all of its layers."""
    name = f"all-layers-{bench.model(bench.options.base).version}"
    return _cached(bench.options.out / name, partial(_export_without_exits, bench))


def _cached(folder, export):
    if not folder.exists():
        with replacing(folder) as unfinished, warnings.catch_warnings(action="ignore"):
            unfinished.mkdir()
            export(unfinished)
    return folder


def _export_without_exits(bench, folder):
    from mctn_training.artefact import Artefact
    from mctn_training.export import export

    artefact = Artefact.open(bench.options.base)
    if (limits := artefact.weights.get("exits.limits")) is not None:
        limits.fill_(-np.inf)
    run = bench.scratch / "all-layers"
    artefact.write(run)
    artefact.seal(run)
    export(run, folder)


def _export_fast(bench, folder):
    from mctn_training.artefact import Artefact
    from mctn_training.networks.sequences import Sequences

    bundle = Bundle.open(bench.options.fast)
    scorer = Artefact.open(bundle.path).scorer()
    # The peers give a bare score, so their graph does without the head's other output.
    last = scorer.head.output
    last.weight.data, last.bias.data, scorer.class_head = last.weight[:1], last.bias[:1], False
    # Rows of two lengths, so that the trace takes the branch that handles padding.
    example = {"ids": np.array([[9, 80, 700], [60, 5, 0]]), "lengths": np.array([3, 2])}
    axes = {"ids": _ROWS_AND_STEPS, "lengths": {0: "rows"}}
    _trace(scorer, lambda *inputs: scorer(Sequences(*inputs))[:, 0], example, axes, folder / GRAPH)
    shutil.copy(bundle.path / LEXICON, folder)

    ids = [[4, 30, 200, 1000, 7], [11, 300, 0, 0, 0], [90, 0, 0, 0, 0]]
    feed = {"ids": np.array(ids), "lengths": np.count_nonzero(ids, axis=1)}
    outputs = bench.model(bench.options.fast).run([list(filter(None, row)) for row in ids])
    due = [score for score, *_ in outputs]
    np.testing.assert_allclose(open_graph(folder / GRAPH).run(None, feed)[0], due, atol=1e-3)


def _export_distilbert(folder):
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(
        DISTILBERT, attn_implementation="eager"
    )
    tokenizer = AutoTokenizer.from_pretrained(DISTILBERT)
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER))
    encoded = tokenizer(["a fine film", "no"], padding=True, return_tensors="np")
    example = {"ids": encoded["input_ids"], "mask": encoded["attention_mask"]}
    floats = folder / "floats.onnx"
    axes = dict.fromkeys(example, _ROWS_AND_STEPS)
    _trace(model, lambda *inputs: model(*inputs).logits, example, axes, floats)
    # Without VNNI, x86 kernels overflow on the full 8 bits. Speed is the same.
    quantize_dynamic(floats, folder / GRAPH, per_channel=True, reduce_range=True)
    floats.unlink()


def _trace(network, call, example, axes, path):
    import torch

    class Traced(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.network = network

        def forward(self, *inputs):
            return call(*inputs)

    torch.onnx.export(
        Traced().eval(),
        tuple(map(torch.from_numpy, example.values())),
        path,
        input_names=list(example),
        output_names=["output"],
        dynamic_axes={**axes, "output": {0: "rows"}},
        dynamo=False,  # The newer exporter cannot follow packed sequences.
    )
