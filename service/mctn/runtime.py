"""ONNX Runtime sessions on the device that was asked for."""

import os
from pathlib import Path
from typing import Any, Literal

from mctn.errors import BundleError, DeviceError

Device = Literal["cpu", "cuda"]
DeviceChoice = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"


def open_session(graph: Path, device: Device, threads: int) -> Any:
    """A session that runs on `device` or raises; it never falls back."""
    runtime = _import_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    if device == "cuda":
        return _open_cuda(runtime, graph, options)
    try:
        return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise BundleError("damaged_bundle", f"The graph {graph} does not load: {error}") from error


def _open_cuda(runtime: Any, graph: Path, options: Any) -> Any:
    if _CUDA not in runtime.get_available_providers():
        raise DeviceError("no_cuda", "CUDA needs the `gpu` extra, in place of the `cpu` extra.")
    runtime.preload_dlls()
    # TF32 would make a result depend on the shape of its batch.
    providers = [(_CUDA, {"use_tf32": 0})]
    try:
        session = runtime.InferenceSession(graph, options, providers=providers, enable_fallback=0)
    except Exception as error:
        raise DeviceError("no_cuda", f"CUDA did not start: {error}") from error
    if _CUDA not in session.get_providers():
        raise DeviceError("no_cuda", "CUDA did not start: check the NVIDIA driver and GPU.")
    return session


def _import_runtime() -> Any:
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
