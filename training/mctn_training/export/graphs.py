"""The scorer's forward pass as ONNX, layer for layer. The export checks that the two agree."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from onnx import TensorProto

from mctn.bundle import GLOVE_GRAPH, INTEGER_GRAPH, TEXT_GRAPH, WEIGHTS
from mctn.text.glove import GLOVE_WIDTH
from mctn_training.export.builder import Builder
from mctn_training.export.parts import Parts
from mctn_training.recipe import NetworkSettings, TransformerSettings

_TRANSFORMER = "source.transformer"
_JUDGEMENTS = ("score", "neutrality")
_DETAIL_HEADS = {"targets": "tagger", "reasons": "explainer.output"}

Outputs = dict[str, str]


def write_graphs(folder: Path, settings: NetworkSettings) -> None:
    """Write a bundle's two graphs beside its weights."""
    for name in (TEXT_GRAPH, INTEGER_GRAPH if settings.transformer else GLOVE_GRAPH):
        graph = Builder(folder / WEIGHTS)
        network = _Network(graph, settings, name)
        graph.save(folder / name, network.outputs())


class _Network:
    def __init__(self, graph: Builder, settings: NetworkSettings, name: str) -> None:
        self.graph, self.settings = graph, settings
        self.glove = name == GLOVE_GRAPH
        if self.glove:
            self.inputs = graph.input("vectors", TensorProto.FLOAT, "rows", "steps", GLOVE_WIDTH)
        else:
            self.inputs = graph.input("ids", TensorProto.INT32, "rows", "steps")
        self.parts = Parts(graph, self.inputs, integer=name == INTEGER_GRAPH)
        heads = {} if self.glove else _DETAIL_HEADS
        self.details = [name for name, head in heads.items() if f"{head}.weight" in graph]
        # A batch always holds a sentence that needs every layer, so only a lone text skips any.
        skips = self.parts.integer and settings.transformer and settings.transformer.exit_layers
        self.detailed = graph.input("detailed", TensorProto.BOOL) if skips else None

    def outputs(self) -> Outputs:
        graph, parts = self.graph, self.parts
        if transformer := self.settings.transformer:
            places = graph("Gather", graph.weight(f"{_TRANSFORMER}.positions"), parts.positions)
            tokens = graph.rows(f"{_TRANSFORMER}.tokens", self.inputs)
            embedded = parts.norm(f"{_TRANSFORMER}.norm", tokens, places)
            return self._upward([embedded], transformer)
        if not self.glove:
            return self._from_source(graph.rows("source.table", self.inputs))
        hidden = graph("Relu", parts.linear("source.hidden", self.inputs))
        return self._from_source(self._source(hidden))

    def _upward(self, layers: Sequence[str], transformer: TransformerSettings) -> Outputs:
        """The outputs, from the states of the embeddings and of the layers so far."""
        done = len(layers) - 1
        if done == transformer.layers:
            return self._from_source(self._source(layers[-1]), layers)
        if done in transformer.exit_layers:
            return self._through_exit(layers, transformer)
        return self._through_layer(layers, transformer)

    def _through_layer(self, layers: Sequence[str], transformer: TransformerSettings) -> Outputs:
        name = f"{_TRANSFORMER}.layers.{len(layers) - 1}"
        states = self.parts.transformer_layer(name, layers[-1], transformer.heads)
        return self._upward([*layers, states], transformer)

    def _through_exit(self, layers: Sequence[str], transformer: TransformerSettings) -> Outputs:
        """A sure sentence has the exit's judgement, even when its details need every layer."""
        graph, parts, done = self.graph, self.parts, len(layers) - 1
        head = f"exits.after.{done}"
        pooled = parts.attend(head, self._reread(head, layers[-1]))
        hidden = graph("Relu", parts.linear(f"{head}.pooled", pooled))
        *early, doubt = parts.columns(parts.linear(f"{head}.output", hidden), 3)
        place = graph.constant([transformer.exit_layers.index(done)])
        sure = graph("Less", doubt, graph("Gather", graph.weight("exits.limits"), place))

        def go_on() -> list[str]:
            late = self._through_layer(layers, transformer)
            pairs = zip(early, _JUDGEMENTS, strict=True)
            judged = [graph("Where", sure, value, late[name]) for value, name in pairs]
            return judged + [late[name] for name in self.details]

        if self.detailed:
            needed = graph("Or", graph("Not", sure), self.detailed)
            values = graph.choose(needed, go_on, lambda: early + self._no_details())
        else:
            values = go_on()
        return dict(zip([*_JUDGEMENTS, *self.details], values, strict=True))

    def _reread(self, head: str, states: str) -> str:
        """Through a head's own hidden layer and encoder."""
        parts = self.parts
        hidden = self.graph("Relu", parts.linear(f"{head}.hidden", states))
        return parts.swap(parts.encode(f"{head}.encoder", parts.swap(hidden)))

    def _source(self, inputs: str) -> str:
        ones = self.graph.constant([1] * self.settings.width, np.float32)
        return self.graph("LayerNormalization", self.parts.linear("source.output", inputs), ones)

    def _from_source(self, source: str, layers: Sequence[str] = ()) -> Outputs:
        parts = self.parts
        states = parts.encode("second", parts.encode("first", parts.swap(source)))
        head = parts.swap(parts.gru("head.rnn", states, directions=1))
        names = _JUDGEMENTS[: 1 + self.settings.class_head]
        values = parts.columns(parts.linear("head.output", parts.attend("head", head)), len(names))

        def details() -> list[str]:
            return [
                self._tags(layers) if name == "targets" else self._reasons(source, states, layers)
                for name in self.details
            ]

        if self.detailed and self.details:
            values += self.graph.choose(self.detailed, details, self._no_details)
        else:
            values += details()
        return dict(zip([*names, *self.details], values, strict=True))

    def _tags(self, layers: Sequence[str]) -> str:
        graph, parts = self.graph, self.parts
        logits = parts.linear("tagger", layers[-1])
        if read := [layers[number] for number in self.settings.spotter_layers]:
            states = self._reread("spotter", graph("Concat", *read, axis=2))
            return graph("Add", logits, parts.linear("spotter.output", states))
        return logits

    def _reasons(self, source: str, second: str, layers: Sequence[str]) -> str:
        graph, parts = self.graph, self.parts
        per_token = graph("Concat", source, parts.swap(second), *layers[:1], *layers[-1:], axis=2)
        hidden = graph("Relu", parts.linear("explainer.hidden", per_token))
        return graph("Squeeze", parts.linear("explainer.output", hidden), graph.constant([2]))

    def _no_details(self) -> list[str]:
        return [self.graph.constant([], np.float32) for _ in self.details]
