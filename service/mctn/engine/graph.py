"""One ONNX graph, run on pieces of any number and length."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from mctn.engine.runtime import Device, open_session, run_failure
from mctn.text.details import Encoding, Floats
from mctn.text.glove import GLOVE_WIDTH, Vectors

Piece = list[int] | Vectors
# A piece's score and neutrality. For an `Encoding`, also each detail's values for its tokens.
Output = tuple[float, float, dict[str, Floats] | None]

DETAILS = ("targets", "reasons")

# Padded tokens per call: what stays in a CPU's cache, and what fills a GPU.
BATCH_TOKENS: dict[Device, int] = {"cpu": 512, "cuda": 16_384}
# The padding that costs as much as one more call.
_PADDING_TOKENS: dict[Device, int] = {"cpu": 24, "cuda": 16_384}


class Graph:
    """With `batched` false, each piece gets a call of its own."""

    def __init__(self, path: Path, device: Device, threads: int, *, batched: bool = True) -> None:
        self._open = partial(open_session, path, device, threads)
        if threads > 1:
            _THREADED.add(self)
        self._batch_tokens = BATCH_TOKENS[device] if batched else 0
        self._padding_tokens = _PADDING_TOKENS[device]
        self._device = device
        outputs = [output.name for output in self._session.get_outputs()]
        self.details = tuple(name for name in DETAILS if name in outputs)
        self._judgements = [name for name in outputs if name not in DETAILS]
        # A graph with an early exit skips its later layers, unless it is told that they are needed.
        self._has_exit = any(tensor.name == "detailed" for tensor in self._session.get_inputs())
        self._input = self._session.get_inputs()[0].name
        self._step_shape = (GLOVE_WIDTH,) if self._input == "vectors" else ()
        self._dtype = np.float32 if self._step_shape else np.int32

    @cached_property
    def _session(self) -> Any:
        return self._open()

    def forget_session(self) -> None:
        """For a forked child, which lacks the session's threads and must open another.

        The old one is never freed, since that would wait for those threads for ever.
        """
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(vars(self).pop("_session", None)))

    def run(self, pieces: Sequence[Piece]) -> list[Output]:
        """An output for each piece, which does not depend on the others."""
        if len(pieces) == 1 or not self._batch_tokens:
            return [self._run_batch([piece])[0] for piece in pieces]
        outputs: list[Output] = [(0.0, 0.0, None)] * len(pieces)
        for batch in self._batches([len(piece) for piece in pieces]):
            for index, output in zip(
                batch, self._run_batch([pieces[i] for i in batch]), strict=True
            ):
                outputs[index] = output
        return outputs

    def _batches(self, lengths: list[int]) -> Iterator[list[int]]:
        """Indices grouped by like length, longest first. Never empty: that aborts the process."""
        batch: list[int] = []
        steps = room = padding = 0
        for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
            padding += steps - lengths[index]
            if batch and (len(batch) >= room or padding > self._padding_tokens):
                yield batch
                batch = []
            if not batch:
                steps, padding = lengths[index], 0
                room = self._batch_tokens // steps
            batch.append(index)
        if batch:
            yield batch

    def _run_batch(self, pieces: Sequence[Any]) -> list[Output]:
        lengths = np.array(list(map(len, pieces)), np.int32)
        padded = np.zeros((len(pieces), len(pieces[0]), *self._step_shape), self._dtype)
        for row, piece in enumerate(pieces):
            padded[row, : len(piece)] = piece
        feed = {self._input: padded, "lengths": lengths}
        details = self.details if Encoding in map(type, pieces) else ()
        if self._has_exit:
            feed["detailed"] = np.array(bool(details))
        try:
            results = self._session.run([*self._judgements, *details], feed)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise run_failure(error, self._device) from None
        count = len(self._judgements)
        neutralities = results[1].tolist() if count > 1 else repeat(0.0)
        tokens: Any = repeat(None)
        if details:
            rows = zip(*results[count:], strict=True)
            tokens = [dict(zip(details, row, strict=True)) for row in rows]
        return list(zip(results[0].tolist(), neutralities, tokens, strict=False))


def _after_fork() -> None:
    for graph in _THREADED:
        graph.forget_session()


_THREADED: WeakSet[Graph] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
