"""A multipart form, held in memory."""

import math
from dataclasses import dataclass

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from mctn.server.bodies import Body
from mctn.server.refusals import Refusal

_MAX_PARTS = 32


@dataclass
class Part:
    name: str
    content: bytes
    filename: str | None
    media_type: str | None


def read_form(body: Body, content_type: bytes) -> list[Part]:
    parts: list[Part] = []
    ended: list[bool] = []

    def add(part: Field | File) -> None:
        if len(parts) == _MAX_PARTS:
            raise Refusal(413, "too_many_items", f"The form has over {_MAX_PARTS} parts.")
        if isinstance(part, File):
            part.file_object.seek(0)
            content, filename = part.file_object.read(), _text(part.file_name)
        else:
            content, filename = part.value or b"", None
        parts.append(Part(_text(part.field_name), content, filename, part.content_type))

    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        in_memory = {"MAX_MEMORY_FILE_SIZE": math.inf}
        parser = FormParser(
            "multipart/form-data", add, add, lambda: ended.append(True), boundary, config=in_memory
        )
        parser.write(bytes(body))
    except ValueError:
        ended.clear()
    if not ended:
        message = "The multipart form is cut short, or does not match its boundary."
        raise Refusal(400, "invalid_form", message)
    return parts


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")
