"""POST /v2/models/NAME/infer, of the Open Inference Protocol with Triton's binary extension."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec

from mctn.model import Model
from mctn.schema import LABELS, Prediction
from mctn.server.bodies import Body
from mctn.server.catalogue import Catalogue
from mctn.server.connection import JSON
from mctn.server.exchange import Exchange
from mctn.server.json_bodies import parse_json
from mctn.server.limits import check_count
from mctn.server.refusals import Headers
from mctn.server.scheduler import INLINE_BYTES, Scheduler
from mctn.server.settings import Settings
from mctn.server.submissions import Items, glove_items
from mctn.server.tensors import Input, invalid, read_floats, read_texts, to_binary

INFER_PATH = re.compile(r"/v2/models/([^/]+)(?:/versions/([^/]+))?/infer")

_JSON_LENGTH = b"inference-header-content-length"


class Output(NamedTuple):
    datatype: str
    item_shape: list[int]
    values: Callable[[Prediction], list[Any]]


# An item with nothing to judge has NaN (null in JSON) for its numbers, and its reason in `error`.
_UNSCORED = dict.fromkeys(LABELS, math.nan)
OUTPUTS = {
    "score": Output("FP32", [], lambda item: [math.nan if item.score is None else item.score]),
    "label": Output("BYTES", [], lambda item: [item.label or ""]),
    "probabilities": Output(
        "FP32", [3], lambda item: [*(item.probabilities or _UNSCORED).values()]
    ),
    "error": Output("BYTES", [], lambda item: [str(item.error or "")]),
}


class _Parameters(msgspec.Struct):
    binary_data: bool | None = None
    binary_data_output: bool = False


class _Wanted(msgspec.Struct):
    name: str
    parameters: _Parameters | None = None


class _Request(msgspec.Struct):
    inputs: list[Input]
    outputs: list[_Wanted] | None = None
    id: str | None = None
    parameters: _Parameters | None = None


_REQUEST = msgspec.json.Decoder(_Request)


async def infer(exchange: Exchange, body: Body, catalogue: Catalogue, scheduler: Scheduler) -> None:
    path = INFER_PATH.fullmatch(exchange.scope["path"])
    assert path
    model = catalogue.find(path[1], path[2])
    read = partial(_read, exchange.headers.get(_JSON_LENGTH), scheduler.settings)
    inline = len(body) <= INLINE_BYTES
    request, items = read(body) if inline else await scheduler.parse(exchange, read, body)
    model = catalogue.choose(model.name, items.kind)
    render = partial(_render, request, model, items.alone)
    answer, headers = await scheduler.score(exchange, model, items.kind, items.inputs, render)
    await exchange.answer(200, answer, *headers)


def _read(json_length: bytes | None, settings: Settings, body: Body) -> tuple[_Request, Items]:
    if json_length is not None and not re.fullmatch(rb"\d{1,12}", json_length):
        raise invalid("Inference-Header-Content-Length must be a number of bytes.")
    split = int(json_length or len(body))
    request = parse_json(_REQUEST, body[:split] if json_length else body)
    names = [wanted.name for wanted in request.outputs or ()]
    if len(OUTPUTS.keys() & names) < len(names):
        raise invalid(f"Ask for each output at most once, from: {', '.join(OUTPUTS)}.")
    if [tensor.name for tensor in request.inputs] not in (["text"], ["glove"]):
        raise invalid("Send exactly one input, named text or glove.")
    (tensor,) = request.inputs
    size = tensor.parameters.binary_data_size if tensor.parameters else None
    if (size or 0) != len(body) - split:
        raise invalid("The bytes that follow the JSON do not match binary_data_size.")
    binary = None if size is None else memoryview(body)[split:]
    if tensor.name == "glove":
        return request, glove_items(read_floats(tensor, binary))
    check_count(settings, math.prod(tensor.shape))
    return request, Items("text", read_texts(tensor, binary), alone=False)


def _render(
    request: _Request, model: Model, alone: bool, predictions: list[Prediction]
) -> tuple[bytes, Headers]:
    if alone and predictions[0].error:
        raise predictions[0].error
    all_binary = bool(request.parameters and request.parameters.binary_data_output)
    tensors, blocks = [], []
    for wanted in request.outputs or map(_Wanted, OUTPUTS):
        output = OUTPUTS[wanted.name]
        values = [value for prediction in predictions for value in output.values(prediction)]
        shape = [len(predictions), *output.item_shape]
        tensor = {"name": wanted.name, "datatype": output.datatype, "shape": shape}
        binary = wanted.parameters.binary_data if wanted.parameters else None
        if all_binary if binary is None else binary:
            blocks.append(to_binary(output.datatype, values))
            tensors.append({**tensor, "parameters": {"binary_data_size": len(blocks[-1])}})
        else:
            tensors.append({**tensor, "data": values})
    answer = {"model_name": model.name, "model_version": model.version, "outputs": tensors}
    head = msgspec.json.encode(answer if request.id is None else {"id": request.id, **answer})
    if not blocks:
        return head, [JSON]
    headers = [(b"content-type", b"application/octet-stream"), (_JSON_LENGTH, b"%d" % len(head))]
    return b"".join([head, *blocks]), headers
