"""The scorer's forward pass as ONNX, layer for layer. The export checks that the two agree."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from onnx import TensorProto

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, WEIGHTS
from mctn.text.glove import GLOVE_WIDTH
from mctn_training.export.builder import Builder
from mctn_training.recipe import NetworkSettings, TransformerSettings
from mctn_training.weights import SCALE

_TRANSFORMER = "source.transformer"
_DETAIL_HEADS = {"targets": "tagger", "reasons": "explainer.output"}

Outputs = dict[str, str]


def write_graphs(folder: Path, settings: NetworkSettings) -> None:
    """Write a bundle's two graphs beside its weights."""
    for name in (TEXT_GRAPH, INTEGER_GRAPH if settings.transformer else GLOVE_GRAPH):
        graph = Builder(folder / WEIGHTS)
        network = _Network(graph, settings, name)
        graph.save(folder / name, network.outputs())


class _Network:
    """The integer graph is only ever given one text, so it has no padding to hide."""

    def __init__(self, graph: Builder, settings: NetworkSettings, name: str) -> None:
        self.graph, self.settings = graph, settings
        self.integer, self.glove = name == INTEGER_GRAPH, name == GLOVE_GRAPH
        if self.glove:
            self.inputs = graph.input("vectors", TensorProto.FLOAT, "rows", "steps", GLOVE_WIDTH)
        else:
            self.inputs = graph.input("ids", TensorProto.INT32, "rows", "steps")
        self.lengths = graph.input("lengths", TensorProto.INT32, "rows")
        steps = graph("Gather", graph("Shape", self.inputs), graph.constant(1))
        self.positions = graph("Range", graph.constant(0), steps, graph.constant(1))
        self.mask = ""
        if not self.integer:
            limits = graph("Cast", self.lengths, to=TensorProto.INT64)
            self.mask = graph(
                "Less", self.positions, graph("Unsqueeze", limits, graph.constant([1]))
            )

    def outputs(self) -> Outputs:
        if self.settings.transformer:
            return self._from_transformer(self.settings.transformer)
        if not self.glove:
            return self._from_source(self.graph.rows("source.table", self.inputs))
        hidden = self.graph("Relu", self._linear("source.hidden", self.inputs))
        return self._from_source(self._source(hidden))

    def _from_transformer(self, settings: TransformerSettings) -> Outputs:
        graph = self.graph
        places = graph("Gather", graph.weight(f"{_TRANSFORMER}.positions"), self.positions)
        tokens = graph.rows(f"{_TRANSFORMER}.tokens", self.inputs)
        embedded = self._norm(f"{_TRANSFORMER}.norm", tokens, places)
        lower = self._layers(embedded, range(settings.exit_layer or 0), settings.heads)

        def upper() -> Outputs:
            last = self._layers(
                lower, range(settings.exit_layer or 0, settings.layers), settings.heads
            )
            outputs = self._from_source(self._source(last), embedded, last)
            return outputs | (
                {"targets": self._linear("tagger", last)} if self.settings.targets else {}
            )

        return self._with_exit(lower, upper) if settings.exit_layer else upper()

    def _with_exit(self, lower: str, upper: Callable[[], Outputs]) -> Outputs:
        """A sure sentence has the exit's judgement, even when its details need every layer."""
        graph = self.graph
        hidden = graph("Relu", self._linear("exit.hidden", lower))
        pooled = graph("Relu", self._linear("exit.pooled", self._attend("exit", hidden)))
        *early, doubt = self._columns(self._linear("exit.output", pooled), 3)
        sure = graph("Less", doubt, graph.weight("exit.limit"))
        names = ["score", "neutrality"]
        names += [name for name, head in _DETAIL_HEADS.items() if f"{head}.weight" in graph]

        def all_layers() -> list[str]:
            late = upper()
            judged = [
                graph("Where", sure, value, late[name])
                for name, value in zip(names, early, strict=False)
            ]
            return judged + [late[name] for name in names[2:]]

        def no_more() -> list[str]:
            return [*early, *(graph.constant([], np.float32) for _ in names[2:])]

        if not self.integer:  # A batch always holds a sentence that needs them all.
            return dict(zip(names, all_layers(), strict=True))
        needed = graph("Or", graph("Not", sure), graph.input("detailed", TensorProto.BOOL))
        return dict(zip(names, graph.choose(needed, all_layers, no_more), strict=True))

    def _layers(self, states: str, numbers: range, heads: int) -> str:
        graph, linear = self.graph, partial(self._linear, integer=self.integer)
        padding = (
            ["", graph("Cast", self.mask, to=TensorProto.INT32)] if self.mask and numbers else []
        )
        for layer in (f"{_TRANSFORMER}.layers.{number}" for number in numbers):
            parts = graph.several(
                3, "Split", linear(f"{layer}.qkv", states), axis=-1, num_outputs=3
            )
            attended = graph("MultiHeadAttention", *parts, *padding, num_heads=heads)
            states = self._norm(f"{layer}.mix_norm", states, linear(f"{layer}.mix", attended))
            inner = graph("Gelu", linear(f"{layer}.expand", states))
            states = self._norm(
                f"{layer}.contract_norm", states, linear(f"{layer}.contract", inner)
            )
        return states

    def _source(self, inputs: str) -> str:
        ones = self.graph.constant([1] * self.settings.width, np.float32)
        return self.graph("LayerNormalization", self._linear("source.output", inputs), ones)

    def _from_source(self, source: str, *layers: str) -> Outputs:
        graph = self.graph
        states = graph("Transpose", source, perm=[1, 0, 2])  # ONNX recurrences run steps-first.
        for encoder in ("first", "second"):
            states = graph("Add", states, _gru(graph, f"{encoder}.rnn", states, self.lengths, 2))
        head = graph("Transpose", _gru(graph, "head.rnn", states, self.lengths, 1), perm=[1, 0, 2])
        names = ["score", "neutrality"][: 1 + self.settings.class_head]
        judgements = self._linear("head.output", self._attend("head", head))
        outputs = dict(zip(names, self._columns(judgements, len(names)), strict=True))
        if "explainer.output.weight" in graph and not self.glove:
            second = graph("Transpose", states, perm=[1, 0, 2])
            hidden = self._linear(
                "explainer.hidden", graph("Concat", source, second, *layers, axis=2)
            )
            weights = self._linear("explainer.output", graph("Relu", hidden))
            outputs["reasons"] = graph("Squeeze", weights, graph.constant([2]))
        return outputs

    def _attend(self, head: str, states: str) -> str:
        """From rows x steps x width to rows x width, by the head's attention."""
        graph = self.graph
        weights = graph("Squeeze", self._linear(f"{head}.attention", states), graph.constant([2]))
        if self.mask:
            weights = graph("Where", self.mask, weights, graph.constant(-1e9, np.float32))
        shares = graph("Unsqueeze", graph("Softmax", weights), graph.constant([1]))
        return graph("Squeeze", graph("MatMul", shares, states), graph.constant([1]))

    def _columns(self, matrix: str, count: int) -> list[str]:
        return [
            self.graph("Gather", matrix, self.graph.constant(at), axis=1) for at in range(count)
        ]

    def _linear(self, name: str, inputs: str, *, integer: bool = False) -> str:
        graph = self.graph
        weight, bias = f"{name}.weight", graph.weight(f"{name}.bias")
        if integer:
            matrix, scale = graph("Transpose", graph.stored(weight)), graph.stored(weight + SCALE)
            return graph("DynamicQuantizeMatMul", inputs, matrix, scale, "", bias)
        return graph("Add", graph("MatMul", inputs, graph("Transpose", graph.weight(weight))), bias)

    def _norm(self, name: str, states: str, change: str) -> str:
        """The norm of their sum, in one kernel."""
        gain, bias = self.graph.weight(f"{name}.weight"), self.graph.weight(f"{name}.bias")
        return self.graph("SkipLayerNormalization", states, change, gain, bias, epsilon=1e-5)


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
