"""The Open Inference Protocol, with Triton's binary extension: /v2 and everything under it."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec
from fastapi import APIRouter, Request

from mctn.predictor import Predictor
from mctn.schema import LABELS, Prediction, Shape, to_json
from mctn.server.bodies.glove import GloveInput, glove_input
from mctn.server.bodies.json_bodies import mend, parse_json
from mctn.server.http.exchange import Exchange, Reply
from mctn.server.http.refusals import JSON
from mctn.server.routes.tensors import InputTensor, invalid, read_floats, read_texts, to_binary
from mctn.server.scoring.limits import check_count
from mctn.server.scoring.service import Service
from mctn.server.settings import Settings
from mctn.text.glove import GLOVE_WIDTH

INFER_PATH = re.compile(r"/v2/models/([^/]+)(?:/versions/([^/]+))?/infer")
TAG = "Open Inference Protocol"

_JSON_LENGTH = b"inference-header-content-length"


class _Output(NamedTuple):
    datatype: str
    item_shape: list[int]
    values: Callable[[Prediction], list[Any]]


# An item with nothing to judge has NaN (null in JSON) for its numbers, and its reason in `error`.
_UNSCORED = dict.fromkeys(LABELS, math.nan)
_OUTPUTS = {
    "score": _Output("FP32", [], lambda item: [math.nan if item.score is None else item.score]),
    "label": _Output("BYTES", [], lambda item: [item.label or ""]),
    "probabilities": _Output(
        "FP32", [3], lambda item: [*(item.probabilities or _UNSCORED).values()]
    ),
    "error": _Output("BYTES", [], lambda item: [str(item.error or "")]),
}


class OutputParameters(msgspec.Struct):
    """Whether one output, or by default all of them, should follow the JSON as bytes."""

    binary_data: bool | None = None
    binary_data_output: bool = False


class WantedOutput(msgspec.Struct):
    """One of score, label, probabilities and error."""

    name: str
    parameters: OutputParameters | None = None


class InferenceRequest(msgspec.Struct):
    """It has one input. With no `outputs`, it gets them all."""

    inputs: list[InputTensor]
    outputs: list[WantedOutput] | None = None
    id: str | None = None
    parameters: OutputParameters | None = None


class OutputTensor(Shape):
    """It has its `data`, or else the size of the bytes that follow the JSON."""

    name: str
    datatype: str
    shape: list[int]
    data: list[float | str | None] | None = None
    parameters: dict[str, int] | None = None


class InferenceAnswer(Shape):
    """It has the request's `id`, if there was one."""

    model_name: str
    model_version: str
    outputs: list[OutputTensor]
    id: str | None = None


_REQUEST = msgspec.json.Decoder(InferenceRequest)


async def infer(service: Service, exchange: Exchange, body: bytes) -> Reply:
    """Score a tensor of texts or of GloVe vectors."""
    path = INFER_PATH.fullmatch(exchange.scope["path"])
    assert path
    model = service.catalogue.find(path[1], path[2])
    read = partial(_read, body, exchange.headers.get(_JSON_LENGTH), service.settings)
    request, inputs = await service.parse(exchange, body, read)
    if isinstance(inputs, GloveInput):
        model = service.catalogue.choose(model.name, "glove")
        predictions = await service.score(exchange, model, inputs.sequences, "glove")
        if inputs.alone and predictions[0].error:
            raise predictions[0].error
    else:
        predictions = await service.score(exchange, model, inputs)
    return await service.finish(exchange, partial(_write, request, predictions, model))


def _read(
    body: bytes, json_length: bytes | None, settings: Settings
) -> tuple[InferenceRequest, GloveInput | list[str]]:
    if json_length is not None and not re.fullmatch(rb"\d{1,12}", json_length):
        raise invalid("Inference-Header-Content-Length must be a number of bytes.")
    split = int(json_length or len(body))
    request = parse_json(_REQUEST, mend(body[:split]))
    names = [wanted.name for wanted in request.outputs or ()]
    if len(_OUTPUTS.keys() & names) < len(names):
        raise invalid(f"Ask for each output at most once, from: {', '.join(_OUTPUTS)}.")
    if [tensor.name for tensor in request.inputs] not in (["text"], ["glove"]):
        raise invalid("Send exactly one input, named text or glove.")
    (tensor,) = request.inputs
    size = tensor.parameters.binary_data_size if tensor.parameters else None
    if (size or 0) != len(body) - split:
        raise invalid("The bytes that follow the JSON do not match binary_data_size.")
    binary = None if size is None else memoryview(body)[split:]
    if tensor.name == "glove":
        return request, glove_input(read_floats(tensor, binary))
    check_count(settings, math.prod(tensor.shape))
    return request, read_texts(tensor, binary)


