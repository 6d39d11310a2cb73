"""The OpenAPI document. It is made from the shapes that the routes themselves parse and write."""

import math
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from mctn.readers import ROLES
from mctn.report import Report
from mctn.schema import ListAnswer, SingleAnswer, TranscriptResult, json_schemas
from mctn.server.bodies.forms import FORM
from mctn.server.bodies.options import DESCRIPTIONS
from mctn.server.bodies.submissions import FILE_TYPES, NPY, PredictRequest
from mctn.server.http.refusals import Failure, PlainFailure
from mctn.server.routes.hugging_face import ClassifyRequest, ClassScore
from mctn.server.routes.open_inference import TAG, InferenceAnswer, InferenceRequest
from mctn.server.scoring.catalogue import Catalogue
from mctn.text.glove import GLOVE_WIDTH

Json = dict[str, Any]

_FAILURES = {
    "400": "The body cannot be parsed.",
    "401": "The API key is missing or wrong.",
    "404": "No such model.",
    "408": "The request arrived too slowly.",
    "409": "The state is stale. Send the call whole.",
    "413": "The request is over a limit.",
    "415": "The media type or encoding is not supported.",
    "422": "The input has the wrong shape, or nothing to judge.",
    "429": "The server is busy. Retry-After gives the seconds to wait.",
    "5XX": "The server failed, or is stopping.",
}
_OPTIONS = DESCRIPTIONS | {f"{role}_column": f"A table's {role} column." for role in ROLES}
_QUERY: Json = {
    name: {"name": name, "in": "query", "description": description, "schema": {"type": "string"}}
    for name, description in _OPTIONS.items()
}
_FILE = {"type": "string", "format": "binary"}
_NPY = {NPY: {"schema": _FILE}}
_TURNS = [
    {"speaker": "Agent", "text": "How can I help you today?", "start": 0.0},
    {"speaker": "Caller", "text": "My order is late again and I am fed up.", "start": 2.1},
]
_EXAMPLES = {
    "One text": {"text": "I loved it"},
    "Several texts": {"texts": ["I loved it", "Never again", "The meeting is at ten"]},
    "A list of turns": {"transcript": _TURNS},
    "The start of a live call": {"transcript": _TURNS, "state": ""},
    "A file's contents": {"transcript": "".join("{speaker}: {text}\n".format(**t) for t in _TURNS)},
}
_VECTOR = [round(0.3 * math.sin(index), 2) for index in range(GLOVE_WIDTH)]
_GLOVE_EXAMPLE = {"GloVe (one made-up word)": {"glove": [_VECTOR]}}
_TENSOR = {"name": "text", "datatype": "BYTES", "shape": [2], "data": ["I loved it", "Never again"]}


def describe_api(api: FastAPI, catalogue: Catalogue) -> Json:
    """FastAPI describes its own routes, and this adds those that score."""
    document = get_openapi(
        title=api.title, summary=api.summary, version=version("mctn-service"), routes=api.routes
    )
    document["components"]["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}
    content = partial(_json_content, document["components"]["schemas"])
    name = _QUERY["model"] | {"name": "name", "in": "path"}
    name |= {"required": True, "example": catalogue.defaults["text"].name}
    for path, operations in document["paths"].items():
        operation = operations["get"]
        operation["parameters"] = [name] if "{name}" in path else []
        failure = content([PlainFailure if path.startswith("/v2") else Failure])
        operation["responses"]["default"] = {"description": "A failure.", "content": failure}
        # FastAPI foresees this for any parameter, even a plain string.
        operation["responses"].pop("422", None)

    files = {media_type: {"schema": _FILE} for media_type in FILE_TYPES}
    examples = _EXAMPLES | (_GLOVE_EXAMPLE if "glove" in catalogue.defaults else {})
    classes = [list[ClassScore], list[list[ClassScore]]]
    predict = _operation(
        "Score text, GloVe vectors or a call",
        [parameter for key, parameter in _QUERY.items() if key != "group_by"],
        content([PredictRequest, ClassifyRequest], examples) | _form(_FILE) | files | _NPY,
        content([SingleAnswer, ListAnswer, TranscriptResult, *classes]),
        content([Failure, PlainFailure]),
    )
    report = _operation(
        "Rank and group the calls or rows of one or more files",
        [*_QUERY.values()],
        _form({"type": "array", "items": _FILE}) | files,
        content([Report]) | {"application/x-ndjson": {}},
        content([Failure]),
    )
    classify = _operation(
        "Classify text as Hugging Face's Inference API does",
        [_QUERY["model"]],
        content([ClassifyRequest], {"One text": {"inputs": "I loved it"}}),
        content([list[list[ClassScore]]]),
        content([PlainFailure]),
    )
    infer = _operation(
        "Score a text or GloVe tensor",
        [name],
        content([InferenceRequest], {"Texts": {"inputs": [_TENSOR]}}),
        content([InferenceAnswer]),
        content([PlainFailure]),
    )
    document["paths"] = {
        "/predict": {"post": predict | {"operationId": "predict"}},
        "/report": {"post": report | {"operationId": "report"}},
        "/": {"post": classify | {"operationId": "classify"}},
        **document["paths"],
        "/v2/models/{name}/infer": {"post": infer | {"operationId": "infer", "tags": [TAG]}},
    }
    return document


def _json_content(components: Json, shapes: list[Any], examples: Json | None = None) -> Json:
    """A body that has any of the shapes, which are added to the document's `components`."""
    schemas, named = json_schemas(shapes)
    components |= named
    content: Json = {"schema": schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}}
    if examples:
        content["examples"] = {name: {"value": value} for name, value in examples.items()}
    return {"application/json": content}


def _operation(
    summary: str, parameters: list[Json], body: Json, answer: Json, failure: Json
) -> Json:
    failures = {code: {"description": why, "content": failure} for code, why in _FAILURES.items()}
    return {
        "summary": summary,
        "tags": ["Scoring"],
        "security": [{}, {"ApiKey": []}],
        "parameters": parameters,
        "requestBody": {"required": True, "content": body},
        "responses": {"200": {"description": "The result.", "content": answer}, **failures},
    }


def _form(file: Json) -> Json:
    schema = {"type": "object", "properties": {"file": file}, "required": ["file"]}
    return {FORM: {"schema": schema}}
