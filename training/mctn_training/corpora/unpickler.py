"""Pickles of plain data and NumPy arrays. A file that names anything else is refused."""

import pickle
from collections import OrderedDict, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mctn_training.errors import TrainingError


class _Dtype:
    """NumPy would let a pickle set a dtype's flags, and so pass bytes off as object pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.real = np.dtype(str(code))

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.real = self.real.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    """Starts empty whatever it is given, where `ndarray` would adopt a buffer of pointers."""

    def __new__(cls, *_: object) -> "_Array":
        return np.empty(0).view(cls)

    def __setstate__(self, state: Any) -> None:
        shape, dtype, fortran, content = state[-4:]
        if isinstance(content, list) and len(content) != np.prod(shape):
            raise ValueError("an array's shape does not match its content")
        super().__setstate__((1, shape, dtype.real, fortran, content))


def _bytes(content: str | bytes, *_: object) -> bytes:
    return content.encode("latin1") if isinstance(content, str) else content


def _scalar(dtype: _Dtype, content: str | bytes) -> Any:
    return np.frombuffer(_bytes(content), dtype.real)[0] if content else dtype.real.type()


def _from_buffer(content: bytes, dtype: _Dtype, shape: Any, order: Any, axes: Any = None) -> Any:
    flat = np.frombuffer(content, dtype.real)
    return flat.reshape(shape).transpose(axes) if axes else flat.reshape(shape, order=order)


_ALLOWED: dict[str, Any] = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": _bytes,
    "builtins.bytes": lambda: b"",
    "collections.OrderedDict": OrderedDict,
    "collections.defaultdict": defaultdict,
    **{f"builtins.{kind.__name__}": kind for kind in (set, frozenset, list, dict)},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known_as = f"{module}.{name}".replace("__builtin__", "builtins").replace("._core", ".core")
        if known_as not in _ALLOWED:
            raise pickle.UnpicklingError(f"it names {known_as!r}, which is not plain data")
        return _ALLOWED[known_as]


def read_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        try:
            return _Unpickler(file, encoding="latin1").load()  # Python 2 wrote arrays as text.
        except Exception as error:  # A damaged pickle can raise nearly anything.
            raise TrainingError(f"The pickle {path} was not loaded: {error}") from None
