"""GloVe vectors, from an `.npy` file whose header is not trusted, or from rows of JSON."""

import io
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from mctn.server.http.refusals import Refusal
from mctn.text.glove import GLOVE_WIDTH

NPY_MAGIC = npy.MAGIC_PREFIX
_MAX_HEADER_BYTES = 4096
_ROW = struct.Struct(f"={GLOVE_WIDTH}f")
_NOT_A_ROW = f"Expected a row of {GLOVE_WIDTH} numbers"


@dataclass(slots=True)
class GloveInput:
    """One sequence that came `alone` is answered by itself, and not as a list."""

    sequences: Sequence[Any]
    alone: bool


def glove_input(array: NDArray[Any]) -> GloveInput:
    """An array of two dimensions is one sequence, and one of three is a list of them."""
    if array.ndim not in (2, 3) or array.shape[-1] != GLOVE_WIDTH:
        shapes = f"(words, {GLOVE_WIDTH}) or (sequences, words, {GLOVE_WIDTH})"
        message = f"GloVe input must have the shape {shapes}, not {array.shape}."
        raise Refusal(422, "invalid_glove", message)
    sequences: Any = [array] if array.ndim == 2 else array
    return GloveInput(sequences, alone=array.ndim == 2)


def read_npy(body: bytes) -> GloveInput:
    """The array shares the body's memory."""
    file = io.BytesIO(body[:_MAX_HEADER_BYTES])
    try:
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
    except Exception:  # The header is a Python literal, and can fail as any source text can.
        raise Refusal(400, "invalid_npy", "The body has no readable .npy header.") from None
    if dtype.kind != "f":
        raise Refusal(422, "invalid_glove", "The .npy array must hold floating-point numbers.")
    promised, present = math.prod(shape) * dtype.itemsize, len(body) - file.tell()
    if promised == present and min(shape, default=0) >= 0:
        try:
            values = np.frombuffer(body, dtype, offset=file.tell())
            return glove_input(values.reshape(shape, order="F" if fortran_order else "C"))
        except (ValueError, TypeError):
            pass
    message = f"The shape in the .npy header does not fit the {present:,} bytes that follow it."
    raise Refusal(400, "invalid_npy", message)


def pack_row(_: type, values: Any) -> NDArray[np.float32]:
    """A hook for msgspec. Packing each row as it is parsed frees its Python floats, and lets
    other threads run."""
    if not isinstance(values, list):
        raise ValueError(_NOT_A_ROW)
    if len(values) != GLOVE_WIDTH:
        raise ValueError(f"{_NOT_A_ROW}, got {len(values)} values")
    try:
        return np.frombuffer(_ROW.pack(*msgspec.convert(values, list[float])), np.float32)
    except msgspec.ValidationError:
        raise ValueError(f"{_NOT_A_ROW}, got a value that is not a number") from None
    except OverflowError:
        raise ValueError(f"{_NOT_A_ROW}, got one too large for GloVe") from None