def _write(request: InferenceRequest, predictions: list[Prediction], model: Predictor) -> Reply:
    all_binary = bool(request.parameters and request.parameters.binary_data_output)
    tensors, blocks = [], []
    for wanted in request.outputs or map(WantedOutput, _OUTPUTS):
        output = _OUTPUTS[wanted.name]
        tensor = OutputTensor(wanted.name, output.datatype, [len(predictions), *output.item_shape])
        values = [value for prediction in predictions for value in output.values(prediction)]
        binary = wanted.parameters.binary_data if wanted.parameters else None
        if all_binary if binary is None else binary:
            blocks.append(to_binary(output.datatype, values))
            tensor.parameters = {"binary_data_size": len(blocks[-1])}
        else:
            tensor.data = values
        tensors.append(tensor)
    head = to_json(InferenceAnswer(model.name, model.version, tensors, request.id))
    if not blocks:
        return JSON, head
    headers = b"content-type: application/octet-stream\r\n%s: %d\r\n" % (_JSON_LENGTH, len(head))
    return headers, b"".join([head, *blocks])


router = APIRouter(prefix="/v2", tags=[TAG])


@router.get("")
@router.get("/", include_in_schema=False)
def server_metadata() -> dict[str, Any]:
    """The server's name, version and extensions."""
    from importlib.metadata import version

    extensions = ["binary_tensor_data", "model_configuration"]
    return {"name": "mctn", "version": version("mctn-service"), "extensions": extensions}


@router.get("/health/live")
async def server_live(request: Request) -> dict[str, bool]:
    """The same as /health/live."""
    request.app.state.service.health.check_live()
    return {"live": True}


@router.get("/health/ready")
async def server_ready(request: Request) -> dict[str, bool]:
    """The same as /health/ready."""
    request.app.state.service.health.check_ready()
    return {"ready": True}


@router.get("/models/{name}")
@router.get("/models/{name}/versions/{version}", include_in_schema=False)
async def model_metadata(request: Request, name: str) -> dict[str, Any]:
    """A model's version, and the tensors that it takes and gives."""
    model = request.app.state.service.catalogue.find(name, request.path_params.get("version"))
    inputs = [{"name": "text", "datatype": "BYTES", "shape": [-1]}]
    if model.takes_glove:
        inputs.append({"name": "glove", "datatype": "FP32", "shape": [-1, -1, GLOVE_WIDTH]})
    outputs = [
        {"name": key, "datatype": output.datatype, "shape": [-1, *output.item_shape]}
        for key, output in _OUTPUTS.items()
    ]
    tensors = {"inputs": inputs, "outputs": outputs}
    return {"name": name, "versions": [model.version], "platform": "mctn", **tensors}


@router.get("/models/{name}/ready")
@router.get("/models/{name}/versions/{version}/ready", include_in_schema=False)
async def model_ready(request: Request, name: str) -> dict[str, Any]:
    """Whether the server has the model, and is ready."""
    await model_metadata(request, name)
    return {"name": name, **await server_ready(request)}


@router.get("/models/{name}/config", include_in_schema=False)
@router.get("/models/{name}/versions/{version}/config", include_in_schema=False)
async def triton_configuration(request: Request, name: str) -> dict[str, Any]:
    """The model's metadata in Triton's own terms."""
    metadata = await model_metadata(request, name)
    optional = len(metadata["inputs"]) > 1
    return {
        "name": name,
        "platform": metadata["platform"],
        "max_batch_size": 0,
        "input": [_triton_tensor(each) | {"optional": optional} for each in metadata["inputs"]],
        "output": [_triton_tensor(each) for each in metadata["outputs"]],
    }


def _triton_tensor(tensor: dict[str, Any]) -> dict[str, Any]:
    data_type = "STRING" if tensor["datatype"] == "BYTES" else tensor["datatype"]
    return {"name": tensor["name"], "data_type": f"TYPE_{data_type}", "dims": tensor["shape"]}
