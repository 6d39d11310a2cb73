"""What a POST /predict asks for, whichever form its body takes."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mctn.server import npy
from mctn.server.bodies import Body
from mctn.server.forms import read_form
from mctn.server.json_bodies import parse_envelope
from mctn.server.refusals import Refusal
from mctn.server.runner import Kind
from mctn.text.glove import GLOVE_WIDTH

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
TRANSCRIPT_TYPES = (
    *("text/plain", "text/vtt", "application/x-subrip", "text/csv", "text/tab-separated-values"),
    *("application/x-ndjson", DOCX, "application/octet-stream"),
)
_TEXT_SUBTYPES = ("csv", "srt", "jsonl", "jsonlines", "x-jsonlines", "ndjson", "vnd.ms-excel")
# What a client sends when nobody chose a type. `curl -d @file` strips line ends: never a file.
_UNTYPED = ("", "application/x-www-form-urlencoded")
_FILE_HINT = " To send a transcript file, use `curl -F file=@call.vtt`."


@dataclass(slots=True)
class Items:
    kind: Kind
    inputs: Sequence[Any]
    alone: bool


@dataclass(slots=True)
class TranscriptSource:
    content: bytes | str | list[dict[str, Any]]
    filename: str | None = None
    media_type: str | None = None


Submission = Items | TranscriptSource


class _RecogniserJson(msgspec.Struct):
    """The top-level fields that mark a speech recogniser's JSON."""

    segments: msgspec.Raw = msgspec.Raw()
    results: msgspec.Raw = msgspec.Raw()
    utterances: msgspec.Raw = msgspec.Raw()
    words: msgspec.Raw = msgspec.Raw()
    chunks: msgspec.Raw = msgspec.Raw()
    transcription: msgspec.Raw = msgspec.Raw()
    audio_url: msgspec.Raw = msgspec.Raw()
    Transcript: msgspec.Raw = msgspec.Raw()


def read_submission(content_type: bytes, options: dict[str, str], body: Body) -> Submission:
    """`options` holds the query, and gains what the body itself sets, such as the model."""
    media_type = _media_type(content_type)
    if media_type == "application/json" or media_type.endswith("+json"):
        try:
            return _read_json(body, options)
        except Refusal as refusal:
            if refusal.status == 422 and _is_transcript(body):
                return TranscriptSource(bytes(body), media_type="application/json")
            raise
    if media_type in _UNTYPED:
        try:
            return _read_json(body, options)
        except Refusal as refusal:
            if refusal.status == 400 or (refusal.status == 422 and _is_transcript(body)):
                refusal.message += _FILE_HINT
            raise
    if media_type == "application/x-npy":
        return glove_items(npy.read_npy(body))
    if media_type == "multipart/form-data":
        return _read_form(body, content_type, options)
    if media_type == "text/plain" and body.startswith(b"{"):
        # The type that `fetch` gives a string body.
        try:
            return _read_json(body, options)
        except Refusal as refusal:
            if refusal.code == "invalid_request" and not _is_transcript(body):
                raise
    family, _, subtype = media_type.partition("/")
    if family == "text" or media_type in TRANSCRIPT_TYPES or subtype in _TEXT_SUBTYPES:
        return _read_file(bytes(body), None, media_type)
    message = "Send application/json, application/x-npy, or a transcript with its media type."
    raise Refusal(415, "unsupported_media_type", message + _FILE_HINT)


def glove_items(array: NDArray[Any]) -> Items:
    if array.ndim not in (2, 3) or array.shape[-1] != GLOVE_WIDTH:
        shapes = f"(words, {GLOVE_WIDTH}) or (sequences, words, {GLOVE_WIDTH})"
        message = f"GloVe input must have the shape {shapes}, not {array.shape}."
        raise Refusal(422, "invalid_glove", message)
    sequences: Any = [array] if array.ndim == 2 else array
    return Items("glove", sequences, alone=array.ndim == 2)


def _media_type(content_type: bytes) -> str:
    return content_type.partition(b";")[0].strip().lower().decode("latin-1")


def _read_json(body: Body, options: dict[str, str]) -> Submission:
    fields = parse_envelope(body)
    if (fields.text, fields.texts, fields.glove, fields.transcript).count(None) != 3:
        message = "The body needs exactly one of text, texts, glove and transcript."
        raise Refusal(422, "invalid_request", message)
    if fields.model is not None:
        _set_option(options, "model", fields.model)
    if fields.text is not None:
        return Items("text", [fields.text], alone=True)
    if fields.texts is not None:
        return Items("text", fields.texts, alone=False)
    if fields.transcript is not None:
        return TranscriptSource(fields.transcript)
    if fields.glove and not isinstance(fields.glove[0], np.ndarray):
        return Items("glove", fields.glove, alone=False)
    return Items("glove", [fields.glove], alone=True)


def _is_transcript(body: Body) -> bool:
    """Whether JSON is a transcript file: a recogniser's output, or a list of turns."""
    # Whisper and WhisperX write Python's NaN, which is not JSON.
    strict = body.lstrip(codecs.BOM_UTF8).replace(b": NaN", b": 0")
    try:
        content = msgspec.json.decode(strict, type=_RecogniserJson | list[_RecogniserJson])
    except (msgspec.DecodeError, ValueError, RecursionError):
        return False
    return bool(content) if isinstance(content, list) else any(msgspec.structs.astuple(content))


def _read_form(body: Body, content_type: bytes, options: dict[str, str]) -> Submission:
    parts = read_form(body, content_type)
    files = [part for part in parts if part.name == "file"]
    if len(files) != 1:
        message = "The form needs exactly one field named file."
        raise Refusal(422, "invalid_request", message + _FILE_HINT)
    for part in parts:
        if part.name != "file" and part.content:
            _set_option(options, part.name, part.content.decode(errors="replace"))
    media_type = _media_type((files[0].media_type or "").encode("latin-1"))
    return _read_file(files[0].content, files[0].filename, media_type or None)


def _read_file(content: bytes, filename: str | None, media_type: str | None) -> Submission:
    if content.startswith(npy.MAGIC):
        return glove_items(npy.read_npy(content))
    return TranscriptSource(content, filename, media_type)


def _set_option(options: dict[str, str], name: str, value: str) -> None:
    if options.setdefault(name, value) != value:
        subject = "model" if name == "model" else "same option"
        message = f"The request gives the {subject} twice, with different values."
        raise Refusal(422, "invalid_request", message)
