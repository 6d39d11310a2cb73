"""The limits on one request, each checked before the work that it would spare.

A transcript's items and characters are known only as it is read, so refusing a large one can take
a few seconds.
"""

import re
from collections.abc import Sequence

from mctn.server.bodies.json_bodies import check_value_count
from mctn.server.http.refusals import Refusal, too_large
from mctn.server.settings import Settings

# A recogniser's JSON is mostly markup, and Word, Excel and Parquet files are measured unpacked.
# Text in any other format costs far more to read for each byte.
_JSON_OR_PACKED = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*\{)|PK\x03\x04|PAR1")
_TEXT_FORMAT_SHARE = 4
_LINES_PER_ITEM = 10


def too_many_items(settings: Settings) -> Refusal:
    """The refusal of more texts, sequences or segments than a request may have."""
    return too_large("too_many_items", "The request's items are", settings.max_items, "MAX_ITEMS")


def check_count(settings: Settings, items: int) -> None:
    """Raises a 413 for too many texts, sequences or segments."""
    if items > settings.max_items:
        raise too_many_items(settings)


def check_characters(settings: Settings, characters: int) -> None:
    """Raises a 413 for too much text to score."""
    limit = settings.max_characters
    if characters > limit:
        raise too_large("too_much_text", "The text's characters are", limit, "MAX_CHARACTERS")


def measure_files(settings: Settings, files: Sequence[bytes]) -> int:
    """About how many characters reading the files will go through. Raises a 413 for too many."""
    from mctn.readers import text_size

    total = 0
    for content in files:
        _check_file(settings, content)
        total += text_size(content)
        if total > settings.max_body_bytes:
            subject = "The files' bytes, once unpacked, are"
            raise too_large("body_too_large", subject, settings.max_body_bytes, "MAX_BODY_BYTES")
    return total


def _check_file(settings: Settings, content: bytes) -> None:
    is_text = not _JSON_OR_PACKED.match(content)
    limit = settings.max_transcript_bytes // (_TEXT_FORMAT_SHARE if is_text else 1)
    if len(content) > limit:
        subject = "The transcript's bytes are"
        raise too_large("transcript_too_large", subject, limit, "MAX_TRANSCRIPT_BYTES")
    lines = _LINES_PER_ITEM * settings.max_items
    if is_text and max(content.count(b"\n"), content.count(b"\r")) > lines:
        raise too_large("too_many_items", "The transcript's lines are", lines, "MAX_ITEMS")
    check_value_count(content)
