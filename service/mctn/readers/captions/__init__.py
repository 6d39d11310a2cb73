"""WebVTT, SRT and YouTube's SBV, and the same cues in older Teams documents."""

import html
import re
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from mctn.readers import names
from mctn.readers.annotations import is_sound, strip_annotations
from mctn.readers.call import Call, Turn
from mctn.readers.captions.cues import MEET_NAME, TIMING, Cue, read_cues
from mctn.readers.clock import CLOCK, cue_seconds

__all__ = ["TIMING", "read_captions"]

_WEBEX_NAME = re.compile(r'\d+ "(.+)" \(\d+\)')
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|font|span)(?:[.\s][^<>]*)?>|\{\\[^{}]*\}", re.I)
_LINE_BREAK = re.compile(r"<br ?/?>|\[br\]|\\N")
_WORD_TIME = re.compile(rf"<({CLOCK})>")
_LABEL = re.compile(r"[\[(]([^\[\]()]{2,40})[\])] +(?=\w)")
_NEW_VOICE = re.compile(r"(?:>>+|[-–](?![-\d]))\s*")
# Captions time the start of each word only. Anything past this is a pause.
_LONGEST_WORD = 0.7
_LONGEST_NOTE = 60


class _Part(NamedTuple):
    """A line of a cue, or the part of it from one voice tag to the next."""

    voice: str | None
    words: str
    # It opens with a mark that the speaker has changed.
    marked: bool


def read_captions(text: str) -> Call:
    """The turns in captions. A cue that is broken is an error, with its line."""
    call, cues = read_cues(text)
    _name_by_identifiers(cues, call)
    if call.format == "webvtt" and not text.lstrip().startswith("WEBVTT"):
        _take_name_lines(cues)
    for cue in cues:
        # Older YouTube captions leave a closing tag on a line of its own.
        cue.lines = [line for line in cue.lines if _bare(line) or _VOICE.search(line)]
    call.skipped["empty"] = sum(not cue.lines for cue in cues)
    for drop_repeats in (_drop_copies, _drop_rolled_lines):
        call.skipped["repeats"] += drop_repeats([cue for cue in cues if cue.lines])
    _tag_meet_names([cue for cue in cues if cue.lines])
    call.turns = [word for turn in _turns(cues) for word in _split_at_word_times(turn)]
    return call


def _name_by_identifiers(cues: list[Cue], call: Call) -> None:
    """An identifier should be unique to its cue, so one that comes again is the speaker."""
    identifiers = Counter(cue.identifier for cue in cues if names.could_be_name(cue.identifier))
    recur = any(n > 1 or re.fullmatch(names.ROLE, name, re.I) for name, n in identifiers.items())
    are_speakers = recur and 2 * identifiers.total() > len(cues)
    for cue in cues:
        if webex := _WEBEX_NAME.match(cue.identifier):
            cue.speaker = webex[1]
        elif are_speakers and not cue.identifier.isdigit():
            cue.speaker = cue.identifier or None
        else:
            # By the standard this names the cue, but it may be speech that lost its times.
            call.skipped["headers"] += cue.identifier.endswith((".", "?", "!"))


def _take_name_lines(cues: list[Cue]) -> None:
    """Older Teams documents give the speaker a line of their own under the times."""
    counts = Counter(cue.lines[0] for cue in cues if len(cue.lines) > 1)
    found = {line for line, count in counts.items() if count > 1 or names.could_be_name(line)}
    likely = [line for line in found if names.could_be_name(line)]
    likely = [line for line in likely if counts[line] > 1 or names.is_bare_name(line)]
    if 2 * sum(counts[line] for line in likely) > len(cues):
        for cue in cues:
            if cue.lines and cue.lines[0] in found:
                cue.speaker = cue.lines.pop(0)


def _tag_meet_names(cues: list[Cue]) -> None:
    """Google Meet puts a `(Name)` line over the words. Other captions put only a few notes so."""
    heads = [MEET_NAME.fullmatch(cue.lines[0]) for cue in cues if len(cue.lines) > 1]
    if 2 * sum(not is_sound(head[1]) for head in heads if head) <= len(cues):
        return
    speaker = None
    for cue in cues:
        for at, line in enumerate(cue.lines):
            if (name := MEET_NAME.fullmatch(line)) and not is_sound(name[1]):
                speaker = name[1] or None
                cue.lines[at] = f"<v {html.escape(name[1])}>"
            if at == 0:
                cue.speaker = speaker


def _drop_copies(cues: list[Cue]) -> int:
    """Whisper can write a cue once for each word, underlined. YouTube writes a styled one twice."""
    dropped = 0
    for _, same in groupby(cues, key=lambda cue: _bare(" ".join(cue.lines))):
        first, *copies = same
        if copies and (_is_highlighted([first, *copies]) or all(cue == first for cue in copies)):
            first.end = copies[-1].end
            for cue in copies:
                dropped += len(cue.lines)
                cue.lines = []
    return dropped


def _is_highlighted(same: list[Cue]) -> bool:
    forms = {" ".join(cue.lines) for cue in same}
    return len(forms) > 1 and any("<u>" in form for form in forms)


