"""`{"inputs": …}`, for the clients of Hugging Face's servers.

At /predict it is answered as text-embeddings-inference answers it, and at / as the Inference API
does, which is what `InferenceClient.text_classification` expects.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated
from urllib.parse import quote

import msgspec
from msgspec import Meta

from mctn.errors import InputError
from mctn.pipeline import list_answer
from mctn.predictor import Predictor
from mctn.schema import Label, Prediction, Shape, to_json
from mctn.server.bodies.json_bodies import check_value_count, mend, parse_json
from mctn.server.bodies.options import Options
from mctn.server.http.exchange import Exchange, Reply
from mctn.server.http.refusals import JSON, Refusal
from mctn.server.scoring.service import Service

# A class can be so unlikely that its probability is zero, which has no logarithm.
_LEAST_PROBABILITY = 1e-9
_SCORES: dict[str, Callable[[float], float]] = {
    "softmax": lambda probability: probability,
    "none": lambda probability: round(math.log(max(probability, _LEAST_PROBABILITY)), 6),
    "sigmoid": lambda probability: round(probability / (1 + probability), 6),
}


class ClassifyParameters(msgspec.Struct):
    """A logit is the logarithm of a probability, and `function_to_apply` is applied to that."""

    top_k: Annotated[int, Meta(ge=1)] | None = None
    function_to_apply: Annotated[str, Meta(extra_json_schema={"enum": [*_SCORES]})] | None = None


class ClassifyRequest(msgspec.Struct):
    """Other fields, such as `truncate`, are passed over: a long text is always read whole."""

    inputs: str | list[str | list[str]]
    parameters: ClassifyParameters | None = None
    raw_scores: bool = False
    model: str | None = None


class ClassScore(Shape):
    """One class and its probability."""

    label: Label
    score: float


_REQUEST = msgspec.json.Decoder(ClassifyRequest)


@dataclass
class _Asked:
    texts: list[str | None]
    # Whether the answer is one text's classes, and not a list with an item for each text.
    alone: bool
    top_k: int | None
    function: str
    model: str | None


async def classify(service: Service, exchange: Exchange, body: bytes) -> Reply:
    """POST /. A list of strings is a list of texts, and the answer is always a list of lists."""
    return await _answer(service, exchange, body, as_embeddings_server=False)


async def predict_for_hugging_face(service: Service, exchange: Exchange, body: bytes) -> Reply:
    """POST /predict. Many texts are a list of lists, and a flat list is one text or a pair."""
    exchange.dialect = "hugging face"
    return await _answer(service, exchange, body, as_embeddings_server=True)


async def _answer(
    service: Service, exchange: Exchange, body: bytes, as_embeddings_server: bool
) -> Reply:
    asked = await service.parse(exchange, body, partial(_read, body, as_embeddings_server))
    options = Options(pair for pair in exchange.query() if pair[0] == "model")
    options.add([("model", asked.model)])
    predictions, model = await service.score_texts(exchange, asked.texts, options)
    return await service.finish(exchange, partial(_write, asked, predictions, model))


def _read(body: bytes, as_embeddings_server: bool) -> _Asked:
    check_value_count(body)
    request = parse_json(_REQUEST, mend(body))
    inputs = request.inputs
    alone = isinstance(inputs, str) or (as_embeddings_server and _is_flat(inputs))
    parameters = request.parameters or ClassifyParameters()
    function = parameters.function_to_apply or ("none" if request.raw_scores else "softmax")
    if function not in _SCORES:
        raise Refusal(422, "invalid_request", f"function_to_apply is one of {', '.join(_SCORES)}.")
    texts = [_text(item) for item in ([inputs] if alone else inputs)]
    return _Asked(texts, alone and as_embeddings_server, parameters.top_k, function, request.model)


def _is_flat(inputs: list[str | list[str]]) -> bool:
    return {type(item) for item in inputs} == {str}


def _text(item: str | list[str] | list[str | list[str]]) -> str | None:
    """A classifier gives a pair of strings one result, so a pair is read as one text."""
    if isinstance(item, str):
        return item
    if len(item) not in (1, 2):
        message = 'An input is one string or a pair. Send many texts as [["first"], ["second"]].'
        raise Refusal(422, "invalid_request", message)
    return "\n".join(map(str, item))


def _write(asked: _Asked, predictions: list[Prediction], model: Predictor) -> Reply:
    score, ranked = _SCORES[asked.function], []
    for place, prediction in enumerate(predictions):
        if prediction.error:  # These clients have no way to take one item's failure.
            raise InputError(prediction.error.code, f"In input {place}: {prediction.error}")
        classes = sorted((prediction.probabilities or {}).items(), key=lambda pair: -pair[1])
        ranked.append([ClassScore(label, score(value)) for label, value in classes[: asked.top_k]])
    header = b"x-model: %s\r\n" % quote(list_answer(predictions, model).model).encode()
    return JSON + header, to_json(ranked[0] if asked.alone else ranked)
