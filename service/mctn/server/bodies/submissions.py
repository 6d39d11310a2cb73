"""What a POST /predict asks for. A body's kind is decided once, by its type and its structure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from mctn.engine.graph import DETAILS
from mctn.server.bodies.forms import FORM, Upload, read_form
from mctn.server.bodies.glove import NPY_MAGIC, GloveInput, pack_row, read_npy
from mctn.server.bodies.json_bodies import check_value_count, mend, parse_json
from mctn.server.bodies.options import DESCRIPTIONS, Options
from mctn.server.http.exchange import Exchange
from mctn.server.http.refusals import Refusal

G = TypeVar("G")

NPY = "application/x-npy"
_OFFICE = "application/vnd.openxmlformats-officedocument"
FILE_TYPES = (
    *("text/plain", "text/vtt", "application/x-subrip", "text/csv", "text/tab-separated-values"),
    *("application/x-ndjson", "application/vnd.apache.parquet", "application/octet-stream"),
    *(f"{_OFFICE}.wordprocessingml.document", f"{_OFFICE}.spreadsheetml.sheet"),
)
_FILE_SUBTYPES = ("csv", "srt", "jsonl", "jsonlines", "x-jsonlines", "ndjson", "vnd.ms-excel")
# What a client sends when nobody chose a type. `curl -d @file` strips line ends: never a file.
_UNTYPED = ("", "application/x-www-form-urlencoded")
_FILE_HINT = " To send a transcript file, use `curl -F file=@call.vtt`."

Contents = Annotated[str, Meta(description="A file's contents.")]
Turn = Annotated[dict[str, Any], Meta(description="`text`, `speaker`, `role`, `start` and `end`.")]
# Not a Literal, since msgspec would repeat a wrong value in its message.
Detail = Annotated[str, Meta(extra_json_schema={"enum": [*DETAILS]})]


class PredictRequest(msgspec.Struct, Generic[G], forbid_unknown_fields=True):
    """It has exactly one of `text`, `texts`, `glove` and `transcript`."""

    text: str | None = None
    texts: list[str | None] | None = None
    glove: Annotated[list[G], Meta(description="Words × 300, or a list of those.")] | None = None
    transcript: list[Turn] | Contents | None = None
    model: Annotated[str, Meta(description=DESCRIPTIONS["model"])] | None = None
    include: list[Detail] | None = None
    customer: Annotated[str, Meta(description=DESCRIPTIONS["customer"])] | None = None
    columns: Annotated[dict[str, str], Meta(description="Column names, by role.")] | None = None
    state: Annotated[str, Meta(description='A live call\'s last `state`, or "".')] | None = None


@dataclass(slots=True)
class Texts:
    """One text that came `alone` is answered by itself, and not as a list."""

    texts: list[str | None]
    alone: bool


@dataclass(slots=True)
class Turns:
    """A call as a list of turns. With a `state`, they carry on a live call."""

    records: list[dict[str, Any]]
    state: str | None


@dataclass(slots=True)
class ForHuggingFace:
    """JSON with `inputs`, which has another server's rules."""

    body: bytes


Submission = Texts | GloveInput | Turns | Upload | ForHuggingFace

_FIELDS = frozenset(PredictRequest.__struct_fields__)
_INPUTS = frozenset(["text", "texts", "glove", "transcript"])
_OUTLINE = msgspec.json.Decoder(dict[str, msgspec.Raw])
# By whether `glove` is nested, as a list of sequences.
_REQUESTS: dict[bool, msgspec.json.Decoder[Any]] = {
    False: msgspec.json.Decoder(PredictRequest[np.ndarray], dec_hook=pack_row),
    True: msgspec.json.Decoder(PredictRequest[list[np.ndarray]], dec_hook=pack_row),
}
# Nested, its first item is a list of rows or an empty list, where a row would begin with a number.
_GLOVE = re.compile(rb'"glove"\s*:\s*\[\s*(?P<nested>\[\s*[\[\]])?')


