"""The last step of reading any call: only speech is left, and each speaker has one spelling."""

import math
import re
import unicodedata
from itertools import pairwise
from typing import Any

from mctn.readers.annotations import QUOTED_MAIL, strip_annotations
from mctn.readers.call import Call

# The roles under which chats keep their prompts and notices, and the output of tools.
MACHINES = frozenset(["system", "developer", "tool", "function"])

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# In seconds.
_SLOWEST_CHARACTER, _LONGEST_WAIT = 0.2, 60
_PUNCTUATION = " \t\r\n.,;:!?-–—…"


def tidy(call: Call) -> Call:
    """Take out annotations and empty turns, unless the call is to be scored as it stands."""
    for turn in call.turns:
        turn.text = whole_characters(turn.text)
        turn.speaker = turn.speaker and whole_characters(turn.speaker)
        turn.role = turn.role and whole_characters(turn.role)
        turn.start, turn.end = finite(turn.start), finite(turn.end)
    if not call.verbatim:
        _drop_notices(call)
        _drop_annotations(call)
        _unify_spellings(call)
        _part_distant_turns(call)
    call.skipped = +call.skipped
    return call


def finite(time: Any) -> float | None:
    """A number of seconds that JSON can carry, or None."""
    try:
        return (
            float(time) if time is not None and math.isfinite(time) and abs(time) < 1e15 else None
        )
    except (TypeError, OverflowError):
        return None


def _drop_notices(call: Call) -> None:
    """Prompts and notices go. But a "System" that answers a lone user is the other party."""
    parties = [(turn.role or turn.speaker or "").lower() for turn in call.turns]
    # As a name, and not a role, "Developer" is a person.
    by_role = any(turn.role for turn in call.turns)
    machines = MACHINES if by_role else frozenset(["system"])
    people = set(parties) - machines
    if not (people or by_role) or machines.isdisjoint(parties):
        return
    if people and "assistant" not in people:
        first = next(at for at, party in enumerate(parties) if party in people)
        answering = set(parties[first:]) - ({"system"} if len(people) > 1 else set())
        machines = machines - answering
    spoken = [t for t, party in zip(call.turns, parties, strict=True) if party not in machines]
    call.skipped["notices"] += len(call.turns) - len(spoken)
    call.turns = spoken


def _drop_annotations(call: Call) -> None:
    spoken = []
    for turn in call.turns:
        if "wrote:" in turn.text:
            turn.text, quotes = QUOTED_MAIL.subn("", turn.text)
            call.skipped["quotes"] += quotes
        turn.text, annotations = strip_annotations(turn.text)
        call.skipped["annotations"] += annotations
        if turn.text.strip(_PUNCTUATION if annotations else None):
            spoken.append(turn)
        elif not annotations:
            call.skipped["empty"] += 1
    call.turns = spoken


def _part_distant_turns(call: Call) -> None:
    """Where only starts are given, a turn is a message if the next comes long after it was said."""
    spoken = 0.0
    for turn, following in pairwise(call.turns):
        # Meet gives one time for many turns.
        spoken += len(turn.text) * _SLOWEST_CHARACTER
        if turn.end is None and turn.start is not None and following.start is not None:
            turn.separate |= following.start - turn.start - spoken > _LONGEST_WAIT
        if following.start != turn.start:
            spoken = 0


def _unify_spellings(call: Call) -> None:
    spellings: dict[str, str] = {}
    speakers: dict[str | None, str | None] = {}
    for written in dict.fromkeys(turn.speaker for turn in call.turns):
        name = " ".join((written or "").split()).rstrip(":")
        key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        speakers[written] = spellings.setdefault(key, name) or None
    for turn in call.turns:
        turn.speaker = speakers[turn.speaker]


def whole_characters(text: str) -> str:
    """JSON can spell half an emoji, which no answer could be encoded with."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