def _drop_rolled_lines(cues: list[Cue]) -> int:
    """Rolling captions show each line again above the next. Elsewhere, a repeat was said twice."""
    shown = [list(map(_bare, cue.lines)) for cue in cues]
    overlaps = [_overlap(before, now) for before, now in pairwise([[], *shown])]
    scrolled = sum(0 < size < len(lines) for size, lines in zip(overlaps, shown, strict=True))
    word_timed = any("<c>" in line for cue in cues for line in cue.lines)
    if not word_timed and 4 * scrolled < len(cues):
        return 0
    dropped = 0
    for cue, size in zip(cues, overlaps, strict=True):
        if size == len(cue.lines) and _ends_in_new_line(cue):
            size -= 1
        del cue.lines[:size]
        dropped += size
    return dropped


def _overlap(before: list[list[str]], now: list[list[str]]) -> int:
    return next(
        (size for size in (3, 2, 1) if size <= len(now) and now[:size] == before[-size:]), 0
    )


def _ends_in_new_line(cue: Cue) -> bool:
    """A line with word times is being said, and so is the lower line of a lasting cue."""
    lasting = len(cue.lines) > 1 and cue.end > cue.start + 0.1
    return lasting or bool(_WORD_TIME.search(cue.lines[-1]))


def _bare(line: str) -> list[str]:
    return (_WORD_TIME.sub("", _TAG.sub("", line)) if "<" in line or "{" in line else line).split()


def _turns(cues: list[Cue]) -> list[Turn]:
    parted = [[part for line in cue.lines for part in _parts(line)] for cue in cues]
    tagged = any(cue.speaker for cue in cues) or any(p.voice for parts in parted for p in parts)
    if not tagged:
        parted = _with_written_names(parted)
    turns: list[Turn] = []
    speaker = None
    for cue, parts in zip(cues, parted, strict=True):
        # "Name:" may be written only where the speaker changes, but a voice tag never is.
        speaker = cue.speaker if tagged else speaker
        for at, (voice, words, marked) in enumerate(parts):
            speaker = voice or (None if marked and not tagged else speaker)
            if at and not voice and not marked:
                turns[-1].text += " " + words
            else:
                turns.append(Turn(words, speaker, cue.start, cue.end, marked and not voice))
    return turns


def _parts(line: str) -> list[_Part]:
    pieces = _VOICE.split(_LINE_BREAK.sub(" ", line))
    parts = []
    for voice, words in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        name, words = html.unescape(voice).strip(), html.unescape(_TAG.sub("", words)).strip()
        mark = _NEW_VOICE.match(words)
        # Rev writes <v -> for a new speaker whose name it does not know.
        unnamed = bool(name) and not name.strip("-–>")
        if words or name:
            said = words[mark.end() :] if mark else words
            parts.append(_Part(None if unnamed else name or None, said, unnamed or bool(mark)))
    return parts


def _with_written_names(parted: list[list[_Part]]) -> list[list[_Part]]:
    """Take the speakers from `Name: words`, as Zoom writes them, or `[Name] words`."""
    heads = [[_written_head(part.words) for part in parts] for parts in parted]
    speakers = names.speakers_among([h for cue in heads for at, h in enumerate(cue) if h or not at])
    openings = [cue[0] for cue in heads if cue]
    # Zoom heads every cue, so there even an odd name that comes once is one.
    if sum(map(bool, openings)) >= max(3, 0.9 * len(openings)):
        speakers |= names.sure_speakers(openings * 2)
    return [
        [
            _Part(head.name, head.words, part.marked) if head and head.name in speakers else part
            for part, head in zip(parts, cue_heads, strict=True)
        ]
        for parts, cue_heads in zip(parted, heads, strict=True)
    ]


def _written_head(words: str) -> names.Head | None:
    label = _LABEL.match(words)
    if label and (names.is_role(label[1]) or _is_bracketed_name(label[0], label[1])):
        return names.Head(label[1], words[label.end() :])
    return names.split_head(words)


def _is_bracketed_name(label: str, name: str) -> bool:
    return label[0] == "[" and names.is_bare_name(name) and not strip_annotations(label)[1]


def _split_at_word_times(turn: Turn) -> list[Turn]:
    first, *rest = _WORD_TIME.split(turn.text)
    if not rest or turn.start is None or turn.end is None:
        return [turn]
    pieces, starts = [[first]], [turn.start]
    for time, text in zip(rest[::2], rest[1::2], strict=True):
        if _starts_a_word(pieces[-1], text):
            pieces.append([text])
            starts.append(cue_seconds(time))
        else:
            pieces[-1].append(text)
    words = [
        Turn(text, turn.speaker, start, min(end, start + _LONGEST_WORD * len(text.split())))
        for text, start, end in zip(
            map("".join, pieces), starts, [*starts[1:], turn.end], strict=True
        )
        if text.strip()
    ]
    if words:
        words[0].new_voice = turn.new_voice
    return words


def _starts_a_word(before: list[str], text: str) -> bool:
    """A time may also stand inside a word, or inside a note such as "[clears throat]"."""
    written = "".join(before[-_LONGEST_NOTE:])[-_LONGEST_NOTE:]
    in_note = written.rfind("[") > written.rfind("]")
    return not in_note and (written[-1:].isspace() or text[:1].isspace())
