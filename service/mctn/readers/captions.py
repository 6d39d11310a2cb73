"""WebVTT, SRT and YouTube's SBV, and the same cues in older Teams documents.

The parsers on PyPI drop a malformed cue without a word, so this one is our own.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from mctn.readers import names, titles
from mctn.readers.annotations import is_sound
from mctn.readers.clock import CLOCK, cue_seconds
from mctn.readers.turn import Reading, Turn, broken

# SBV has a comma in place of the arrow.
TIMING = re.compile(
    rf"^[ \t]*({CLOCK})(?:[ \t]*-->[ \t]*|(?<=\.\d{{3}}),)({CLOCK})(?!\S)", re.MULTILINE
)

_BROKEN_TIMING = re.compile(
    r"\s*(?:\d+:\d[\w:.,]*\s*(?:[-–—=]+\s?>|\W{1,5}\d+:\d+[:.,]\d)|\S*\s*-->\s*\d+:)"
)
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)|##")
_IDENTIFIER = re.compile(r"\d+|[\da-f-]{36}\S*")
_WEBEX_NAME = re.compile(r'\d+ "(.+)" \(\d+\)')
_MEET_NAME = re.compile(r"\(((?:[^()]|\([^()]*\)){0,80})\)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]([^<>]*)>")
_TAG = re.compile(r"</?(?:[cibuv]|ruby|rt|lang|font|span)(?:[.\s][^<>]*)?>|\{\\[^{}]*\}", re.I)
_LINE_BREAK = re.compile(r"<br ?/?>|\[br\]|\\N")
_WORD_TIME = re.compile(rf"<({CLOCK})>")
_NEW_VOICE = re.compile(r"(?:>>+|[-–](?![-\d]))\s*")
# Captions time the start of each word only. Anything past this is a pause.
_LONGEST_WORD = 0.7
_LONGEST_NOTE = 60


@dataclass(slots=True)
class _Cue:
    start: float
    end: float
    lines: list[str]
    speaker: str | None = None


def read_captions(text: str) -> Reading:
    lines = text.splitlines()
    timings = [(at, timing) for at, line in enumerate(lines) if (timing := _timing(line, at))]
    webvtt = text.lstrip().startswith("WEBVTT")
    srt = not webvtt and bool(timings) and "," in timings[0][1][1]
    sbv = not webvtt and bool(timings) and "-->" not in timings[0][1][0]
    reading = Reading("sbv" if sbv else "srt" if srt else "webvtt")
    cues = _read_cues(lines, timings, webvtt, reading)
    if not (webvtt or srt or sbv):
        _take_name_lines(cues)
    reading.skipped["empty"] = sum(not cue.lines for cue in cues)
    for drop_repeats in (_drop_highlighted_copies, _drop_rolled_lines):
        reading.skipped["repeats"] += drop_repeats([cue for cue in cues if cue.lines])
    _tag_meet_names([cue for cue in cues if cue.lines])
    reading.turns = _turns(cues)
    return reading


def _timing(line: str, at: int) -> re.Match[str] | None:
    timing = TIMING.match(line)
    if not timing and _BROKEN_TIMING.match(line[:100]):
        raise broken(at + 1, "has cue times that cannot be read. Expected 00:00:01.000 --> ...")
    return timing


def _read_cues(
    lines: list[str], timings: list[tuple[int, re.Match[str]]], webvtt: bool, reading: Reading
) -> list[_Cue]:
    cues = [_Cue(cue_seconds(timing[1]), cue_seconds(timing[2]), []) for _, timing in timings]
    bounds = [-1, *(at for at, _ in timings), len(lines)]
    # Older Teams documents number no cue, so there a number above the times was said.
    numbered = bool(timings) and _has_identifier(lines, -1, bounds[1], numbered=True)
    for index, (above, below) in enumerate(pairwise(bounds)):
        if index < len(cues) and _has_identifier(lines, above, below, numbered):
            below -= 1
            # By the standard this names the cue, but it may be speech that lost its times.
            reading.skipped["headers"] += lines[below].rstrip().endswith((".", "?", "!"))
            webex = _WEBEX_NAME.match(lines[below])
            cues[index].speaker = webex[1] if webex else None
        cue = cues[index - 1] if index else None
        blocks = _blocks(lines, above + 1, below)
        # In a double-spaced file, the next cue's number stands alone.
        if index < len(cues) and len(blocks) > bool(cue):
            blocks = blocks[:-1] if _IDENTIFIER.fullmatch("\n".join(blocks[-1][1])) else blocks
        for number, (at, block) in enumerate(blocks):
            is_text = not (_NOT_A_CUE.match(block[0]) and at > above + 1)
            if cue and number == 0 and is_text:
                cue.lines = block
            elif cue and _MEET_NAME.fullmatch(block[0]):
                cue.lines += block
            elif not is_text or titles.is_footer(block[0]):
                reading.skipped["headers"] += 1
            elif cue or block[0].isdigit() or (webvtt and number and not titles.is_field(block[0])):
                raise broken(at + 1, "starts a cue that has no times")
            elif not webvtt:
                speech = titles.speech_in_title_block(block)
                if speech:
                    raise broken(at + 1 + block.index(speech[0]), "has speech before any cue times")
                reading.skipped["headers"] += len(block)
            else:
                reading.skipped["headers"] += len(titles.speech_in_title_block(block[1:]))
    return cues


def _has_identifier(lines: list[str], above: int, timing: int, numbered: bool) -> bool:
    """Whether the line over a timing names that cue, and is not the last words of another."""
    name = lines[timing - 1].strip() if timing - 1 > above else ""
    if not name or name.startswith("WEBVTT"):
        return False
    if timing - 2 > max(above, -1) and not lines[timing - 2].strip():
        # YouTube opens a cue's text with a line of one space.
        return timing - 3 > above or not lines[timing - 2] or bool(_IDENTIFIER.fullmatch(name))
    return numbered and bool(_IDENTIFIER.fullmatch(name)) and (above < 0 or timing - 2 > above)


def _blocks(lines: list[str], start: int, end: int) -> list[tuple[int, list[str]]]:
    """Each run of lines that are not blank, with its position."""
    runs = groupby(range(start, end), key=lambda at: bool(lines[at].strip()))
    positions = [list(run) for filled, run in runs if filled]
    return [(run[0], [lines[at].strip() for at in run]) for run in positions]


def _take_name_lines(cues: list[_Cue]) -> None:
    """Older Teams documents give the speaker a line of their own under the times."""
    named = [cue for cue in cues if len(cue.lines) > 1]
    counts = Counter(cue.lines[0] for cue in named)
    likely = sum(
        count
        for line, count in counts.items()
        if names.is_bare_name(line) or (count > 1 and names.could_be_name(line))
    )
    if 2 * likely > len(cues):
        for cue in cues:
            line = cue.lines[0] if cue.lines else ""
            if counts[line] > 1 or (counts[line] and names.could_be_name(line)):
                cue.speaker = cue.lines.pop(0)


def _tag_meet_names(cues: list[_Cue]) -> None:
    """Google Meet puts a `(Name)` line over the words. Other captions put only a few notes so."""
    heads = [_MEET_NAME.fullmatch(cue.lines[0]) for cue in cues if len(cue.lines) > 1]
    if 2 * sum(not is_sound(head[1]) for head in heads if head) <= len(cues):
        return
    speaker = None
    for cue in cues:
        for at, line in enumerate(cue.lines):
            if (name := _MEET_NAME.fullmatch(line)) and not is_sound(name[1]):
                speaker = name[1] or None
                cue.lines[at] = f"<v {html.escape(name[1])}>"
            if at == 0:
                cue.speaker = speaker


def _drop_highlighted_copies(cues: list[_Cue]) -> int:
    """Whisper can write a cue once for each of its words, with that word underlined."""
    if not any("<u>" in line for cue in cues for line in cue.lines):
        return 0
    dropped = 0
    for _, same in groupby(cues, key=lambda cue: _bare(" ".join(cue.lines))):
        first, *copies = same
        if any(cue.lines != first.lines for cue in copies):
            first.end = copies[-1].end
            for cue in copies:
                dropped += len(cue.lines)
                cue.lines = []
    return dropped


def _drop_rolled_lines(cues: list[_Cue]) -> int:
    """Rolling captions show each line again above the next. Elsewhere, a repeat was said twice."""
    shown = [[_bare(line) for line in cue.lines] for cue in cues]
    overlaps = [
        next((size for size in (3, 2, 1) if size <= len(now) and now[:size] == before[-size:]), 0)
        for before, now in pairwise([[], *shown])
    ]
    scrolled = sum(0 < size < len(lines) for size, lines in zip(overlaps, shown, strict=True))
    word_timed = any("<c>" in line for cue in cues for line in cue.lines)
    if not word_timed and 4 * scrolled < len(cues):
        return 0
    dropped = 0
    for cue, size in zip(cues, overlaps, strict=True):
        # A line with word times is being said, and so is the lower line of a lasting cue.
        if size and size == len(cue.lines):
            size -= bool(_WORD_TIME.search(cue.lines[-1])) or (
                size > 1 and cue.end > cue.start + 0.1
            )
        del cue.lines[:size]
        dropped += size
    return dropped


def _bare(line: str) -> list[str]:
    return _WORD_TIME.sub("", _TAG.sub("", line)).split()


def _turns(cues: list[_Cue]) -> list[Turn]:
    voiced = [[part for line in cue.lines for part in _voices(line)] for cue in cues]
    openings = [parts[0][1] for parts in voiced if parts]
    # Zoom heads every cue, so there even a name that comes once is one.
    all_headed = sum(": " in words[:80] for words in openings) >= max(3, 0.9 * len(openings))
    known = names.odd_names(openings, least=1 if all_headed else 2)
    heads = [[names.split_head(words, known) for _, words, _ in parts] for parts in voiced]
    tagged = any(voice for parts in voiced for voice, _, _ in parts) or any(c.speaker for c in cues)
    candidates = [head for cue in heads for at, head in enumerate(cue) if head or at == 0]
    speakers = set() if tagged else names.speakers_among(candidates)
    turns: list[Turn] = []
    speaker = None
    for cue, parts, cue_heads in zip(cues, voiced, heads, strict=True):
        # "Name:" may be written only where the speaker changes, but a voice tag never is.
        speaker = cue.speaker if tagged else speaker
        said: list[Turn] = []
        for (voice, words, marked), head in zip(parts, cue_heads, strict=True):
            if head and head[0] in speakers:
                voice, words = head
            speaker = voice or (None if marked and not tagged else speaker)
            if said and not voice and not marked:
                said[-1].text += " " + words
            else:
                said.append(Turn(words, speaker, cue.start, cue.end, marked and not voice))
        turns += [word for turn in said for word in _split_at_word_times(turn)]
    return turns


def _voices(line: str) -> list[tuple[str | None, str, bool]]:
    """A line's parts, each as its tagged speaker, its words, and whether it marks a new voice."""
    pieces = _VOICE.split(_LINE_BREAK.sub(" ", line))
    parts = []
    for voice, words in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        words = html.unescape(_TAG.sub("", words)).strip()
        mark = _NEW_VOICE.match(words)
        if words or voice:
            name = voice and html.unescape(voice).strip()
            parts.append((name, words[mark.end() :] if mark else words, bool(mark)))
    return parts


def _split_at_word_times(turn: Turn) -> list[Turn]:
    first, *rest = _WORD_TIME.split(turn.text)
    if not rest or turn.start is None or turn.end is None:
        return [turn]
    texts, starts = [first], [turn.start]
    for time, text in zip(rest[::2], rest[1::2], strict=True):
        in_note = len(texts[-1]) < _LONGEST_NOTE and texts[-1].rfind("[") > texts[-1].rfind("]")
        if not in_note and (texts[-1][-1:].isspace() or text[:1].isspace()):
            texts.append(text)
            starts.append(cue_seconds(time))
        else:
            texts[-1] += text
    return [
        Turn(text, turn.speaker, start, min(end, start + _LONGEST_WORD * len(text.split())), new)
        for text, start, end, new in zip(
            texts,
            starts,
            [*starts[1:], turn.end],
            [turn.new_voice] + [False] * len(rest),
            strict=False,
        )
        if text.strip()
    ]
