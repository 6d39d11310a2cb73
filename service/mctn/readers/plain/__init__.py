"""Plain text, with turns headed by names, times, both or neither.

Every layout in layouts.py is tried on the text, and the one that finds the most turns is used.
"""

import re
from collections.abc import Sequence

from mctn.readers import clock, names
from mctn.readers.annotations import QUOTED_MAIL
from mctn.readers.call import Call, Turn
from mctn.readers.plain.front_matter import chat_lines, spoken_lines, without_furniture
from mctn.readers.plain.heads import best_layout, parse_lines
from mctn.readers.plain.layouts import Layout
from mctn.readers.plain.lines import Line, split_lines, without_markup


def read_plain(text: str) -> Call:
    """The turns in a text, with everything else counted in `skipped`."""
    call = Call("text")
    text, call.skipped["quotes"] = QUOTED_MAIL.subn("", text)
    written = split_lines(text)
    texts = without_markup(written)
    kept = without_furniture(texts)
    layout = best_layout(kept)
    if layout.chat:
        # Whatever stands below a message's head was typed by its sender.
        kept = texts
    lines = parse_lines(kept, layout)
    has_title = bool(written) and written[0].startswith("# ")
    spoken = chat_lines(lines) if layout.chat else spoken_lines(lines, has_title)
    call.skipped["headers"] = len(texts) - len(kept) + len(lines) - len(spoken)
    _add_turns(call, spoken, layout)
    if not layout.chat:
        _expand_short_names(call.turns)
    return call


def _add_turns(call: Call, lines: Sequence[Line], layout: Layout) -> None:
    timed = [line for line in lines if line.start]
    first = (timed[0].start if timed else None) or "0:00"
    dates = dict.fromkeys(line.date or "" for line in timed)
    readings = clock.date_readings(list(dates)) if timed and "" not in dates else []
    days = readings[0] if readings else {}
    # Only a chat gives a date, or says AM or PM, beside what each person wrote.
    separate = layout.chat or bool(days) or clock.is_time_of_day(first, clock.DAY)
    last = Turn("")
    for head, words in _grouped(lines):
        if head.notice:
            call.skipped["notices"] += 1
            continue
        start = _time(head.start, head.date, days) if head.start else last.start
        end = _time(head.end, head.date, days) if head.end else None
        text = _without_unsaid("\n".join(words), layout, call)
        last = Turn(text, head.name or last.speaker, start, end, separate=separate)
        if text:
            call.turns.append(last)
    if days or clock.is_time_of_day(first, layout.earliest_time_of_day):
        clock.count_from_first(call)
    if len(readings) > 1:
        call.date = None


def _grouped(lines: Sequence[Line]) -> list[tuple[Line, list[str]]]:
    """Each head, with the words down to the next."""
    groups: list[tuple[Line, list[str]]] = [(Line("", ""), [])]
    for line in lines:
        if line.is_head:
            groups.append((line, []))
        if line.words:
            groups[-1][1].append(line.words)
    return groups


def _time(time: str, date: str | None, days: dict[str, float]) -> float:
    return days.get(date or "", 0) + clock.seconds(time, of_day=date is not None)


def _without_unsaid(text: str, layout: Layout, call: Call) -> str:
    for kind, pattern in layout.unsaid:
        text, count = re.subn(pattern, "", text)
        call.skipped[kind] += count
    return text.strip()


def _expand_short_names(turns: list[Turn]) -> None:
    """Interviews give a name in full at first, and from then on only its initials or surname."""
    last_turns = {turn.speaker: at for at, turn in enumerate(turns) if turn.speaker}
    first_turns = {turn.speaker: at for at, turn in reversed(list(enumerate(turns)))}
    owners: dict[str, list[str]] = {}
    for name in last_turns:
        for form in _short_forms(name):
            owners.setdefault(form, []).append(name)
    full_names: dict[str | None, str] = {}
    for name in last_turns:
        full = owners.get(name.replace(".", "").casefold(), [])
        if len(full) == 1 and last_turns[full[0]] < first_turns[name]:
            full_names[name] = full[0]
    for turn in turns:
        turn.speaker = full_names.get(turn.speaker, turn.speaker)


def _short_forms(name: str) -> set[str]:
    written, _, aside = name.casefold().partition(" (")
    words = written.partition(",")[0].split()
    given = {aside.rstrip(")")} if aside else set()
    if len(words) < 2 or names.is_role(name):
        return given
    initials = "".join(word[0] for word in words)
    forms = {*given, initials, initials[0] + initials[-1], initials[-2:]}
    # The "Agent" who takes over from a "Virtual Agent" is someone else.
    return forms if names.is_role(words[-1]) else {*forms, words[-1]}
