"""A multipart form, held in memory."""

import math
from dataclasses import dataclass

from python_multipart.multipart import Field, File, FormParser, parse_options_header

from mctn.server.bodies.options import Options, is_option
from mctn.server.http.refusals import Refusal

FORM = "multipart/form-data"
_MAX_PARTS = 10_000


@dataclass(slots=True)
class Upload:
    """A file's contents, with what the client said about them."""

    content: bytes
    name: str | None = None
    media_type: str | None = None
    field: str = "file"
    # Contents that came in JSON are text already, so their encoding need not be found.
    text: str | None = None


def read_form(body: bytes, content_type: bytes, options: Options) -> list[Upload]:
    """The parts named `file`, and files under any other name. The rest go to `options`."""
    uploads = []
    for part in _parts(body, content_type):
        if isinstance(part, File):
            part.file_object.seek(0)
            content, name = part.file_object.read(), _text(part.file_name)
        else:
            content, name = part.value or b"", None
        field = _text(part.field_name)
        # Some clients send every part as a file, the options too.
        if field == "file" or (name and not is_option(field)):
            uploads.append(Upload(content, name, part.content_type, field))
        elif content:
            options.add([(field, _text(content))])
    return uploads


def _parts(body: bytes, content_type: bytes) -> list[Field | File]:
    parts: list[Field | File] = []
    ended: list[bool] = []

    def add(part: Field | File) -> None:
        if len(parts) == _MAX_PARTS:
            raise Refusal(413, "too_many_items", f"The form has over {_MAX_PARTS:,} parts.")
        parts.append(part)

    try:
        boundary = parse_options_header(content_type)[1].get(b"boundary")
        in_memory = {"MAX_MEMORY_FILE_SIZE": math.inf}
        parser = FormParser(FORM, add, add, lambda: ended.append(True), boundary, config=in_memory)
        parser.write(body)
    except ValueError:
        ended.clear()
    if not ended:
        message = "The multipart form is cut short, or does not match its boundary."
        raise Refusal(400, "invalid_form", message)
    return parts


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")
