"""The Open Inference Protocol's tensors: JSON, or raw bytes that follow the JSON."""

import math
import struct
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mctn.server.bodies.json_bodies import check_value_count, parse_json
from mctn.server.http.refusals import Refusal

FLOAT_TYPES = {"FP16": "<f2", "FP32": "<f4", "FP64": "<f8"}

_LENGTH = struct.Struct("<I")
_STRINGS = msgspec.json.Decoder(list[str | list[str]])
_NUMBERS = msgspec.json.Decoder(list[float])
_CHUNK_BYTES = 250_000

Size = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


class InputParameters(msgspec.Struct):
    """With a size, the data is so many of the bytes that follow the JSON."""

    binary_data_size: Size | None = None


class InputTensor(msgspec.Struct):
    """`text` as BYTES, or `glove` as FP16, FP32 or FP64. Its data may be flat or nested."""

    name: str
    shape: Annotated[list[Size], msgspec.Meta(max_length=3)]
    datatype: str
    parameters: InputParameters | None = None
    data: msgspec.Raw = msgspec.field(default_factory=lambda: msgspec.Raw(b"[]"))


def invalid(message: str) -> Refusal:
    """The protocol has only the status 400 for a request that is wrong."""
    return Refusal(400, "invalid_request", message)


def read_texts(tensor: InputTensor, binary: memoryview | None) -> list[str]:
    """The strings of a `text` tensor, from its JSON or from the `binary` that follows that."""
    if tensor.datatype != "BYTES" or tensor.shape[1:] not in ([], [1]):
        raise invalid("The input text must be BYTES, with the shape [texts] or [texts, 1].")
    count = math.prod(tensor.shape)
    if binary is None:
        data = bytes(tensor.data)
        check_value_count(data)
        rows = parse_json(_STRINGS, data)
        texts = [text for row in rows for text in ([row] if isinstance(row, str) else row)]
    else:
        texts = list(_binary_strings(binary, most=count + 1))
    _check_count(tensor, len(texts))
    return texts


def read_floats(tensor: InputTensor, binary: memoryview | None) -> NDArray[Any]:
    """The array of a `glove` tensor, from its JSON or from the `binary` that follows that."""
    if tensor.datatype not in FLOAT_TYPES:
        raise invalid(f"The input glove must be one of {', '.join(FLOAT_TYPES)}.")
    dtype = np.dtype(FLOAT_TYPES[tensor.datatype])
    if binary is None:
        values = np.concatenate([np.empty(0), *_json_numbers(bytes(tensor.data))])
        _check_count(tensor, len(values))
    else:
        _check_count(tensor, len(binary) / dtype.itemsize)
        values = np.frombuffer(binary, dtype)
    try:
        return values.reshape(tensor.shape)
    except ValueError:
        raise invalid("The input glove has an impossible shape.") from None


def to_binary(datatype: str, values: Sequence[Any]) -> bytes:
    """An output's values as Triton's binary extension lays them out."""
    if datatype != "BYTES":
        return np.array(values, FLOAT_TYPES[datatype]).tobytes()
    return b"".join(_LENGTH.pack(len(value)) + value for value in map(str.encode, values))


def _check_count(tensor: InputTensor, count: float) -> None:
    if count != math.prod(tensor.shape):
        raise invalid(f"The data of the input {tensor.name} does not fit its shape {tensor.shape}.")


def _binary_strings(binary: memoryview, most: int) -> Iterator[str]:
    end = 0
    for place in range(most):
        if end == len(binary):
            return
        start = end + _LENGTH.size
        end = start + int.from_bytes(binary[end:start], "little")
        if end > len(binary):
            raise invalid(f"Element {place} of the input text is cut short.")
        try:
            yield str(binary[start:end], "utf-8")
        except UnicodeDecodeError:
            raise invalid(f"Element {place} of the input text is not UTF-8.") from None


def _json_numbers(data: bytes) -> Iterator[NDArray[np.float64]]:
    """Flat or nested numbers, in chunks: at once they would hold the GIL and much memory."""
    start = 0
    while start < len(data):
        comma = data.find(b",", start + _CHUNK_BYTES)
        end = len(data) if comma < 0 else comma
        try:
            yield np.array(_NUMBERS.decode(b"[%s]" % data[start:end].translate(None, b"[]")))
        except msgspec.DecodeError:
            raise invalid("The data of the input glove must be numbers.") from None
        start = end + 1
