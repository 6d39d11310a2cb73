"""The rarer ways to head a turn in plain text, rewritten as `Name: words` or `Name  0:04`."""

import re
from collections import Counter
from itertools import pairwise

from mctn.readers import names
from mctn.readers.annotations import is_sound
from mctn.readers.clock import CLOCK

_LINE_NUMBER = re.compile(r"(\d{1,5})[.)]?\s+(?=\S)")
_DATED = re.compile(
    rf"([\[(])?\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}(?:T|,? )({CLOCK})Z?(?(1)[\])]|(?!\S))"
)
_LONE_TIME = re.compile(rf"[\[(]?({CLOCK})[\])]?")
_TIME = rf"[\[(]?(?P<time>{CLOCK})[\])]?"
_LAYOUTS = [
    re.compile(rf"{_TIME}\s(?:[-–|] )?(?P<name>[^:]{{1,60}})$"),  # Word, Trint, Gong, Fathom
    re.compile(rf"(?P<name>[^:]{{1,60}}):\s+{_TIME}(?:$|\t)"),  # Fireflies, Rev
    re.compile(r"(?P<name>[QA])[.)]\s"),
    re.compile(r"\[(?P<name>[^\[\]:]{1,40})\] (?!\d+:\d)"),
    re.compile(r"(?P<name>[^:]{1,40}?) [-–—] "),
    re.compile(r"(?P<name>[^:]{1,40})$"),
]
_SAMPLE_LINES = 200
_LINES_PER_HEAD = 5


def with_usual_heads(lines: list[str]) -> list[str]:
    lines = _join_names_to_times(_without_dates(_without_numbers(lines)))
    sample = lines[:_SAMPLE_LINES]
    for layout in _LAYOUTS:
        if _is_used(layout, sample):
            return _rewrite(layout, lines)
    return lines


def _without_numbers(lines: list[str]) -> list[str]:
    """Researchers number their lines or turns, so as to cite them."""
    found = [_LINE_NUMBER.match(line) for line in lines]
    numbers = [int(number[1]) for number in found if number]
    in_step = sum(second == first + 1 for first, second in pairwise(numbers))
    if in_step < 2 or 2 * in_step < len(lines):
        return lines
    return [
        line[number.end() :] if number else line for line, number in zip(lines, found, strict=True)
    ]


def _without_dates(lines: list[str]) -> list[str]:
    """Chat logs open each line with a date and a time."""
    found = [_DATED.match(line) for line in lines]
    if 2 * sum(map(bool, found)) <= len(lines):
        return lines
    return [
        f"[{date[2]}]{line[date.end() :]}" if date else line
        for line, date in zip(lines, found, strict=True)
    ]


def _join_names_to_times(lines: list[str]) -> list[str]:
    """Text copied from a web page has the name on one line and the time on the next."""
    times = {at: time[1] for at, line in enumerate(lines) if (time := _LONE_TIME.fullmatch(line))}
    named = {at for at in times if at and names.is_bare_name(lines[at - 1])}
    if len(named) < max(2, 0.8 * len(times)):
        return lines
    return [
        f"{line}  {times[at + 1]}" if at + 1 in named else line
        for at, line in enumerate(lines)
        if at not in named
    ]


def _heads(layout: re.Pattern[str], lines: list[str]) -> dict[int, re.Match[str]]:
    heads = {
        at: head
        for at, line in enumerate(lines)
        if (head := layout.match(line))
        and names.is_bare_name(head["name"])
        and not is_sound(head["name"])
    }
    if "time" in layout.groupindex:
        return heads
    # With no time beside it, a name that comes only once may be a word that was said.
    sure = names.sure_among(Counter(head["name"] for head in heads.values()))
    return {at: head for at, head in heads.items() if head["name"] in sure}


def _is_used(layout: re.Pattern[str], lines: list[str]) -> bool:
    """Each of these could also be speech, so it must run through the text as heads do."""
    heads = _heads(layout, lines)
    counts = Counter(head["name"] for head in heads.values())
    if len(counts) < 2 or not names.sure_among(counts):
        return False
    unanswered = sum(head.end() == len(lines[at]) and at + 1 in heads for at, head in heads.items())
    usual = sum(bool(names.split_head(line)) for at, line in enumerate(lines) if at not in heads)
    return len(heads) >= max(len(lines) / _LINES_PER_HEAD, usual + 1, 10 * unanswered)


def _rewrite(layout: re.Pattern[str], lines: list[str]) -> list[str]:
    rewritten = lines.copy()
    for at, head in _heads(layout, lines).items():
        name, time = head["name"], head.groupdict().get("time")
        words = lines[at][head.end() :]
        rewritten[at] = (f"{name}  {time} {words}" if time else f"{name}: {words}").strip()
    return rewritten
