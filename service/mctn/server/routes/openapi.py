"""The OpenAPI document. It is made from the shapes that the routes themselves parse and write."""

import math
from importlib.metadata import version
from typing import Any, NamedTuple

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
_FILE = {"type": "string", "format": "binary"}
_TURNS = [
    {"speaker": "Agent", "text": "How can I help you today?", "start": 0.0},
    {"speaker": "Caller", "text": "My order is late again and I am fed up.", "start": 2.1},
]
_PREDICT_EXAMPLES = {
    "One text": {"text": "I loved it"},
    "Several texts": {"texts": ["I loved it", "Never again", "The meeting is at ten"]},
    "A list of turns": {"transcript": _TURNS},
    "The start of a live call": {"transcript": _TURNS, "state": ""},
    "A file's contents": {"transcript": "".join("{speaker}: {text}\n".format(**t) for t in _TURNS)},
}
_VECTOR = [round(0.3 * math.sin(index), 2) for index in range(GLOVE_WIDTH)]
_TENSOR = {"name": "text", "datatype": "BYTES", "shape": [2], "data": ["I loved it", "Never again"]}


class _Route(NamedTuple):
    name: str
    summary: str
    tag: str
    bodies: Json
    options: list[str]
    answers: list[Any]
    failures: list[Any]


def describe_api(api: FastAPI, catalogue: Catalogue) -> Json:
    """FastAPI describes its own routes, and this adds those that score."""
    document = get_openapi(
        title=api.title, summary=api.summary, version=version("mctn-service"), routes=api.routes
    )
    document["components"]["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}
    schemas = _Schemas(document["components"]["schemas"])
    for path, operations in document["paths"].items():
        failure = schemas.content([PlainFailure if path.startswith("/v2") else Failure])
        responses = operations["get"]["responses"]
        responses.pop("422", None)  # FastAPI foresees it for any parameter, even a plain string.
        responses["default"] = {"description": "A failure.", "content": failure}
    routes = _scoring_routes(schemas, "glove" in catalogue.defaults)
    scoring = {path: {"post": _operation(route, schemas)} for path, route in routes.items()}
    document["paths"] = scoring | document["paths"]
    name = _parameter("name", DESCRIPTIONS["model"], "path")
    name |= {"required": True, "example": catalogue.defaults["text"].name}
    for path, operations in document["paths"].items():
        for operation in operations.values() if "{name}" in path else ():
            operation["parameters"] = [name]
    return document


class _Schemas:
    """Refers to shapes, and adds each one that it meets to the document's components."""

    def __init__(self, components: Json) -> None:
        self._components = components

    def content(self, shapes: list[Any], examples: Json | None = None) -> Json:
        schemas, named = json_schemas(shapes)
        self._components |= named
        content: Json = {"schema": schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}}
        if examples:
            content["examples"] = {name: {"value": value} for name, value in examples.items()}
        return {"application/json": content}


def _scoring_routes(schemas: _Schemas, takes_glove: bool) -> dict[str, _Route]:
    files = {media_type: {"schema": _FILE} for media_type in FILE_TYPES}
    glove = {"GloVe (one made-up word)": {"glove": [_VECTOR]}} if takes_glove else {}
    requests = schemas.content([PredictRequest, ClassifyRequest], _PREDICT_EXAMPLES | glove)
    return {
        "/predict": _Route(
            name="predict",
            summary="Score text, GloVe vectors or a call",
            tag="Scoring",
            bodies=requests | _form(_FILE) | {NPY: {"schema": _FILE}} | files,
            options=[name for name in _OPTIONS if name != "group_by"],
            answers=[
                *(SingleAnswer, ListAnswer, TranscriptResult),
                *(list[ClassScore], list[list[ClassScore]]),
            ],
            failures=[Failure, PlainFailure],
        ),
        "/report": _Route(
            name="report",
            summary="Rank and group the calls or rows of one or more files",
            tag="Scoring",
            bodies=_form({"type": "array", "items": _FILE}) | files,
            options=list(_OPTIONS),
            answers=[Report],
            failures=[Failure],
        ),
        "/": _Route(
            name="classify",
            summary="Classify text as Hugging Face's Inference API does",
            tag="Scoring",
            bodies=schemas.content([ClassifyRequest], {"One text": {"inputs": "I loved it"}}),
            options=["model"],
            answers=[list[list[ClassScore]]],
            failures=[PlainFailure],
        ),
        "/v2/models/{name}/infer": _Route(
            name="infer",
            summary="Score a text or GloVe tensor",
            tag=TAG,
            bodies=schemas.content([InferenceRequest], {"Texts": {"inputs": [_TENSOR]}}),
            options=[],
            answers=[InferenceAnswer],
            failures=[PlainFailure],
        ),
    }


def _operation(route: _Route, schemas: _Schemas) -> Json:
    responses = {"200": {"description": "The result.", "content": schemas.content(route.answers)}}
    failure = schemas.content(route.failures)
    responses |= {code: {"description": why, "content": failure} for code, why in _FAILURES.items()}
    return {
        "operationId": route.name,
        "summary": route.summary,
        "tags": [route.tag],
        "security": [{}, {"ApiKey": []}],
        "parameters": [_parameter(name, _OPTIONS[name]) for name in route.options],
        "requestBody": {"required": True, "content": route.bodies},
        "responses": responses,
    }


def _form(file: Json) -> Json:
    schema = {"type": "object", "properties": {"file": file}, "required": ["file"]}
    return {FORM: {"schema": schema}}


def _parameter(name: str, description: str, place: str = "query") -> Json:
    return {"name": name, "in": place, "description": description, "schema": {"type": "string"}}
