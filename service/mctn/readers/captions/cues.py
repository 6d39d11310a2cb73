"""Split captions into cues. The parsers on PyPI drop a malformed cue without a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mctn.readers.call import Call, broken
from mctn.readers.clock import CLOCK, cue_seconds
from mctn.readers.plain.front_matter import is_footer, reads_as_speech

# SBV has a comma in place of the arrow.
TIMING = re.compile(
    rf"^[ \t]*({CLOCK})(?:[ \t]*-->[ \t]*|(?<=\.\d{{3}}),)({CLOCK})(?!\S)", re.MULTILINE
)
# Google Meet puts the speaker on a line of its own, in brackets.
MEET_NAME = re.compile(r"\(((?:[^()]|\([^()]*\)){0,80})\)")

_BROKEN_TIMING = re.compile(
    r"\s*(?:\d+:\d[\w:.,]*\s*(?:[-–—=]+\s?>|\W{1,5}\d+:\d+[:.,]\d)|\S*\s*-->\s*\d+:)"
)
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)|##|::cue|/\*|\}|(?:Kind|Language):")
_NUMBER = re.compile(r"\d+|[\da-f-]{36}\S*")

# The number of a block's first line, and its lines.
_Block = tuple[int, list[str]]


@dataclass(slots=True)
class Cue:
    start: float
    end: float
    identifier: str = ""
    lines: list[str] = field(default_factory=list)
    speaker: str | None = None


def read_cues(text: str) -> tuple[Call, list[Cue]]:
    """The cues, and a call with no turns yet that has the format and what was skipped."""
    lines = text.splitlines()
    timings = {at: timing for at, line in enumerate(lines) if (timing := _timing(line, at))}
    webvtt = text.lstrip().startswith("WEBVTT")
    call = Call("webvtt" if webvtt else _format(next(iter(timings.values()), None)))
    cues = [Cue(cue_seconds(timing[1]), cue_seconds(timing[2])) for timing in timings.values()]
    starts, ends = [0, *(at + 1 for at in timings)], [*timings, len(lines)]
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        between = lines[start:end]
        if index < len(cues):
            # Older Teams documents number no cue, so there a number above the times was said.
            numbered = index == 0 or bool(cues[0].identifier)
            cues[index].identifier = _take_identifier(between, numbered, follows_cue=index > 0)
        blocks = list(_blocks(between, start + 1))
        if index:
            _read_cue_text(cues[index - 1], blocks, start + 1, call)
        else:
            _read_header(blocks, webvtt, call)
    return call, cues


def _timing(line: str, at: int) -> re.Match[str] | None:
    timing = TIMING.match(line)
    if not timing and _BROKEN_TIMING.match(line[:100]):
        raise broken(at + 1, "has cue times that cannot be read. Expected 00:00:01.000 --> ...")
    return timing


def _format(first_timing: re.Match[str] | None) -> str:
    if first_timing and "-->" not in first_timing[0]:
        return "sbv"
    return "srt" if first_timing and "," in first_timing[1] else "webvtt"


def _take_identifier(lines: list[str], numbered: bool, follows_cue: bool) -> str:
    """Remove the line that names the next cue, unless it is the last words of the one above."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if not filled or lines[filled[-1]].lstrip().startswith("WEBVTT"):
        return ""
    at = filled[-1]
    below_text = len(filled) > 1 or not follows_cue
    if _NUMBER.fullmatch(lines[at].strip()):
        # A number may have lost the blank line above it, or gained one below.
        apart = at > 0 and not lines[at - 1].strip() and at == len(lines) - 1
        is_identifier = apart or (numbered and below_text)
    else:
        # YouTube opens a cue's text with a line of one space, which is not a blank line.
        apart = at > 0 and not lines[at - 1].strip() and (below_text or not lines[at - 1])
        is_identifier = apart and at == len(lines) - 1
    return lines.pop(at).strip() if is_identifier else ""


def _blocks(lines: list[str], first: int) -> Iterator[_Block]:
    """Each run of lines between empty ones. A line of spaces ends one only above a note."""
    block: _Block = (0, [])
    for number, (above, line) in enumerate(zip(["", *lines], lines, strict=False), first):
        if not line.strip():
            continue
        if not above or not block[1] or (above.isspace() and _NOT_A_CUE.match(line)):
            if block[1]:
                yield block
            block = (number, [])
        block[1].append(line.strip())
    if block[1]:
        yield block


def _read_cue_text(cue: Cue, blocks: list[_Block], first: int, call: Call) -> None:
    for number, block in blocks:
        is_note = number > first and bool(_NOT_A_CUE.match(block[0]))
        if not is_note and (not cue.lines or MEET_NAME.fullmatch(block[0])):
            cue.lines += block
        elif is_note or is_footer(block[0]):
            call.skipped["headers"] += 1
        else:
            raise broken(number, "starts a cue that has no times")


def _read_header(blocks: list[_Block], webvtt: bool, call: Call) -> None:
    """Count what stands above the first cue. Speech there has lost its times."""
    for number, block in blocks:
        speech = [at for at, line in enumerate(block) if reads_as_speech(line)]
        if block[0].startswith("WEBVTT"):
            call.skipped["headers"] += sum(block[at].endswith((".", "?", "!")) for at in speech)
        elif _NOT_A_CUE.match(block[0]) or is_footer(block[0]):
            call.skipped["headers"] += 1
        elif block[0].isdigit() or (speech and "{" not in block[0]):
            line = number if webvtt or block[0].isdigit() else number + speech[0]
            raise broken(line, "starts a cue that has no times")
        else:
            call.skipped["headers"] += len(block)
