"""POST /predict."""

from functools import partial
from typing import TYPE_CHECKING

import msgspec

from mctn.answers import list_answer, single_answer
from mctn.model import Model
from mctn.schema import Prediction
from mctn.server.bodies import Body
from mctn.server.catalogue import Catalogue
from mctn.server.connection import JSON
from mctn.server.exchange import Exchange
from mctn.server.limits import check_count, check_texts, check_transcript
from mctn.server.scheduler import INLINE_BYTES, Scheduler
from mctn.server.submissions import TranscriptSource, read_submission

if TYPE_CHECKING:
    from mctn.conversation import Transcript

COLUMNS = ("text", "speaker", "start", "end", "call")

_encode = msgspec.json.Encoder().encode


async def predict(
    exchange: Exchange, body: Body, catalogue: Catalogue, scheduler: Scheduler
) -> None:
    options = exchange.query()
    content_type = exchange.headers.get(b"content-type", b"")
    size = len(body)
    if size <= INLINE_BYTES:
        submission = read_submission(content_type, options, body)
    else:
        read = partial(read_submission, content_type, options)
        submission = await scheduler.parse(exchange, read, body)
    if isinstance(submission, TranscriptSource):
        model = catalogue.choose(options.get("model"), "text")
        answer = await _score_transcript(exchange, scheduler, model, submission, options, size)
    else:
        model = catalogue.choose(options.get("model"), submission.kind)
        render = partial(_render_one if submission.alone else _render_list, model)
        answer = await scheduler.score(exchange, model, submission.kind, submission.inputs, render)
    await exchange.answer(200, answer, JSON)


def _render_one(model: Model, predictions: list[Prediction]) -> bytes:
    return _encode(single_answer(predictions[0], model))


def _render_list(model: Model, predictions: list[Prediction]) -> bytes:
    return _encode(list_answer(predictions, model))


async def _score_transcript(
    exchange: Exchange,
    scheduler: Scheduler,
    model: Model,
    source: TranscriptSource,
    options: dict[str, str],
    size: int,
) -> bytes:
    columns = {role: options[key] for role in COLUMNS if (key := f"{role}_column") in options}

    # Importing the readers takes a while, so it happens on first use, and in a thread.
    def read() -> "Transcript":
        from mctn.conversation.transcript import read_turns, segment
        from mctn.readers.formats import kind_of

        settings = scheduler.settings
        check_transcript(settings, source.content)
        reading = read_turns(source.content, kind_of(source.filename, source.media_type), columns)
        check_texts(settings, [turn.text for turn in reading.turns])
        transcript = segment(reading, most=settings.max_items + 1)
        check_count(settings, len(transcript.segments))
        return transcript

    transcript = await scheduler.read(exchange, model, read, size)

    def render(predictions: list[Prediction]) -> bytes:
        from mctn.conversation import summarise

        return _encode(summarise(transcript, predictions, model).as_dict())

    texts = [segment.text for segment in transcript.segments]
    return await scheduler.score(exchange, model, "text", texts, render)
