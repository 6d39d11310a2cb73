"""A list of turns that a program hands over, each of which gives exactly one segment."""

from collections.abc import Iterable, Mapping
from typing import Any

from mctn.errors import InputError
from mctn.readers.call import Call, Turn
from mctn.readers.columns import USUAL_NAMES
from mctn.readers.grids.header import column_key
from mctn.readers.speech import MACHINES, finite, tidy

_NOT_IN_A_PART = frozenset(["role", "speaker", "from", "user", "author", "sender"])
_NAMES = {"text": ("text",), "speaker": USUAL_NAMES["speaker"], "role": USUAL_NAMES["role"]}
# The keys that may stand for each, with their places in the order of preference.
_USUAL_KEYS = {
    role: {column_key(name): place for place, name in enumerate(names)}
    for role, names in _NAMES.items()
}


def read_listed(records: Iterable[Any], columns: Mapping[str, str]) -> Call:
    """Read turns such as {"speaker", "text"}, or chat messages such as {"role", "content"}.

    `columns` names the keys that hold any of these, as it does for a table.
    """
    call = Call("turns", verbatim=True)
    for number, written in enumerate(records):
        if not isinstance(written, Mapping):
            raise _invalid(number, "", "an object with a text")
        record = _with_own_keys(written, columns)
        if "text" in record or not ("role" in record and record.keys() & {"content", "tool_calls"}):
            text = record["text"] if "text" in record else message_text(record.get("content"))
            call.turns.append(_turn(record, text, number))
        elif str(record["role"]).lower() in MACHINES or not record.get("content"):
            call.skipped["notices"] += 1
        else:
            call.turns.append(_turn(record, message_text(record["content"]), number))
    return tidy(call)


def message_text(content: Any) -> Any:
    """The text of a chat message whose content is a list of typed parts. Anything else as it is."""
    if hasattr(content, "tolist"):  # A DataFrame keeps a list as a numpy array.
        content = content.tolist()
    if not isinstance(content, list) or (content and not any(map(_is_part, content))):
        return content
    # Telegram writes the parts that have no formatting as bare strings.
    texts = (part.get("text") if isinstance(part, Mapping) else part for part in content)
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_part(item: Any) -> bool:
    return isinstance(item, Mapping) and "type" in item and not item.keys() & _NOT_IN_A_PART


def _with_own_keys(record: Mapping[Any, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """The record, with what it calls "sender" or "Text" under the names that are read here."""
    values = {column_key(str(key)): value for key, value in record.items()}
    own = dict(record)
    for role, places in _USUAL_KEYS.items():
        # A key such as "user" may hold a whole object, which is no name.
        keys = [key for key in values if key in places and type(values[key]) in (str, int)]
        if keys and role not in record:
            own[role] = values[min(keys, key=places.__getitem__)]
    named = {role: column_key(name) for role, name in columns.items()}
    return own | {role: values[key] for role, key in named.items() if key in values}


def _turn(record: Mapping[str, Any], text: Any, number: int) -> Turn:
    if not isinstance(text, str):
        raise _invalid(number, ".text", "a string")
    speaker, role = (_name(record, key, number) for key in ("speaker", "role"))
    start, end = (_time(record, key, number) for key in ("start", "end"))
    return Turn(text, role if speaker is None else speaker, start, end, role=role, separate=True)


def _name(record: Mapping[str, Any], key: str, number: int) -> str | None:
    name = record.get(key)
    if isinstance(name, bool) or not isinstance(name, str | int | None):
        raise _invalid(number, f".{key}", "a string or null")
    return None if name is None else str(name)


def _time(record: Mapping[str, Any], key: str, number: int) -> float | None:
    time = record.get(key)
    if time is not None and (isinstance(time, bool) or finite(time) is None):
        raise _invalid(number, f".{key}", "a number of seconds or null")
    return finite(time)


def _invalid(number: int, field: str, expected: str) -> InputError:
    return InputError("invalid_transcript", f"transcript[{number}]{field} must be {expected}.")
