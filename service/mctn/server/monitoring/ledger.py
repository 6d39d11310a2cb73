"""The memory in which workers keep their metrics: a row of numbers each, which all can read.

prometheus-client's own way to share metrics needs a folder, which a cleaner of temporary files
can take away, and costs a lock for each count.
"""

import ctypes
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Enough for the series of a hundred models.
_ROW_LENGTH = 16_384
# A row's first number is 1 while its worker serves.
_SERVING = 0
FIRST_FREE = 1


class Ledger:
    """It can be handed to a new process. A worker's replacement counts on in the same row."""

    def __init__(self, workers: int = 1) -> None:
        self._numbers: Any
        if workers == 1:
            self._numbers = (ctypes.c_double * _ROW_LENGTH)()
        else:
            from multiprocessing.sharedctypes import RawArray

            self._numbers = RawArray("d", workers * _ROW_LENGTH)

    def row(self, worker: int) -> MutableSequence[float]:
        """The numbers that one worker, and no other, may write."""
        numbers: Any = memoryview(self._numbers).cast("B").cast("d")
        row: MutableSequence[float] = numbers[worker * _ROW_LENGTH : (worker + 1) * _ROW_LENGTH]
        return row

    def is_serving(self, worker: int) -> bool:
        """Whether the worker has loaded its models, and is not known to have died."""
        return bool(self.row(worker)[_SERVING])

    def set_serving(self, worker: int, serving: bool) -> None:
        """Only the gauges of serving workers count."""
        self.row(worker)[_SERVING] = serving

    def totals(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each number summed over every worker, and over those that serve."""
        rows = np.frombuffer(self._numbers).reshape(-1, _ROW_LENGTH)
        return rows.sum(axis=0), rows[rows[:, _SERVING] > 0].sum(axis=0)
