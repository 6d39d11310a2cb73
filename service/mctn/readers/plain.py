"""Plain text, with turns headed by names, times, both or neither."""

import re
from dataclasses import dataclass

from mctn.readers import names, titles
from mctn.readers.clock import CLOCK, HOUR, LATEST_OFFSET, count_from_first, seconds
from mctn.readers.layouts import with_usual_heads
from mctn.readers.turn import Reading, Turn

# Apart, because a pattern that opens with fixed characters is searched for ten times as fast.
_BULLET = re.compile(r"^(?:#{1,6}|>{1,2}|[-*•]) +")
_MARKDOWN = re.compile(r"!\[[^\[\]]{0,80}\]\([^()]*\)|\*\*|\{#[\d:]{1,12}\}|\\(?=[-_.!\[\]])")
_ITALIC = re.compile(r"^(\*|__?)([^*_]+)\1(?!\w)")
_TIMES = rf"(?P<start>{CLOCK})(?: ?(?:-->|[-–]) ?(?P<end>{CLOCK}))?"
_TIME_FIRST = re.compile(rf"(?:(?P<open>[\[(]) ?)?{_TIMES}(?(open) ?[\])]:?|(?!\S))\s*(?:[-–|] +)?")
_ZOOM_HEAD = re.compile(rf"\[(?P<name>.{{1,80}}?)\] +{_TIMES}(?:\s+|$)")
_BRACKETED_HEAD = re.compile(
    rf"(?P<name>[^:]{{1,80}}?)(?P<colon>:)? ?[\[(]{_TIMES}[\])](?(colon)\s*|(?::\s*|$))"
)
_SPACED_HEAD = re.compile(rf"(?P<name>[^:]{{1,80}}?)(?P<gap>:? |\t| [-–|•] |\s{{2,9}}){_TIMES}:?$")
_WIDE_HEAD = re.compile(rf"(?P<name>[^:]{{1,80}}?)(?:\t|\s{{2,9}}){_TIMES}\s+")
_TRANSCRIPT_HEADING = re.compile(r"\W{0,4}transcript\W{0,4}", re.IGNORECASE)
_ANY_CLOCK = re.compile(r"\d:\d")


@dataclass(slots=True)
class _Line:
    """`words` is what follows the head, and `whole` what is said if the name is no name."""

    whole: str
    words: str
    name: str | None = None
    start: str | None = None
    end: str | None = None
    # The layout alone shows that the name is one.
    certain: bool = False


def read_plain(text: str) -> Reading:
    reading = Reading("text")
    raw = [line for line in map(str.strip, text.splitlines()) if line]
    if len(raw) == 1:
        raw = names.split_inline_turns(raw[0])
    cleaned = map(_without_markdown, raw)
    kept = [line for line in cleaned if line and not titles.is_footer(line)]
    footers = len(raw) - len(kept)
    kept = with_usual_heads(kept)
    lines = _parse(kept)
    body = _first_turn(lines, kept)
    if body is None:
        body = _first_prose(raw, kept)
        opening = []
    else:
        heading = max((at for at in range(body) if _is_heading(kept[at])), default=-1)
        opening = titles.speech_in_title_block(kept[heading + 1 : body])
    reading.skipped["headers"] = footers + body - len(opening)
    reading.turns = _turns([*(_Line(line, line) for line in opening), *lines[body:]])
    if _has_times_of_day(lines[body:], kept[body:]):
        count_from_first(reading.turns)
    return reading


def _without_markdown(line: str) -> str:
    return _ITALIC.sub(r"\2", _MARKDOWN.sub("", _BULLET.sub("", line))).strip()


def _parse(texts: list[str]) -> list[_Line]:
    # "10:30 is too late" starts with a time, but then few of the other lines do.
    stamps = [_TIME_FIRST.match(text) for text in texts]
    stamped = sum(map(bool, stamps))
    stamps_are_usual = stamped > 1 and 2 * stamped > len(texts)
    known = names.odd_names(
        text[stamp.end() :] if stamp else text for text, stamp in zip(texts, stamps, strict=True)
    )
    lines = [_parse_line(text, stamps_are_usual, known) for text in texts]
    certain = sum(line.certain for line in lines)
    doubtful = [line for line in lines if not line.certain and (line.words or line.name)]
    speakers = names.speakers_among(
        [(line.name, line.words) if line.name else None for line in doubtful]
    )
    if 2 * certain > sum(line.name in speakers for line in doubtful):
        speakers = {line.name for line in lines if line.certain and line.name}
    # One line such as "Big Meeting 10:30" among "Name:" lines was said.
    spaced = [line for line in doubtful if line.name and line.start and not line.words]
    if not certain and 2 * len(spaced) < sum(line.name in speakers for line in doubtful):
        speakers &= {line.name for line in doubtful if line.words or not line.start}
    for at, line in enumerate(lines):
        if line.name and not line.certain and line.name not in speakers:
            timed = line.start if line.whole != texts[at] else None
            lines[at] = _Line(line.whole, line.whole, None, timed, timed and line.end)
    return lines


