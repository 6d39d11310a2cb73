"""The scorer's forward pass as ONNX, layer for layer. The export checks that the two agree."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, WEIGHTS
from mctn.text.glove import GLOVE_WIDTH
from mctn_training.export.builder import Builder
from mctn_training.recipe import NetworkSettings, TransformerSettings
from mctn_training.weights import SCALE


def write_graphs(folder: Path, settings: NetworkSettings) -> None:
    for name in (TEXT_GRAPH, INTEGER_GRAPH if settings.transformer else GLOVE_GRAPH):
        graph = Builder(folder / WEIGHTS)
        if name == GLOVE_GRAPH:
            inputs = graph.input("vectors", TensorProto.FLOAT, "rows", "steps", GLOVE_WIDTH)
        else:
            inputs = graph.input("ids", TensorProto.INT32, "rows", "steps")
        lengths = graph.input("lengths", TensorProto.INT32, "rows")
        steps = graph("Gather", graph("Shape", inputs), graph.constant(1))
        positions = graph("Range", graph.constant(0), steps, graph.constant(1))
        limits = graph("Cast", lengths, to=TensorProto.INT64)
        mask = graph("Less", positions, graph("Unsqueeze", limits, graph.constant([1])))
        if settings.transformer:
            integer = name == INTEGER_GRAPH
            states = _transformer(graph, settings.transformer, inputs, positions, mask, integer)
            source = _standardise(graph, _linear(graph, "source.output", states), settings.width)
        elif name == GLOVE_GRAPH:
            hidden = graph("Relu", _linear(graph, "source.hidden", inputs))
            source = _standardise(graph, _linear(graph, "source.output", hidden), settings.width)
        else:
            source = graph.rows("source.table", inputs)
        graph.save(folder / name, _encoders_and_head(graph, source, lengths, mask))


def _linear(graph: Builder, name: str, inputs: str, integer: bool = False) -> str:
    weight, bias = f"{name}.weight", graph.weight(f"{name}.bias")
    if integer:
        matrix, scale = graph("Transpose", graph.stored(weight)), graph.stored(weight + SCALE)
        return graph("DynamicQuantizeMatMul", inputs, matrix, scale, "", bias)
    return graph("Add", graph("MatMul", inputs, graph("Transpose", graph.weight(weight))), bias)


def _norm(graph: Builder, name: str, inputs: str) -> str:
    gain, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    return graph("LayerNormalization", inputs, gain, bias)


def _standardise(graph: Builder, inputs: str, width: int) -> str:
    return graph("LayerNormalization", inputs, graph.constant([1] * width, np.float32))


def _transformer(
    graph: Builder,
    settings: TransformerSettings,
    ids: str,
    positions: str,
    mask: str,
    integer: bool,
) -> str:
    root = "source.transformer"
    places = graph("Gather", graph.weight(f"{root}.positions"), positions)
    states = _norm(graph, f"{root}.norm", graph("Add", graph.rows(f"{root}.tokens", ids), places))
    # The integer graph is only ever given one text, so it has no padding to hide.
    padding = [] if integer else ["", graph("Cast", mask, to=TensorProto.INT32)]
    for layer in (f"{root}.layers.{number}" for number in range(settings.layers)):
        packed = _linear(graph, f"{layer}.qkv", states, integer)
        parts = graph.several(3, "Split", packed, axis=-1, num_outputs=3)
        attended = graph("MultiHeadAttention", *parts, *padding, num_heads=settings.heads)
        change = _linear(graph, f"{layer}.mix", attended, integer)
        states = _norm(graph, f"{layer}.mix_norm", graph("Add", states, change))
        inner = graph("Gelu", _linear(graph, f"{layer}.expand", states, integer))
        change = _linear(graph, f"{layer}.contract", inner, integer)
        states = _norm(graph, f"{layer}.contract_norm", graph("Add", states, change))
    return states


def _encoders_and_head(graph: Builder, source: str, lengths: str, mask: str) -> str:
    states = graph("Transpose", source, perm=[1, 0, 2])  # ONNX recurrences run steps-first.
    for encoder in ("first", "second"):
        states = graph("Add", states, _gru(graph, f"{encoder}.rnn", states, lengths, 2))
    states = _gru(graph, "head.rnn", states, lengths, 1)
    # The output layer is linear, so pooling its value per step equals applying it to the pool.
    weights, scores = (
        graph("Transpose", graph("Squeeze", _linear(graph, name, states), graph.constant([2])))
        for name in ("head.attention", "head.output")
    )
    shares = graph("Softmax", graph("Where", mask, weights, graph.constant(-1e9, np.float32)))
    return graph("ReduceSum", graph("Mul", shares, scores), graph.constant([1]), keepdims=0)


def _gru(graph: Builder, name: str, inputs: str, lengths: str, directions: int) -> str:
    """Every step's state, summed over directions."""
    width = graph.shape(f"{name}.weight_hh_l0")[1]
    # torch orders the gates reset, update, new; ONNX puts update first.
    gates = graph.constant(np.arange(3 * width).reshape(3, width)[[1, 0, 2]].reshape(1, -1))

    def stacked(kind: str) -> str:
        names = [f"{name}.{kind}_l0{suffix}" for suffix in ("", "_reverse")[:directions]]
        return graph("Concat", *(graph("Gather", graph.weight(n), gates) for n in names), axis=0)

    states = graph(
        "GRU",
        inputs,
        stacked("weight_ih"),
        stacked("weight_hh"),
        graph("Concat", stacked("bias_ih"), stacked("bias_hh"), axis=1),
        lengths,
        hidden_size=width,
        linear_before_reset=1,
        direction="bidirectional" if directions == 2 else "forward",
    )
    if directions == 2:
        states = graph("Add", *graph.several(2, "Split", states, axis=1, num_outputs=2))
    return graph("Squeeze", states, graph.constant([1]))
