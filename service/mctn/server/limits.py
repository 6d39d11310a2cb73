"""The limits on one request, each checked before the work that it would spare."""

import re
from collections.abc import Sequence
from typing import Any

from mctn.server.json_bodies import check_value_count
from mctn.server.refusals import too_large
from mctn.server.settings import Settings

_JSON_OR_ZIP = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*\{)|PK\x03\x04")
# A recogniser's JSON is mostly markup. Other formats cost far more to read for each byte.
_TEXT_FORMAT_SHARE = 4
_LINES_PER_ITEM = 10


def check_count(settings: Settings, items: int) -> None:
    if items > settings.max_items:
        raise too_large(
            "too_many_items", "The request's items are", settings.max_items, "MAX_ITEMS"
        )


def check_texts(settings: Settings, texts: Sequence[str]) -> None:
    limit = settings.max_characters
    if sum(map(len, texts)) > limit:
        raise too_large("too_much_text", "The text's characters are", limit, "MAX_CHARACTERS")


def check_transcript(settings: Settings, source: bytes | str | list[dict[str, Any]]) -> None:
    if isinstance(source, list):
        check_count(settings, len(source))
        return
    content = source.encode() if isinstance(source, str) else source
    is_text = not _JSON_OR_ZIP.match(content)
    limit = settings.max_transcript_bytes // (_TEXT_FORMAT_SHARE if is_text else 1)
    if len(content) > limit:
        subject = "The transcript's bytes are"
        raise too_large("transcript_too_large", subject, limit, "MAX_TRANSCRIPT_BYTES")
    lines = _LINES_PER_ITEM * settings.max_items
    if is_text and max(content.count(b"\n"), content.count(b"\r")) > lines:
        raise too_large("too_many_items", "The transcript's lines are", lines, "MAX_ITEMS")
    check_value_count(content)