def _parse_line(text: str, stamps_are_usual: bool, known: set[str]) -> _Line:
    if _ANY_CLOCK.search(text, 0, 100) and (line := _parse_timed(text, stamps_are_usual, known)):
        return line
    name, words = names.split_head(text, known) or (None, text)
    return _Line(text, words, name)


def _parse_timed(text: str, stamps_are_usual: bool, known: set[str]) -> _Line | None:
    if head := _TIME_FIRST.match(text):
        rest = text[head.end() :]
        name, words = names.split_head(rest, known) or (None, rest)
        if head["open"] or name or not rest or stamps_are_usual:
            return _Line(rest, words, name, head["start"], head["end"])
    if head := _ZOOM_HEAD.match(text):
        return _Line(text, text[head.end() :], head["name"], head["start"], head["end"], True)
    if head := _BRACKETED_HEAD.match(text) or _SPACED_HEAD.match(text) or _WIDE_HEAD.match(text):
        name, gap = head["name"].strip(), head.groupdict().get("gap")
        # Otter and Teams leave a wide gap, and their users call themselves anything.
        wide = gap is not None and gap.isspace() and gap != " "
        line = _Line(text, text[head.end() :], name, head["start"], head["end"], wide)
        if wide and len(name.split()) <= 8 and not titles.is_field(text):
            return line
        # A date above the call, "4 January, 10:30", is not a head, and nor is "Agent: 10:30".
        dated = gap is not None and (gap == ": " or re.search(r"\d{4}|,$", name))
        if not dated and names.could_be_name(name) and names.is_written_as_name(name):
            return line
    return None


def _first_turn(lines: list[_Line], texts: list[str]) -> int | None:
    """Where the title block ends, in a text that has heads."""
    heads = [at for at, line in enumerate(lines) if line.name or line.start]
    if not heads:
        return None
    fields = titles.last_field(texts[: next((at for at in heads if lines[at].start), heads[-1])])
    heads = [at for at in heads if at > fields] or heads
    # Notes above a "Transcript" heading may have heads of their own, which never come again.
    heading = next((at for at in range(heads[-1]) if _is_heading(texts[at])), -1)
    below = {line.name for line in lines[heading + 1 :]}
    if any(lines[at].name in below for at in heads if at < heading):
        return heads[0]
    return next(at for at in heads if at > heading)


def _first_prose(raw: list[str], texts: list[str]) -> int:
    """Where the title block ends, in a text with no heads."""
    start = int(len(texts) > 1 and (raw[0].startswith("# ") or _is_heading(texts[0])))
    while (
        start < len(texts) - 1 and titles.is_field(texts[start]) and texts[start][-1] not in ".?!"
    ):
        start += 1
    return start


def _is_heading(text: str) -> bool:
    return bool(_TRANSCRIPT_HEADING.fullmatch(text))


def _turns(lines: list[_Line]) -> list[Turn]:
    heads: list[tuple[Turn, list[str]]] = [(Turn(""), [])]
    for line in lines:
        if line.name or line.start:
            last = heads[-1][0]
            start = seconds(line.start) if line.start else last.start
            end = seconds(line.end) if line.end else None
            heads.append((Turn("", line.name or last.speaker, start, end), []))
        if line.words:
            heads[-1][1].append(line.words)
    for turn, words in heads:
        turn.text = "\n".join(words)
    return [turn for turn, words in heads if words]


def _has_times_of_day(lines: list[_Line], texts: list[str]) -> bool:
    """Zoom's saved captions give the time on the wall, as do clocks that start late or say PM."""
    for line, text in zip(lines, texts, strict=True):
        if line.start:
            earliest = HOUR if _ZOOM_HEAD.match(text) else LATEST_OFFSET
            return seconds(line.start) >= earliest or line.start[-1] in "Mm"
    return False
