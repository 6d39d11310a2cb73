"""The OpenAPI document: FastAPI's own routes, and the two that bypass it."""

import math
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from mctn.server import scoring_schemas as shapes
from mctn.server.catalogue import Catalogue
from mctn.server.prediction_route import COLUMNS
from mctn.server.schemas import Failure, ProtocolFailure
from mctn.server.submissions import TRANSCRIPT_TYPES
from mctn.text.glove import GLOVE_WIDTH

Json = dict[str, Any]

_SHAPES: tuple[type[BaseModel], ...] = (
    *(shapes.PredictRequest, shapes.FileRequest, shapes.PredictAnswer, Failure),
    *(shapes.InferenceRequest, shapes.InferenceAnswer, ProtocolFailure),
)
_FAILURES = {
    "400": "The body cannot be parsed.",
    "401": "The API key is missing or wrong.",
    "404": "No such model.",
    "408": "The request arrived too slowly.",
    "413": "The request is over a limit.",
    "415": "The media type or encoding is not supported.",
    "422": "The input has the wrong shape, or nothing to judge.",
    "429": "The server is busy. Retry-After gives the seconds to wait.",
    "5XX": "The server failed, or is stopping.",
}
_TURNS = [
    {"speaker": "Agent", "text": "How can I help you today?", "start": 0.0, "end": 1.8},
    {
        "speaker": "Caller",
        "text": "My order is late again and I am fed up.",
        "start": 2.1,
        "end": 5,
    },
]
_LINES = "".join(f"{turn['speaker']}: {turn['text']}\n" for turn in _TURNS)
_VECTOR = [round(0.3 * math.sin(index), 2) for index in range(GLOVE_WIDTH)]


def describe_api(api: FastAPI, catalogue: Catalogue) -> Json:
    document = get_openapi(
        title=api.title, summary=api.summary, version=version("mctn-service"), routes=api.routes
    )
    _, schemas = models_json_schema(
        [(shape, "validation") for shape in _SHAPES], ref_template="#/components/schemas/{model}"
    )
    components = document["components"]
    components["schemas"] |= schemas["$defs"]
    components["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}
    document["paths"] = {
        "/predict": {"post": _predict(catalogue)},
        **document["paths"],
        "/v2/models/{name}/infer": {"post": _infer()},
    }
    name = {**_parameter("name", "A name from /models.", "path"), "required": True}
    for path, operations in document["paths"].items():
        for operation in operations.values() if "{name}" in path else ():
            operation["parameters"] = [{**name, "example": catalogue.defaults["text"].name}]
    return document


def _predict(catalogue: Catalogue) -> Json:
    examples: Json = {
        "One text": {"text": "I loved it"},
        "Several texts": {"texts": ["I loved it", "Never again", "The meeting is at ten"]},
        "A list of turns": {"transcript": _TURNS},
        "A transcript file's contents": {"transcript": _LINES},
    }
    if "glove" in catalogue.defaults:
        examples["GloVe (one made-up word)"] = {"glove": [_VECTOR]}
    file = {"schema": {"type": "string", "format": "binary"}}
    content = {
        "application/json": _content(shapes.PredictRequest, examples),
        "multipart/form-data": _content(shapes.FileRequest),
        **dict.fromkeys(["application/x-npy", *TRANSCRIPT_TYPES], file),
        "text/plain": {"schema": {"type": "string"}, "example": _LINES},
    }
    parameters = [
        _parameter("model", "A name from /models."),
        *(_parameter(f"{role}_column", f"A table's {role} column, by name.") for role in COLUMNS),
    ]
    return {
        "operationId": "predict",
        "summary": "Score text, GloVe vectors or a transcript",
        "tags": ["Prediction"],
        "parameters": parameters,
        **_scoring(content, shapes.PredictAnswer, Failure),
    }


def _infer() -> Json:
    text = {
        "name": "text",
        "datatype": "BYTES",
        "shape": [2],
        "data": ["I loved it", "Never again"],
    }
    content = {"application/json": _content(shapes.InferenceRequest, {"Texts": {"inputs": [text]}})}
    return {
        "operationId": "infer",
        "summary": "Score a text or GloVe tensor",
        "tags": ["Open Inference Protocol"],
        **_scoring(content, shapes.InferenceAnswer, ProtocolFailure),
    }


def _scoring(content: Json, answer: type[BaseModel], failure: type[BaseModel]) -> Json:
    outcomes = {"200": ("The result.", answer)}
    outcomes |= {status: (meaning, failure) for status, meaning in _FAILURES.items()}
    return {
        "security": [{}, {"ApiKey": []}],
        "requestBody": {"required": True, "content": content},
        "responses": {
            status: {"description": meaning, "content": {"application/json": _content(shape)}}
            for status, (meaning, shape) in outcomes.items()
        },
    }


def _content(shape: type[BaseModel], examples: Json | None = None) -> Json:
    content: Json = {"schema": {"$ref": f"#/components/schemas/{shape.__name__}"}}
    if examples:
        content["examples"] = {name: {"value": value} for name, value in examples.items()}
    return content


def _parameter(name: str, description: str, place: str = "query") -> Json:
    return {"name": name, "in": place, "description": description, "schema": {"type": "string"}}
