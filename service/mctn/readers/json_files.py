"""What a JSON file is: a recogniser's result, a table, or something to refuse."""

import re
from itertools import islice
from typing import IO, Any

from mctn.errors import InputError
from mctn.readers.call import Call, Turn
from mctn.readers.columns import (
    SPEAKER_COLUMNS,
    TEXT_COLUMNS,
    TURN_LISTS,
    WHOLE_CALL_COLUMNS,
    find_column,
)
from mctn.readers.grids.grid import Grid
from mctn.readers.grids.json_rows import UNREADABLE, array_grid, json_lines_grid, parse_json
from mctn.readers.speech import tidy
from mctn.readers.vendors import read_vendor

_OPINION_KEYS = ("text", "review", "comment", "feedback")
# The start of a key and its value, as services write them when they fail.
_FAILURE = re.compile(
    r"(?:errors?|error_?(?:code|message))=(?!(?:None|False|0)?$)"
    r"|(?:status|(?:status_?)?code)=(?:error|fail\w*|[45]\d\d)$|(?:success|ok)=False$",
    re.IGNORECASE,
)


def read_json(text: IO[str], kind: str | None) -> Call | list[Grid]:
    """The call or the table in a seekable text of JSON or JSON Lines."""
    lines = list(islice((line for line in iter(text.readline, "") if not line.isspace()), 2))
    first = lines[0].strip()
    object_a_line = len(lines) > 1 and (first[0], first[-1]) == ("{", "}")
    if object_a_line or (kind == "jsonl" and first[0] != "[" and first != "{"):
        grid = json_lines_grid(text)
        if grid.header == [UNREADABLE]:
            parse_json(first)  # Not one line is JSON, and this says why.
        return [grid]
    text.seek(0)
    document = parse_json(text.read())
    if call := read_vendor(document):
        return tidy(call)
    if isinstance(document, dict) and (content := _read_object(document)):
        return content
    if isinstance(document, list) and not (len(document) == 1 and _reports_error(document[0])):
        return [array_grid(document)]
    raise InputError(
        "not_a_transcript",
        "The JSON is neither a list of turns nor the result of a recogniser that is known. "
        "If it came from a service, check that it is not an error message.",
    )


def turn_list(document: dict[str, Any]) -> list[Any] | None:
    """The list in which a JSON object keeps its turns, if it has one."""
    lists = {key: items for key, items in document.items() if isinstance(items, list)}
    if (at := find_column(list(lists), TURN_LISTS)) is not None:
        return list(lists.values())[at]
    spoken = [lists[key] for key in lists.keys() - {"words", "tokens"} if _lists_turns(lists[key])]
    return spoken[0] if len(spoken) == 1 else None


def _read_object(document: dict[str, Any]) -> Call | list[Grid] | None:
    items = turn_list(document)
    if _reports_error(document) and not (items and isinstance(items[0], dict)):
        return None
    if items is not None:
        return [array_grid(items)]
    if isinstance(document.get("words"), list) and document["words"]:
        return None  # They are timed in a unit that only their maker's shape could tell.
    is_turn = find_column(list(document), SPEAKER_COLUMNS) is not None
    if isinstance(document.get("text"), str) and not is_turn:
        # Whisper's plainest answer, and that of its imitators, whatever other keys they add.
        return tidy(Call("whisper", [Turn(document["text"])]))
    # A service's notice has a "message" too, so without a speaker that is not enough.
    names = TEXT_COLUMNS if is_turn else (*WHOLE_CALL_COLUMNS, *_OPINION_KEYS)
    return None if find_column(list(document), names) is None else [array_grid([document])]


def _reports_error(document: Any) -> bool:
    entries = document.items() if isinstance(document, dict) else ()
    flat = ((key, bool(v) if isinstance(v, list | dict) else v) for key, v in entries)
    return any(_FAILURE.match(f"{key}={value}") for key, value in flat)


def _lists_turns(items: list[Any]) -> bool:
    keys = list(items[0]) if items and isinstance(items[0], dict) else []
    is_turn = find_column(keys, SPEAKER_COLUMNS) is not None
    return find_column(keys, TEXT_COLUMNS if is_turn else _OPINION_KEYS) is not None
