"""Lines that nobody said: title blocks and vendors' footers."""

import re
from collections.abc import Sequence
from itertools import takewhile

from mctn.readers.names import FIELDS, is_bare_name, split_head

_FOOTER = re.compile(
    r"""
      \(?(?:transcribed|transcription|transcript|subtitles|captions)\ (?:by|with)
        \ (?:\S+\.[a-z]{2,3}\b|turboscribe|the\ amara).{0,80}
    | (?:transcription|meeting)\ ended\ after\ [\d:]+\W*
    | this\ editable\ transcript\ was\ computer\ generated.{0,120}
    | ai-generated\ content\ may\ be\ incorrect\.?
    | (?!(?:i|we|you|he|she|they)\ )(?:[^\s:]+\ ){1,6}(?:started|stopped)\ transcription
    | (?!(?:i|we|you|he|she|they)\ )(?-i:(?:[^\sa-z:][^\s:]*\ ){1,6})
        (?:joined|left)\ the\ (?:meeting|chat)
    | \*[^*]{1,80}(?:joined|left)\ the\ chat\ \*
    | \W{0,9}end\ of\ (?:the\ )?(?:transcript|recording|interview|audio|call)\W{0,9}
    | page\ \d+(?:\ of\ \d+)?
    | [-=_*~`]{2,} | ```\w+
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What Meet and Teams make of a meeting's name, whatever is in it.
_TITLE_ENDINGS = (" - Transcript", "-Meeting Recording", "-Meeting Transcript")
_CREDIT = re.compile(r"(?:transcribed|recorded|conducted|interviewed|checked) by ?:", re.I)
_CAST = frozenset(["interviewer", "interviewee", "participant", "respondent", "researcher"])
_DATE_AND_TIME = re.compile(r"[\w, ]{0,25}\d{4},? (?:at )?\d\d?:\d\d ?[ap]\.m\.", re.I)
_FIELD = re.compile(r"(?:[^\s:]+ ){0,2}(\w+)(?: #?\d+)? ?:(?:\s|$)")
_LIST_LABEL = re.compile(r"(?:summary )?(?:keywords|speakers|attendees|participants):?", re.I)
_SENTENCE_END = re.compile(r"[A-Za-z][.?!][\"”]?$|[a-z]{2}[.?!] [A-Z]")
_LONGEST_TITLE = 15


def is_footer(line: str) -> bool:
    return len(line) < 300 and (line.endswith(_TITLE_ENDINGS) or bool(_FOOTER.fullmatch(line)))


def is_field(line: str) -> bool:
    """A line such as "Date: 4 January" or "Call ID: 7"."""
    field = _FIELD.match(line)
    return bool(
        _CREDIT.match(line) or (field and field[1].lower() in FIELDS and not split_head(line))
    )


def last_field(lines: Sequence[str]) -> int:
    """Where the fields at the top end. They may have "Interviewer: Ann" among them."""

    def is_title(line: str) -> bool:
        if head := split_head(line):
            return bool(head[1]) and is_bare_name(head[1])
        return is_field(line) or not _reads_as_speech(line)

    def names_the_cast(line: str) -> bool:
        role, name = split_head(line) or ("", "")
        return role.lower() in _CAST and " " in name

    top = enumerate(takewhile(is_title, lines[:_LONGEST_TITLE]))
    return max((at for at, line in top if is_field(line) or names_the_cast(line)), default=-1)


def speech_in_title_block(lines: Sequence[str]) -> list[str]:
    """Of the lines above the first turn, those that read as speech."""
    return [
        line
        for above, line in zip(["", *lines], lines, strict=False)
        if not (_LIST_LABEL.fullmatch(above) or is_field(line)) and _reads_as_speech(line)
    ]


def _reads_as_speech(line: str) -> bool:
    if _DATE_AND_TIME.fullmatch(line):
        return False
    words = line.split()
    unpunctuated = len(words) > 2 and line[0].islower()
    return unpunctuated or len(words) > _LONGEST_TITLE or bool(_SENTENCE_END.search(line))
