"""Asks ONNX Runtime's CUDA build which kernels it has and where it puts each node, with no GPU.

Run it with the `gpu` extra, gcc and nm: `python tests/cuda_kernels.py [BUNDLE]...` rewrites the
kernel list that test_cuda.py reads, and prints each graph's placement. NVIDIA's libraries are
replaced by one whose functions report success and compute nothing, so no score comes of this.
Every node should be on CUDA, except the one that reads the number of steps from a shape.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from mctn.bundle import GLOVE_GRAPH, TEXT_GRAPH, Bundle, shipped_names
from mctn.engine.runtime import PROVIDERS, import_runtime

KERNEL_LIST = Path(__file__).parent / "data/cuda_kernels.json"
OPSETS = {"": 20, "com.microsoft": 1}
CUDA = "CUDAExecutionProvider"

# TensorRT's are here because the call that lists kernels crashes if any provider cannot load.
_LIBRARIES = """libcuda.so.1 libcudart.so.13 libcublas.so.13 libcublasLt.so.13 libcurand.so.10
libcudnn.so.9 libnvinfer.so.10 libnvonnxparser.so.10""".split()  # noqa: SIM905
_ALLOCATE = "(void **memory, size_t size) { return posix_memalign(memory, 256, size); }"
_RESULTS = {
    "cudaGetDeviceCount": "(int *count) { *count = 1; return 0; }",
    "cudaGetDevice": "(int *device) { *device = 0; return 0; }",
    "cudaMalloc": _ALLOCATE,
    "cudaMallocHost": _ALLOCATE,
    "cudnnCreate": "(long *handle) { *handle = 1; return 0; }",
    "cudnnGetVersion": "() { return 99999; }",
    "cudnnDropoutGetStatesSize": "(void *handle, size_t *size) { *size = 256; return 0; }",
    "cudnnGetTensorNdDescriptor": "(void *tensor, int most, int *type, int *rank, int *sizes, "
    "int *strides) { *rank = most; while (most--) sizes[most] = strides[most] = 1; return 0; }",
}


def cuda_graphs(name_or_dir):
    bundle = Bundle.open(name_or_dir)
    return [bundle.path / name for name in (TEXT_GRAPH, GLOVE_GRAPH) if name in bundle]


def placement(graph):
    """How many nodes of each operator every provider gets, when CUDA is asked for."""
    runtime = import_runtime()
    options = runtime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    session = runtime.InferenceSession(graph, options, [PROVIDERS["cuda"]], enable_fallback=0)
    operators = defaultdict(Counter)
    for part in session.get_provider_graph_assignment_info():
        operators[part.ep_name].update(node.op_type for node in part.get_nodes())
    return dict(operators)


def build_stand_in(folder):
    providers = Path(import_runtime().__file__).parent.glob("capi/libonnxruntime_providers_*.so")
    names = set()
    for provider in providers:
        imported = subprocess.check_output(["nm", "-Du", provider], text=True)
        names.update(re.findall(r" U ((?:_*cu|create|get[A-Z])\w+)", imported))
        looked_up = re.findall(rb"\0(cudnn[A-Z]\w+)(?=\0)", provider.read_bytes())
        names.update(name.decode() for name in looked_up)
    functions = [f"long {name}{_RESULTS.get(name, '() { return 0; }')}" for name in names]
    compiler = ["gcc", "-shared", "-fPIC", "-include", "stdlib.h", "-xc", "-", "-o", folder / "all"]
    subprocess.run(compiler, input="\n".join(functions), text=True, check=True)
    for library in _LIBRARIES:
        (folder / library).symlink_to("all")


def write_kernel_list():
    """For each operator, the types that each of its kernels takes."""
    runtime = import_runtime()
    kernels = defaultdict(list)
    for kernel in runtime.capi._pybind_state.get_all_opkernel_def():
        first, last = kernel.version_range
        if kernel.provider == CUDA and first <= OPSETS.get(kernel.domain, 0) <= last:
            constraints = sorted(kernel.type_constraints.items())
            types = {name: " ".join(sorted(each)) for name, each in constraints}
            kernels[f"{kernel.domain}:{kernel.op_name}"].append(types)
    entries = [("onnxruntime-gpu", runtime.__version__), *sorted(kernels.items())]
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries)
    KERNEL_LIST.write_text("{\n" + re.sub(r"tensor\((\w+)\)", r"\1", lines) + "\n}\n")


def main():
    if "CUDA_STAND_IN" not in os.environ:  # The loader reads its path only as a process starts.
        with tempfile.TemporaryDirectory() as folder:
            build_stand_in(Path(folder))
            variables = os.environ | {"CUDA_STAND_IN": "1", "LD_LIBRARY_PATH": folder}
            sys.exit(subprocess.call([sys.executable, *sys.argv], env=variables))
    write_kernel_list()
    for model in sys.argv[1:] or shipped_names():
        for graph in cuda_graphs(model):
            for provider, operators in placement(graph).items():
                print(model, graph.name, provider, operators.total(), dict(operators))


if __name__ == "__main__":
    main()
