"""ONNX Runtime sessions on the device that was asked for."""

import ctypes
import io
import os
import re
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mctn.errors import BundleError, DeviceError

Device = Literal["cpu", "cuda"]
DeviceChoice = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"
# TF32 would make a result depend on the shape of its batch.
PROVIDERS: dict[Device, Any] = {"cpu": "CPUExecutionProvider", "cuda": (_CUDA, {"use_tf32": 0})}

# ONNX Runtime writes its log straight to standard error, where it would break the JSON lines.
_FATAL_ONLY = 4
_DRIVER = "nvcuda.dll" if os.name == "nt" else "libcuda.so.1"
_CU_CTX_SCHED_BLOCKING_SYNC = 4


def open_session(graph: Path, device: Device, threads: int) -> Any:
    """A session that has run once on `device`. It raises rather than fall back to another."""
    runtime = import_runtime()
    if device == "cuda" and (obstacle := _prepare_cuda()):
        raise _no_cuda(obstacle)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = _FATAL_ONLY
    try:
        session = runtime.InferenceSession(graph, options, [PROVIDERS[device]], enable_fallback=0)
        # A GPU that is too old or too full fails only when it runs.
        session.run(None, {tensor.name: _ones(tensor) for tensor in session.get_inputs()})
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        if device == "cuda":
            raise _no_cuda(_cuda_message(error) or f"{graph} failed on it: {error}") from error
        raise BundleError("damaged_bundle", f"The graph {graph} does not load: {error}") from error
    if device == "cuda" and _CUDA not in session.get_providers():
        raise _no_cuda(
            f"ONNX Runtime could not start it. It needs CUDA {runtime.cuda_version}'s libraries, "
            "which come with the `gpu` extra, and an NVIDIA driver that is new enough for them."
        )
    return session


def run_failure(error: Exception, device: Device) -> Exception:
    """What to raise for a failed run: on CUDA, a `DeviceError` with NVIDIA's own message."""
    message = _cuda_message(error) if device == "cuda" else None
    return DeviceError("device_failed", message) if message else error


def has_gpu_extra() -> bool:
    return _CUDA in import_runtime().get_available_providers()


@cache
def import_runtime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ModuleNotFoundError:
        raise DeviceError(
            "no_runtime",
            "No ONNX runtime is installed. Install mctn again with the `cpu` extra "
            "(pip install '.[cpu]' in a clone), or `gpu` for CUDA.",
        ) from None
    return onnxruntime


@cache
def _prepare_cuda() -> str | None:
    """Load CUDA's libraries, or say what stands in the way.

    The driver is asked first: that names the cause, and spares loading libraries for no GPU.
    """
    if not has_gpu_extra():
        return "it needs the `gpu` extra, in place of the `cpu` extra."
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        return f"no NVIDIA driver was found ({_DRIVER}). A container also needs `--gpus`."
    if status := driver.cuInit(0):
        name = ctypes.c_char_p()
        driver.cuGetErrorName(status, ctypes.byref(name))
        return f"the NVIDIA driver offers no usable GPU ({(name.value or b'').decode() or status})."
    _wait_without_spinning(driver)
    runtime = import_runtime()
    runtime.set_default_logger_severity(_FATAL_ONLY)
    with redirect_stdout(io.StringIO()):  # It prints, and standard output may be a user's results.
        runtime.preload_dlls()
    return None


def _wait_without_spinning(driver: ctypes.CDLL) -> None:
    """By default a thread that waits for the GPU spins, which uses up a container's CPU quota.

    ONNX Runtime has no option for this, but it runs in the first GPU's primary context, whose
    flags the driver sets. A program that is using that context already keeps its own choice.
    """
    gpu, flags, active = ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
    with suppress(AttributeError):  # Such a driver is too old, which opening a session reports.
        driver.cuDeviceGet(ctypes.byref(gpu), 0)
        driver.cuDevicePrimaryCtxGetState(gpu, ctypes.byref(flags), ctypes.byref(active))
        if not active.value:
            driver.cuDevicePrimaryCtxSetFlags_v2(gpu, _CU_CTX_SCHED_BLOCKING_SYNC)


def _cuda_message(error: Exception) -> str | None:
    """NVIDIA's own words, which come wrapped in a screenful of C++ signatures."""
    found = re.search(r"\w+ (?:failure \d+: |error cudaError)[^;]*\w", str(error))
    return found[0] if found else None


def _no_cuda(cause: str) -> DeviceError:
    return DeviceError("no_cuda", f"CUDA is not available: {cause}")


def _ones(tensor: Any) -> Any:
    shape = [size if isinstance(size, int) else 1 for size in tensor.shape]
    return np.ones(
        shape, {"tensor(float)": np.float32, "tensor(bool)": bool}.get(tensor.type, np.int32)
    )
