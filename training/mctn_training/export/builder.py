"""Write ONNX graphs that read their weights in place from a bundle's one weights file."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from mctn_training.weights import SCALE

_STORED_TYPES = {"I8": TensorProto.INT8, "F32": TensorProto.FLOAT}
_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = (
    "Attention",
    "DynamicQuantizeMatMul",
    "MultiHeadAttention",
    "SkipLayerNormalization",
)

Branch = Callable[[], Sequence[str]]


class Builder:
    """Values are names. ONNX Runtime folds all arithmetic on weights once, when it loads."""

    def __init__(self, weights: Path) -> None:
        with weights.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            self._index: dict[str, Any] = json.loads(file.read(size))
        self._data_start = 8 + size
        self._location = weights.name
        self._names = (f"v{number}" for number in count())
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._initialisers: dict[str, TensorProto] = {}

    def input(self, name: str, kind: int, *shape: str | int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def __call__(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, results: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [next(self._names) for _ in range(results)]
        domain = _CONTRIB if operator in _CONTRIB_OPERATORS else None
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        name = next(self._names)
        self._initialisers[name] = numpy_helper.from_array(np.array(value, dtype), name)
        return name

    def __contains__(self, name: str) -> bool:
        return name in self._index

    def shape(self, name: str) -> list[int]:
        return list(self._index[name]["shape"])

    def stored(self, name: str) -> str:
        """A weight exactly as it is stored."""
        entry = self._index[name]
        start, end = entry["data_offsets"]
        tensor = TensorProto(
            name=name, dims=entry["shape"], data_type=_STORED_TYPES[entry["dtype"]]
        )
        tensor.data_location = TensorProto.EXTERNAL
        place = {
            "location": self._location,
            "offset": self._data_start + start,
            "length": end - start,
        }
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._initialisers[name] = tensor
        return name

    def weight(self, name: str) -> str:
        """A weight as floats."""
        if name + SCALE not in self._index:
            return self.stored(name)
        return self._scaled(self.stored(name), self.stored(name + SCALE))

    def rows(self, name: str, indices: str) -> str:
        """Rows of a table, as floats. The table itself stays in 8 bits."""
        rows, scales = (self("Gather", self.stored(n), indices) for n in (name, name + SCALE))
        return self._scaled(rows, scales)

    def _scaled(self, integers: str, scales: str) -> str:
        floats = self("Cast", integers, to=TensorProto.FLOAT)
        return self("Mul", floats, self("Unsqueeze", scales, self.constant([-1])))

    def choose(self, condition: str, then: Branch, otherwise: Branch) -> list[str]:
        """The values of one branch or the other. The branch that is not taken does not run."""
        branches = {"then_branch": self._branch(then), "else_branch": self._branch(otherwise)}
        return self.several(len(branches["then_branch"].output), "If", condition, **branches)

    def _branch(self, build: Branch) -> onnx.GraphProto:
        outer, self._nodes = self._nodes, []
        outputs = [_floats(self("Identity", value)) for value in build()]
        nodes, self._nodes = self._nodes, outer
        return helper.make_graph(nodes, next(self._names), [], outputs)

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        """`outputs` gives the value for each of the graph's output names."""
        named = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes, *named],
            path.stem,
            self._inputs,
            [_floats(name) for name in outputs],
            list(self._initialisers.values()),
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9, producer_name="mctn")
        path.write_bytes(model.SerializeToString())


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
