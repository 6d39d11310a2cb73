"""POST /predict."""

from functools import partial
from typing import TYPE_CHECKING

from mctn import pipeline
from mctn.predictor import Predictor
from mctn.schema import Prediction, to_json
from mctn.server.bodies.forms import Upload
from mctn.server.bodies.glove import GloveInput
from mctn.server.bodies.options import Options
from mctn.server.bodies.submissions import ForHuggingFace, Texts, Turns, read_submission
from mctn.server.http.exchange import Exchange, Reply
from mctn.server.http.refusals import JSON
from mctn.server.routes.hugging_face import predict_for_hugging_face
from mctn.server.scoring.limits import check_characters, check_count
from mctn.server.scoring.service import Service

if TYPE_CHECKING:
    from mctn.readers import Call


async def predict(service: Service, exchange: Exchange, body: bytes) -> Reply:
    """Score text, GloVe vectors or one call."""
    options = Options(exchange.query())
    asked = await service.parse(exchange, body, partial(read_submission, exchange, body, options))
    if isinstance(asked, Texts):
        predictions, model = await service.score_texts(exchange, asked.texts, options)
    elif isinstance(asked, GloveInput):
        model = service.catalogue.choose(options.get("model"), "glove")
        predictions = await service.score(
            exchange, model, asked.sequences, "glove", options.include
        )
    elif isinstance(asked, ForHuggingFace):
        return await predict_for_hugging_face(service, exchange, asked.body)
    else:
        return JSON, await _score_call(service, exchange, asked, options, len(body))
    return JSON, await service.finish(exchange, partial(_write, predictions, model, asked.alone))


def _write(predictions: list[Prediction], model: Predictor, alone: bool) -> bytes:
    if alone:
        return to_json(pipeline.single_answer(predictions[0], model))
    return to_json(pipeline.list_answer(predictions, model))


async def _score_call(
    service: Service, exchange: Exchange, source: Turns | Upload, options: Options, size: int
) -> bytes:
    named = service.catalogue.choose(options.get("model"))
    read = partial(_segment, service, source, options, named)
    if isinstance(source, Turns):
        check_count(service.settings, len(source.records))
        segmented, model = await service.read(exchange, size, read)
    else:
        segmented, model = await service.read_files(exchange, named, [source.content], read)
    said = pipeline.utterances(segmented, model)
    predictions = await service.score(exchange, model, said, "text", options.include)
    return await service.finish(
        exchange, lambda: to_json(pipeline.summarise(segmented, predictions, model))
    )


def _segment(
    service: Service, source: Turns | Upload, options: Options, model: Predictor
) -> tuple[pipeline.Segmented, Predictor]:
    """The call's segments, and the model that suits their language."""
    call = _read_call(source, options)
    check_characters(service.settings, sum(len(turn.text) for turn in call.turns))
    state = source.state if isinstance(source, Turns) else None
    asked = pipeline.Options(options.include, options.get("customer"), state)
    segmented = pipeline.segment(call, asked, most=service.settings.max_items + 1)
    check_count(service.settings, len(segmented.segments))
    multilingual = service.catalogue.fallback(options.get("model"))
    return segmented, pipeline.choose_model(segmented, model, multilingual)


def _read_call(source: Turns | Upload, options: Options) -> "Call":
    # Importing the readers takes a while, so it happens on first use, and in a thread.
    from mctn.readers import read_call

    if isinstance(source, Turns):
        return read_call(source.records, columns=options.columns())
    content, columns = source.text or source.content, options.columns()
    return read_call(content, name=source.name, media_type=source.media_type, columns=columns)
