"""A text's lines, without the markup and the numbering that programs and people add to them."""

import re
from dataclasses import dataclass
from itertools import pairwise

from mctn.readers import names
from mctn.readers.clock import CLOCK
from mctn.readers.names import ROLE

# Apart, because a pattern that opens with fixed characters is searched for ten times as fast.
_BULLET = re.compile(r"^(?:#{1,6}|>{1,2}|[-*•]) +|^\u200e")
_MARKDOWN = re.compile(r"!\[[^\[\]]{0,80}\]\([^()]*\)|\*\*|\{#[\d:]{1,12}\}|\\(?=[-_.!\[\]])")
_ITALIC = re.compile(r"^(\*|__?)([^*_]+)\1(?!\w)")
_LINK = re.compile(rf"\[(@?{CLOCK})\]\(https?://[^()]{{0,300}}\)")
_LINE_NUMBER = re.compile(r"(\d{1,5})[.)]?\s+(?=\S)")
_LONE_TIME = re.compile(rf"[\[(]?({CLOCK})[\])]?")
_INLINE_ROLE = re.compile(rf" (?:(?<=[.?!;|] )|(?<=[a-z] )(?=[A-Z]))(?=(?i:{ROLE}): )")
_INLINE_NAME = re.compile(r" (?<=[.?!|] )(?=[A-Z]\w{1,20}(?: [A-Z]\w{1,20})?: )")
_WRITTEN_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>")


@dataclass(slots=True)
class Line:
    """A line as it is written, and the parts of it."""

    text: str
    words: str
    name: str | None = None
    start: str | None = None
    end: str | None = None
    date: str | None = None
    # The layout alone shows that the name is one.
    sure: bool = False
    # A job title follows the name.
    titled: bool = False
    # A chat's own remark, such as that someone has joined.
    notice: bool = False

    @property
    def is_head(self) -> bool:
        """Whether a turn starts here."""
        return bool(self.name or self.start)


def split_lines(text: str) -> list[str]:
    """The lines that are not blank. A call that was flattened to one line is split in turns."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    return _inline_turns(lines[0]) if len(lines) == 1 else lines


def without_markup(lines: list[str]) -> list[str]:
    """The lines without Markdown and line numbers, and with each head on one line."""
    plain = (_ITALIC.sub(r"\2", _MARKDOWN.sub("", _BULLET.sub("", line))) for line in lines)
    plain = (_LINK.sub(r"\1", line).strip() for line in plain)
    return _join_names_to_times(_without_numbers(list(filter(None, plain))))


def _inline_turns(line: str) -> list[str]:
    first = names.split_head(line)
    if not (first and names.could_be_name(first.name)):
        return [line]
    by_name = f" {first.name}: " in line and not names.is_role(first.name)
    boundary = _INLINE_NAME if by_name else _INLINE_ROLE
    turns = (turn.strip() for part in _WRITTEN_BREAK.split(line) for turn in boundary.split(part))
    return list(filter(None, turns))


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
