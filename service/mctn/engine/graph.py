"""One ONNX graph, run on pieces of any number and length."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mctn.engine.runtime import Device, open_session
from mctn.text.glove import GLOVE_WIDTH, Vectors

Piece = list[int] | Vectors
Output = float

# Padded tokens per call: what stays in a CPU's cache, and what fills a GPU.
BATCH_TOKENS: dict[Device, int] = {"cpu": 512, "cuda": 16_384}
# The padding that costs as much as one more call.
_PADDING_TOKENS: dict[Device, int] = {"cpu": 24, "cuda": 16_384}


class Graph:
    def __init__(self, path: Path, device: Device, threads: int, *, batched: bool = True) -> None:
        self._session = open_session(path, device, threads)
        self._batch_tokens = BATCH_TOKENS[device] if batched else 0
        self._padding_tokens = _PADDING_TOKENS[device]
        self._input = self._session.get_inputs()[0].name
        self._step_shape = (GLOVE_WIDTH,) if self._input == "vectors" else ()
        self._dtype = np.float32 if self._step_shape else np.int32

    def run(self, pieces: Sequence[Piece]) -> list[float]:
        scores = [0.0] * len(pieces)
        for batch in self._batches([len(piece) for piece in pieces]):
            for index, score in zip(
                batch, self._run_batch([pieces[i] for i in batch]), strict=True
            ):
                scores[index] = score
        return scores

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

    def _run_batch(self, pieces: Sequence[Any]) -> list[float]:
        lengths = np.array([len(piece) for piece in pieces], np.int32)
        padded = np.zeros((len(pieces), len(pieces[0]), *self._step_shape), self._dtype)
        for row, piece in zip(padded, pieces, strict=True):
            row[: len(piece)] = piece
        (scores,) = self._session.run(["score"], {self._input: padded, "lengths": lengths})
        return list(scores.tolist())
