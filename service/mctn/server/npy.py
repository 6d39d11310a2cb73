"""An `.npy` body as an array, without trusting its header."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from mctn.server.bodies import Body
from mctn.server.refusals import Refusal

MAGIC = npy_format.MAGIC_PREFIX
_MAX_HEADER_BYTES = 4096


def read_npy(body: Body) -> NDArray[Any]:
    file = io.BytesIO(body[:_MAX_HEADER_BYTES])
    try:
        first_version = npy_format.read_magic(file) == (1, 0)
        read = (
            npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        )
        shape, fortran_order, dtype = read(file)
    except Exception:  # The header is a Python literal, and can fail as any source text can.
        raise Refusal(400, "invalid_npy", "The body has no readable .npy header.") from None
    if dtype.kind != "f":
        raise Refusal(422, "invalid_glove", "The .npy array must hold floating-point numbers.")
    promised, present = math.prod(shape) * dtype.itemsize, len(body) - file.tell()
    if promised == present and min(shape, default=0) >= 0:
        try:
            order: Any = "F" if fortran_order else "C"
            return np.frombuffer(body, dtype, offset=file.tell()).reshape(shape, order=order)
        except (ValueError, TypeError):
            pass
    message = f"The shape in the .npy header does not fit the {present:,} bytes that follow it."
    raise Refusal(400, "invalid_npy", message)
