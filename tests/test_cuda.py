"""What can be known of CUDA without a GPU, and, marked `gpu`, what needs one."""

import ctypes
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import msgspec
import numpy as np
import onnx
import pytest
from cuda_kernels import CUDA, KERNEL_LIST, OPSETS, cuda_graphs, placement
from serving import MCTN, serving

import mctn
from mctn.bundle import INTEGER_GRAPH, Bundle, shipped_names
from mctn.engine.runtime import open_session

KERNELS = json.loads(KERNEL_LIST.read_text())
TEXTS = [
    "great",
    "I loved it",
    "it was not what I had hoped for, to be honest",
    "the meeting is on Tuesday at ten in the small room",
    "They kept me on hold for an hour and then hung up. " * 200,
]

each_model = pytest.mark.parametrize("name", shipped_names())


def without_cuda_kernel(path):
    """The operators in a graph that CUDA lacks, or lacks for the types that they are given."""
    model = onnx.load(path, load_external_data=False)
    assert {opset.domain: opset.version for opset in model.opset_import} == OPSETS
    for node in model.graph.node:
        if node.domain:  # onnx cannot infer the types of ONNX Runtime's own operators.
            output = onnx.helper.make_tensor_value_info(
                node.output[0], onnx.TensorProto.FLOAT, None
            )
            model.graph.value_info.append(output)
    graph = onnx.shape_inference.infer_shapes(model).graph
    values = [*graph.input, *graph.value_info, *graph.output]
    types = {value.name: value.type.tensor_type.elem_type for value in values}
    types |= {weight.name: weight.data_type for weight in graph.initializer}
    return {node.op_type for node in graph.node if not has_kernel(node, types)}


def has_kernel(node, types):
    if node.domain:
        bound = {"T": node.input[0]}
    else:
        schema = onnx.defs.get_schema(node.op_type, OPSETS[""])
        ends = [*zip(schema.inputs, node.input, strict=False), (schema.outputs[0], node.output[0])]
        bound = {formal.type_str: value for formal, value in ends if value}
    needed = {key: onnx.TensorProto.DataType.Name(types[bound[key]]).lower() for key in bound}
    return any(
        all(needed[key] in kernel[key].split() for key in needed.keys() & kernel.keys())
        for kernel in KERNELS.get(f"{node.domain}:{node.op_type}", [])
    )


@each_model
def test_every_operator_has_a_cuda_kernel(name):
    for graph in cuda_graphs(name):
        assert without_cuda_kernel(graph) == set(), graph.name


@pytest.mark.parametrize(
    ("operator", "domain", "kind"),
    [
        ("DynamicQuantizeMatMul", "com.microsoft", onnx.TensorProto.FLOAT),
        ("MatMul", "", onnx.TensorProto.INT32),
    ],
)
def test_the_check_notices_a_cpu_only_operator_or_type(tmp_path, operator, domain, kind):
    x, y = (onnx.helper.make_tensor_value_info(name, kind, [2, 2]) for name in "xy")
    node = onnx.helper.make_node(operator, ["x", "x"], ["y"], domain=domain)
    opsets = [onnx.helper.make_opsetid(*opset) for opset in OPSETS.items()]
    graph = onnx.helper.make_graph([node], "integer", [x], [y])
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets), tmp_path / "graph.onnx")
    assert without_cuda_kernel(tmp_path / "graph.onnx") == {operator}


@each_model
def test_cuda_is_given_the_graphs_that_were_checked(name, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "mctn.engine.graph.open_session",
        lambda path, _, threads: opened.append(path) or open_session(path, "cpu", threads),
    )
    mctn.Model(Bundle.open(name), "cuda")
    assert opened == cuda_graphs(name)


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_asking_for_cuda_without_a_gpu_fails_clearly(no_gpu, workers):
    command = [*MCTN, "serve", "--port", "0", "--device", "cuda", "--workers", workers]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    *logs, last = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert last.startswith("mctn: CUDA is not available: ")
    assert all(json.loads(line) for line in logs)


def test_auto_without_a_gpu_serves_on_the_cpu_and_says_so(no_gpu):
    with serving("--model", "fast") as server:
        assert httpx.post(f"{server.url}/predict", json={"text": "I loved it"}).status_code == 200
        assert 'device="cpu"' in httpx.get(f"{server.url}/metrics").text
        server.stop()
        messages = [json.loads(line)["message"] for line in server.output().splitlines()]
    assert any("on the CPU. CUDA is not available" in message for message in messages)


@pytest.fixture(scope="module")
def gpu():
    """Asks the machine, not mctn, so that a GPU which mctn cannot use is a failure."""
    listing = ["nvidia-smi", "-L"]
    if not shutil.which(listing[0]) or subprocess.run(listing, capture_output=True).returncode:
        pytest.skip("There is no NVIDIA GPU.")
    if not mctn.engine.runtime.has_gpu_extra():
        pytest.skip("The gpu extra is not installed.")


def float_model_on_cpu(name):
    bundle = Bundle.open(name)
    files = {file: sha for file, sha in bundle.manifest.checksums.items() if file != INTEGER_GRAPH}
    manifest = msgspec.structs.replace(bundle.manifest, checksums=files)
    return mctn.Model(replace(bundle, manifest=manifest), "cpu")


def scores(predictions):
    return [prediction.score for prediction in predictions]


@pytest.mark.gpu
@each_model
def test_cuda_agrees_with_the_float_graph_on_the_cpu(gpu, name):
    cpu, cuda = float_model_on_cpu(name), mctn.load(name, "cuda")
    expected = scores(cpu.predict(TEXTS))
    assert scores(map(cuda.predict, TEXTS)) == pytest.approx(expected, abs=1e-3)
    with ThreadPoolExecutor(2) as pool:  # Full batches from two threads, as the server sends.
        for predictions in pool.map(cuda.predict, [TEXTS * 20] * 4):
            assert scores(predictions) == pytest.approx(expected * 20, abs=1e-3)
    if cuda.takes_glove:
        rng = np.random.default_rng(0)
        glove = [rng.normal(0, 0.3, (words, 300)) for words in (1, 7, 50, 400)]
        expected = scores(cpu.predict_glove(glove))
        assert scores(cuda.predict_glove(glove)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.gpu
def test_a_thread_sleeps_while_it_waits_for_the_gpu(gpu):
    model = mctn.load("fast", "cuda")
    model.predict(TEXTS)
    flags, active = ctypes.c_uint(), ctypes.c_int()
    driver = ctypes.CDLL("libcuda.so.1")
    assert driver.cuDevicePrimaryCtxGetState(0, ctypes.byref(flags), ctypes.byref(active)) == 0
    scheduling_mask, blocking = 7, 4
    assert active.value and flags.value & scheduling_mask == blocking


@pytest.mark.gpu
@each_model
def test_no_heavy_operator_is_left_on_the_cpu(gpu, name):
    assert mctn.load(name).device == "cuda"
    for graph in cuda_graphs(name):
        operators = placement(graph)
        assert operators[CUDA]["GRU"]
        # The one Gather reads the number of steps from a shape, which lives on the CPU anyway.
        assert operators.get("CPUExecutionProvider") in (None, {"Gather": 1})
