"""POST /report."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from mctn.errors import InputError
from mctn.predictor import Predictor
from mctn.schema import to_json
from mctn.server.bodies.forms import Upload
from mctn.server.bodies.options import Options
from mctn.server.bodies.submissions import read_uploads
from mctn.server.http.exchange import Exchange, Reply
from mctn.server.http.refusals import JSON
from mctn.server.scoring.limits import too_many_items
from mctn.server.scoring.service import Service

if TYPE_CHECKING:
    from mctn.report import Draft

_PROGRESS_SECONDS = 0.5
_JSON_LINES = b"application/x-ndjson"
# nginx would otherwise hold the lines back until the last.
_STREAM_HEADERS = b"content-type: %s\r\nx-accel-buffering: no\r\n" % _JSON_LINES


async def report(service: Service, exchange: Exchange, body: bytes) -> Reply:
    """Rank and group the calls or rows of one or more files."""
    options = Options(exchange.query())
    uploads = await service.parse(exchange, body, partial(read_uploads, exchange, body, options))
    named = service.catalogue.choose(options.get("model"))
    read = partial(_read, service, uploads, options, named)
    files = [upload.content for upload in uploads]
    draft, model = await service.read_files(exchange, named, files, read)

    from mctn.report import report_include

    include = tuple(sorted(report_include(model, options.include, options.get("group_by"))))
    progress = asyncio.create_task(_tell_progress(exchange, len(draft.utterances)))
    try:
        predictions = await service.score(exchange, model, draft.utterances, "text", include)
        answer = await service.finish(exchange, lambda: to_json(draft.finish(predictions, model)))
    finally:
        progress.cancel()
    return JSON, answer


async def _tell_progress(exchange: Exchange, total: int) -> None:
    """For a client that accepts JSON Lines. It also keeps a proxy from giving up on the answer."""
    while _JSON_LINES in exchange.headers.get(b"accept", b""):
        await asyncio.sleep(_PROGRESS_SECONDS)
        line = to_json({"done": int(exchange.share_scored * total), "total": total})
        exchange.connection.send_line(exchange.traced(_STREAM_HEADERS), line)


def _read(
    service: Service, uploads: list[Upload], options: Options, model: Predictor
) -> tuple["Draft", Predictor]:
    """What the files hold, and the model that suits their language."""
    # Importing the readers takes a while, so it happens on first use, and in a thread.
    from mctn.report import File, read_report

    files = [File.uploaded(up.name or "upload", up.content, up.media_type) for up in uploads]
    try:
        draft = read_report(
            files,
            group_by=options.get("group_by"),
            customer=options.get("customer"),
            columns=options.columns(),
            max_segments=service.settings.max_items,
        )
    except InputError as error:
        if error.code == "too_many_segments":
            raise too_many_items(service.settings) from None
        raise
    return draft, draft.choose_model(model, service.catalogue.fallback(options.get("model")))