def read_submission(exchange: Exchange, body: bytes, options: Options) -> Submission:
    """`options` holds the query, and gains what the body itself sets, such as the model."""
    media_type = exchange.media_type
    if media_type in ("application/json", "text/plain", *_UNTYPED) or media_type.endswith("+json"):
        mended = mend(body)
        check_value_count(mended, may_be_glove=True)
        if media_type != "text/plain":
            return _read_json(mended, media_type, options)
        # Plain text is a file, unless it is a request that `fetch` sent as a string.
        if not {*_INPUTS, "inputs"}.isdisjoint(_outline(mended) or ()):
            return _read_json(mended, media_type, options)
    if media_type == NPY:
        return read_npy(body)
    uploads = [each for each in read_uploads(exchange, body, options) if each.field == "file"]
    if len(uploads) != 1:
        message = "The form needs exactly one field named file. POST /report takes several."
        raise Refusal(422, "invalid_request", message + _FILE_HINT)
    (upload,) = uploads
    return read_npy(upload.content) if upload.content.startswith(NPY_MAGIC) else upload


def read_uploads(exchange: Exchange, body: bytes, options: Options) -> list[Upload]:
    """The files in a form, or the body as one file."""
    media_type = exchange.media_type
    if media_type == FORM:
        if uploads := read_form(body, exchange.content_type, options):
            return uploads
        raise Refusal(422, "invalid_request", "The form needs a field named file." + _FILE_HINT)
    family, _, subtype = media_type.partition("/")
    if family == "text" or media_type in FILE_TYPES or subtype in (*_FILE_SUBTYPES, "json"):
        return [Upload(body, media_type=media_type)]
    message = "Send a file with its media type, or to /predict application/json or an .npy array."
    raise Refusal(415, "unsupported_media_type", message + _FILE_HINT)


def _outline(body: bytes) -> dict[str, msgspec.Raw] | None:
    """The fields of a JSON object, with their values left unparsed. None for anything else."""
    try:
        return _OUTLINE.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None


def _read_json(body: bytes, media_type: str, options: Options) -> Submission:
    """A sound request is read in one pass. Only other JSON is outlined, to learn what it is."""
    glove = _GLOVE.search(body)
    nested = bool(glove and glove["nested"])
    try:
        request = parse_json(_REQUESTS[nested], body)
    except Refusal:
        fields = _outline(body)
        if fields is not None and fields.keys() <= _FIELDS:
            raise
    else:
        return _read_request(request, nested, options)
    if fields and "inputs" in fields and _INPUTS.isdisjoint(fields):
        return ForHuggingFace(body)
    if media_type not in _UNTYPED and "glove" not in (fields or ()):
        from mctn.readers import is_transcript_json

        check_value_count(body)
        if is_transcript_json(body):
            return Upload(body, media_type="application/json")
    raise _neither_request_nor_file(body, _FILE_HINT if media_type in _UNTYPED else "")


def _neither_request_nor_file(body: bytes, hint: str) -> Refusal:
    try:
        parse_json(_OUTLINE, body)
    except Refusal as refusal:
        return Refusal(refusal.status, refusal.code, refusal.message + hint)
    known = ", ".join(PredictRequest.__struct_fields__)
    return Refusal(422, "unknown_field", f"The body has a field other than {known}.{hint}")


def _read_request(request: PredictRequest[Any], nested: bool, options: Options) -> Submission:
    if (request.text, request.texts, request.glove, request.transcript).count(None) != 3:
        message = "The body needs exactly one of text, texts, glove and transcript."
        raise Refusal(422, "invalid_request", message)
    if (request.model, request.customer, request.include, request.columns).count(None) != 4:
        options.add(_options_in(request))
    if isinstance(request.transcript, list):
        return Turns(request.transcript, request.state)
    if request.state is not None:
        raise Refusal(422, "invalid_request", "state goes with a transcript that lists its turns.")
    if request.text is not None:
        return Texts([request.text], alone=True)
    if request.texts is not None:
        return Texts(request.texts, alone=False)
    if request.glove is not None:
        return GloveInput(request.glove if nested else [request.glove], alone=not nested)
    assert request.transcript is not None
    return Upload(request.transcript.encode(), text=request.transcript)


def _options_in(request: PredictRequest[Any]) -> Iterator[tuple[str, str | None]]:
    yield from [("model", request.model), ("customer", request.customer)]
    yield "include", ",".join(request.include or ())
    yield from ((f"{role}_column", name) for role, name in (request.columns or {}).items())
