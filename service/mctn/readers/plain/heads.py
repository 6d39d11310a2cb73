"""Find the layout of a text, and with it the lines that head its turns."""

import re
from collections.abc import Iterable

from mctn.readers import names
from mctn.readers.names import Head
from mctn.readers.plain.front_matter import is_field, is_heading, reads_as_speech
from mctn.readers.plain.layouts import LAYOUTS, STAMP, Layout
from mctn.readers.plain.lines import Line

_STAMP = re.compile(STAMP)
_ANY_CLOCK = re.compile(r"\d(?::\d|\.\d\d(?:]| -))")
_SAMPLE_LINES = 1000
# WhatsApp puts marks of writing direction around phone numbers.
_INVISIBLE = "\u200e\u202a\u202c"

_Heads = dict[int, Line]


def best_layout(texts: list[str]) -> Layout:
    """The layout under which the most heads have words. A time or a sure mark adds weight."""
    texts = texts[:_SAMPLE_LINES]
    has_times = any(map(_ANY_CLOCK.search, texts))

    def merit(layout: Layout) -> float:
        heads = _heads(texts, layout) if has_times or not layout.needs_time else {}
        return sum(
            1 + bool(line.start) / 2 + line.sure
            for at, line in heads.items()
            if line.name and _has_words(texts, heads, at)
        )

    return max(LAYOUTS, key=merit)


def _has_words(texts: list[str], heads: _Heads, at: int) -> bool:
    """Whether words follow a head. If a time does, the layout has not understood the line."""
    if heads[at].words:
        return not _STAMP.match(heads[at].words)
    if at + 1 == len(texts) or at + 1 in heads:
        return False
    return not (heads[at].start and _STAMP.match(texts[at + 1]))


def _heads(texts: list[str], layout: Layout, known: set[str] | None = None) -> _Heads:
    """The lines that a speaker heads, by position. `known` settles who the speakers are."""
    matches = list(map(layout.pattern.match, texts))
    if not any(matches):
        return {}
    lines = {
        at: _headed_line(texts[at], match.end(), match.groupdict())
        for at, match in enumerate(matches)
        if match and not is_heading(texts[at])
    }
    heads = [_head(lines.get(at), texts[at - 1] if at else "") for at in range(len(texts))]
    if known is None:
        speakers = layout.speakers(heads)
    else:
        speakers = known | {name for name in names.sure_speakers(heads) if _is_distinct(name)}
    speakers |= {line.name for line in lines.values() if line.name and line.sure}
    if any(line.notice for line in lines.values()) and not any(map(names.could_be_name, speakers)):
        return {}  # These are dated notes, of which one happens to have a colon.
    return {at: line for at, line in lines.items() if line.notice or line.name in speakers}


def _head(line: Line | None, above: str) -> Head | None:
    if not (line and line.name):
        return None
    below_time = bool(line.words and _STAMP.fullmatch(above))
    return Head(line.name, line.words, bool(line.start) or line.titled or below_time)


def _is_distinct(name: str) -> bool:
    """Whether a name can be believed in a layout other than the text's usual one."""
    return " " in name or (len(name) > 1 and names.is_role(name))


def _headed_line(text: str, end: int, parts: dict[str, str | None]) -> Line:
    name = names.unbracketed(parts["name"] or "").strip(_INVISIBLE) or None
    line = Line(text, text[end:], name, parts.get("start"), parts.get("end"), parts.get("date"))
    line.notice, line.titled = parts.get("notice") is not None, bool(parts.get("title"))
    line.sure = parts.get("sure") is not None and not is_field(f"{name}:")
    # The time may also follow the name, as in "Ann: [0:04] words".
    if not line.start and (stamp := _STAMP.match(line.words)) and stamp["open"]:
        line.words, line.start, line.end = line.words[stamp.end() :], stamp["start"], stamp["end"]
    return line


def parse_lines(texts: list[str], layout: Layout) -> list[Line]:
    """Every line in its parts."""
    heads = _heads(texts, layout)
    if layout.typed:
        speakers = {line.name for line in heads.values() if line.name}
        first = min(heads, default=0)
        for other in LAYOUTS:
            if other.typed and other is not layout:
                # Above the first turn, "Ann Lee - Analyst" belongs to a roster.
                mixed = _heads(texts, other, speakers).items()
                heads = {at: h for at, h in mixed if at > first or reads_as_speech(h.words)} | heads
    stamps = [None if layout.chat else _STAMP.match(text) for text in texts]
    # "10:30 is too late" starts with a time, but then few of the other lines do.
    stamps_are_usual = sum(map(bool, stamps)) > max(1, len(texts) / 2)
    return _with_lone_times_moved_down(
        heads.get(at) or _unnamed_line(text, stamp, stamps_are_usual)
        for at, (text, stamp) in enumerate(zip(texts, stamps, strict=True))
    )


def _with_lone_times_moved_down(lines: Iterable[Line]) -> list[Line]:
    """A time on a line of its own is that of the next line, unless it is all that someone said."""
    moved: list[Line] = []
    time = None
    for line in lines:
        if line.name or line.words or line.notice:
            if time and not line.start:
                line.start, line.end, line.date = time.start, time.end, time.date
            moved.append(line)
            time = None
        elif moved and moved[-1].start and not moved[-1].words:
            moved.append(Line(line.text, line.text))
        else:
            time = line
    return moved


def _unnamed_line(text: str, stamp: re.Match[str] | None, stamps_are_usual: bool) -> Line:
    if not stamp:
        return Line(text, text)
    # A date and time that stand alone are a title.
    stands_out = not stamp["date"] and (stamp["open"] or stamp.end() == len(text))
    if not (stamps_are_usual or stands_out):
        return Line(text, text)
    return Line(text, text[stamp.end() :], None, stamp["start"], stamp["end"], stamp["date"])
