"""The networks' building blocks as ONNX nodes. Each takes its weights by their torch name."""

import numpy as np
from onnx import TensorProto

from mctn_training.export.builder import Builder
from mctn_training.weights import SCALE


class Parts:
    """An `integer` graph is for the CPU, and is given one text, so it has no padding to hide."""

    def __init__(self, graph: Builder, inputs: str, *, integer: bool) -> None:
        self.graph, self.integer = graph, integer
        self.lengths = graph.input("lengths", TensorProto.INT32, "rows")
        steps = graph("Gather", graph("Shape", inputs), graph.constant(1))
        self.positions = graph("Range", graph.constant(0), steps, graph.constant(1))
        self._mask = ""
        if not integer:
            limits = graph("Cast", self.lengths, to=TensorProto.INT64)
            column = graph("Unsqueeze", limits, graph.constant([1]))
            self._mask = graph("Less", self.positions, column)

    def linear(self, name: str, inputs: str) -> str:
        graph = self.graph
        product = graph("MatMul", inputs, self._matrix(name))
        return graph("Add", product, graph.weight(f"{name}.bias"))

    def norm(self, name: str, states: str, change: str) -> str:
        """The layer norm of their sum."""
        graph = self.graph
        gain, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        if self.integer:
            # On a CPU the fused operator takes six times as long as its two halves. ONNX Runtime
            # would fuse an Add into it, but leaves a Sum alone.
            return graph("LayerNormalization", graph("Sum", states, change), gain, bias)
        return graph("SkipLayerNormalization", states, change, gain, bias, epsilon=1e-5)

    def transformer_layer(self, name: str, states: str, heads: int) -> str:
        graph = self.graph
        linear = self._integer_linear if self.integer else self.linear
        attended = self._self_attention(f"{name}.qkv", states, heads)
        states = self.norm(f"{name}.mix_norm", states, linear(f"{name}.mix", attended))
        # The approximation is quicker, and errs far less than the integers do.
        curve = "tanh" if self.integer else "none"
        inner = graph("Gelu", linear(f"{name}.expand", states), approximate=curve)
        return self.norm(f"{name}.contract_norm", states, linear(f"{name}.contract", inner))

    def swap(self, states: str) -> str:
        """Between rows first, and the steps first that `encode` and `gru` take and give."""
        return self.graph("Transpose", states, perm=[1, 0, 2])

    def encode(self, name: str, states: str) -> str:
        return self.graph("Add", states, self.gru(f"{name}.rnn", states, directions=2))

    def gru(self, name: str, inputs: str, directions: int) -> str:
        """Every step's state, summed over directions."""
        graph = self.graph
        width = graph.shape(f"{name}.weight_hh_l0")[1]
        # torch orders the gates reset, update, new; ONNX puts update first.
        gates = graph.constant(np.arange(3 * width).reshape(3, width)[[1, 0, 2]].reshape(1, -1))

        def stacked(kind: str) -> str:
            names = [f"{name}.{kind}_l0{suffix}" for suffix in ("", "_reverse")[:directions]]
            ordered = [graph("Gather", graph.weight(one), gates) for one in names]
            return graph("Concat", *ordered, axis=0)

        states = graph(
            "GRU",
            inputs,
            stacked("weight_ih"),
            stacked("weight_hh"),
            graph("Concat", stacked("bias_ih"), stacked("bias_hh"), axis=1),
            self.lengths,
            hidden_size=width,
            linear_before_reset=1,
            direction="bidirectional" if directions == 2 else "forward",
        )
        if directions == 2:
            states = graph("Add", *graph.several(2, "Split", states, axis=1, num_outputs=2))
        return graph("Squeeze", states, graph.constant([1]))

    def attend(self, head: str, states: str) -> str:
        """From rows x steps x width to rows x width, by the head's attention."""
        graph = self.graph
        weights = graph("Squeeze", self.linear(f"{head}.attention", states), graph.constant([2]))
        if self._mask:
            weights = graph("Where", self._mask, weights, graph.constant(-1e9, np.float32))
        shares = graph("Unsqueeze", graph("Softmax", weights), graph.constant([1]))
        return graph("Squeeze", graph("MatMul", shares, states), graph.constant([1]))

    def columns(self, matrix: str, count: int) -> list[str]:
        graph = self.graph
        return [graph("Gather", matrix, graph.constant(at), axis=1) for at in range(count)]

    def _self_attention(self, name: str, states: str, heads: int) -> str:
        graph = self.graph
        if self.integer:
            joined = self._integer_linear(name, states)
            parts = graph.several(3, "Split", joined, axis=-1, num_outputs=3)
            return graph("MultiHeadAttention", *parts, num_heads=heads)
        bias = graph.weight(f"{name}.bias")
        return graph("Attention", states, self._matrix(name), bias, self.lengths, num_heads=heads)

    def _matrix(self, name: str) -> str:
        return self.graph("Transpose", self.graph.weight(f"{name}.weight"))

    def _integer_linear(self, name: str, inputs: str) -> str:
        graph, weight = self.graph, f"{name}.weight"
        matrix, scale = graph("Transpose", graph.stored(weight)), graph.stored(weight + SCALE)
        bias = graph.weight(f"{name}.bias")
        return graph("DynamicQuantizeMatMul", inputs, matrix, scale, "", bias)
