"""JSON bodies, parsed and checked in one pass, with messages that quote none of them."""

import codecs
import re
import struct
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from mctn.server.bodies import Body
from mctn.server.refusals import Refusal
from mctn.text.glove import GLOVE_WIDTH

T = TypeVar("T")

_ROW = struct.Struct(f"={GLOVE_WIDTH}f")
_NOT_A_ROW = f"Expected a row of {GLOVE_WIDTH} numbers"
_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_OFFSET = re.compile(r"\(byte (\d+)\)")
_MAX_VALUES = 2_000_000


class Envelope(msgspec.Struct, Generic[T], forbid_unknown_fields=True):
    text: str | None = None
    texts: list[str] | None = None
    glove: list[T] | None = None
    transcript: str | list[dict[str, Any]] | None = None
    model: str | None = None


def _to_row(_: type, values: Any) -> Any:
    """Packing each row as it is parsed frees its Python floats, and lets other threads run."""
    if not isinstance(values, list):
        raise ValueError(_NOT_A_ROW)
    if len(values) != GLOVE_WIDTH:
        raise ValueError(f"{_NOT_A_ROW}, got {len(values)} values")
    try:
        return np.frombuffer(_ROW.pack(*msgspec.convert(values, list[float])), np.float32)
    except msgspec.ValidationError:
        raise ValueError(f"{_NOT_A_ROW}, got a value that is not a number") from None
    except OverflowError:
        raise ValueError(f"{_NOT_A_ROW}, got one too large for GloVe") from None


_SEQUENCES = msgspec.json.Decoder(Envelope[list[np.ndarray]], dec_hook=_to_row)
_ONE_SEQUENCE = msgspec.json.Decoder(Envelope[np.ndarray], dec_hook=_to_row)


def parse_envelope(body: Body) -> Envelope[Any]:
    """The body of POST /predict. Its `glove` holds rows, or lists of rows."""
    check_value_count(body)
    try:
        return parse_json(_SEQUENCES, body)
    except Refusal as refusal:
        if f"{_NOT_A_ROW} - at `$.glove[0][0]`" not in refusal.message:
            raise
    return parse_json(_ONE_SEQUENCE, body)


def parse_json(decoder: msgspec.json.Decoder[T], body: Body) -> T:
    try:
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        if "unknown field" in str(error):
            message = "The body has a field other than text, texts, glove, transcript and model."
            raise Refusal(422, "unknown_field", message) from None
        raise Refusal(422, "invalid_request", f"{error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause = _explain(str(error), bytes(body))
    except RecursionError:
        cause = "The JSON is nested too deeply"
    mended = _mend(bytes(body))
    if mended != body:
        return parse_json(decoder, mended)
    raise Refusal(400, "invalid_json", f"{cause}.")


def check_value_count(body: Body) -> None:
    """A parsed value takes up to thirty times its bytes, so refuse a huge number unparsed."""
    if len(body) < 2 * _MAX_VALUES:
        return
    lists = body.count(b"[")
    outside_rows = max(0, body.count(b",") - GLOVE_WIDTH * lists)
    if max(outside_rows, lists + body.count(b"{") + body.count(b'"') // 2) > _MAX_VALUES:
        message = f"The input has over {_MAX_VALUES:,} values outside GloVe rows. Send it in parts."
        raise Refusal(413, "too_many_items", message)


def _mend(body: bytes) -> bytes:
    """Drop a byte order mark, and replace the half emoji that cutting a UTF-16 string leaves."""
    body = body.lstrip(codecs.BOM_UTF8)
    if b"\\ud" not in body and b"\\uD" not in body:
        return body
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], body)


def _explain(cause: str, body: bytes) -> str:
    if not body.strip():
        return "The body is empty"
    try:
        body.decode()
    except UnicodeDecodeError as error:
        return f"JSON must be UTF-8 (byte {error.start})"
    offset = _OFFSET.search(cause)
    if offset and body.startswith((b"NaN", b"Infinity", b"-Infinity"), int(offset[1])):
        return f"JSON has no NaN or infinity {offset[0]}"
    return cause if offset else "The JSON ends too early"
