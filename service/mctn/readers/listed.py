"""A list of turns that a program hands over, each of which gives exactly one segment."""

from collections.abc import Iterable, Mapping
from typing import Any

from mctn.errors import InputError
from mctn.readers.call import Call, Turn
from mctn.readers.speech import MACHINES, finite, tidy

_NOT_IN_A_PART = frozenset(["role", "speaker", "from", "user", "author", "sender"])


def read_listed(records: Iterable[Any]) -> Call:
    """Read turns such as {"speaker", "text"}, or chat messages such as {"role", "content"}."""
    call = Call("turns", verbatim=True)
    for number, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise _invalid(number, "", "an object with a text")
        if "text" in record or not ("role" in record and record.keys() & {"content", "tool_calls"}):
            call.turns.append(_turn(record, record.get("text"), number))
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
