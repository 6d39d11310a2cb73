"""JSON, parsed and checked in one pass, with messages that quote none of it."""

import codecs
import re
from typing import TypeVar

import msgspec

from mctn.server.http.refusals import Refusal
from mctn.text.glove import GLOVE_WIDTH

T = TypeVar("T")

_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_HALF = re.compile(rb"\\u[dD]")
_OFFSET = re.compile(r"\(byte (\d+)\)")
_MAX_VALUES = 2_000_000


def mend(body: bytes) -> bytes:
    """Drop a byte order mark, and replace the half emoji that cutting a UTF-16 string leaves."""
    body = body.removeprefix(codecs.BOM_UTF8)
    if b"\\" not in body or not _HALF.search(body):  # The first test is far faster.
        return body
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], body)


def parse_json(decoder: msgspec.json.Decoder[T], body: bytes) -> T:
    """Raises a 400 for what is not JSON, and a 422 for JSON of the wrong shape."""
    try:
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        raise Refusal(422, "invalid_request", f"{error}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal(400, "invalid_json", f"{_explain(str(error), body)}.") from None
    except RecursionError:
        raise Refusal(400, "invalid_json", "The JSON is nested too deeply.") from None


def check_value_count(body: bytes, may_be_glove: bool = False) -> None:
    """A parsed value takes up to thirty times its bytes, so refuse a huge number unparsed.

    Rows of GloVe are packed as they are parsed, so a request may have more of those.
    """
    if len(body) < 2 * _MAX_VALUES:
        return
    lists = body.count(b"[")
    outside_rows = body.count(b",") - (GLOVE_WIDTH * lists if may_be_glove else 0)
    if max(outside_rows, lists + body.count(b"{") + body.count(b'"') // 2) > _MAX_VALUES:
        message = f"The input has over {_MAX_VALUES:,} values outside GloVe rows. Send it in parts."
        raise Refusal(413, "too_many_items", message)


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
