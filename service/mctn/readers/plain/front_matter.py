"""Lines that nobody said: titles, cover pages, rosters, headings and vendors' footers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mctn.readers import names
from mctn.readers.clock import MONTH
from mctn.readers.plain.layouts import TITLE_WORD
from mctn.readers.plain.lines import Line

_FOOTER = re.compile(
    r"""
      \(?(?:transcribed|transcription|transcript|subtitles|captions)\ (?:by|with)
        \ (?:\S+\.[a-z]{2,3}\b|turboscribe|the\ amara).{0,80}
    | (?:transcription|meeting)\ ended\ after\ [\d:]+\W*
    | this\ editable\ transcript\ was\ computer\ generated.{0,120}
    | ai-generated\ content\ may\ be\ incorrect\.?
    | view\ recording\ -\ \d+\ mins?\b.*
    | (?!(?:i|we|you|he|she|they)\ )(?:[^\s:]+\ ){1,6}(?:started|stopped)\ transcription
    | (?!(?:i|we|you|he|she|they)\ )(?-i:(?:[^\sa-z:][^\s:]*\ ){1,6})
        (?:has\ )?(?:joined|left)\ the\ (?:meeting|chat|conversation)
    | (?:\(?[\d:]{4,8}(?:\ [ap]m)?\)?\ )?
        \*?[^*:]{1,80}(?:joined|left|rated)\ the\ chat[\w ]{0,9}\ \*
    | \W{0,9}end\ of\ (?:the\ )?(?:transcript|recording|interview|audio|call)\W{0,9}
    | [\[(](?:whereupon,\ |the\ prepared\ statement\ ).{1,200}[\])]
    | (?-i:(?:(?:OPENING\ )?STATEMENT|(?:ORAL|REBUTTAL)\ ARGUMENT)\ OF\ [^a-z]+)
    | page\ \d+(?:\ of\ \d+)?
    | [-=_*~`]{2,} | \.{9,} | ```\w+
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What Meet and Teams make of a meeting's name, whatever is in it.
_TITLE_ENDINGS = (" - Transcript", "-Meeting Recording", "-Meeting Transcript")
_TRANSCRIPT_HEADING = re.compile(
    r"\W{0,4}(?:full (?:\w+ ){0,2})?transcript[^\w.?!]{0,4}", re.IGNORECASE
)
_NOTES_HEADING = re.compile(r"\W{0,4}(?:(?:\w+ )?(?:summary|notes)|takeaways):?", re.IGNORECASE)
# A list of people or keywords follows these.
_LIST_HEADING = re.compile(
    r"(?:(?:summary|company|corporate|other|(?:conference )?call) )?"
    r"(?:keywords|speakers|attendees|partici?pi?ants|representatives|executives|analysts|"
    r"appearances):?",
    re.IGNORECASE,
)
_SECTION_HEADING = re.compile(
    r"(?:presentation|presenter speech|prepared remarks|contents|q ?& ?a|"
    r"questions?[- ](?:and|&)[- ]answers?)"
    r"(?: se(?:ss|ct)ion)?:?",
    re.IGNORECASE,
)
# After an earnings call, the publisher's small print starts at one of these.
_ENDING = re.compile(
    r"Definitions|Disclaimer|Duration: \d+ minutes|Call [Pp]articipants:?|Read Next|END"
    r"|(?:Copyright (?:policy:|©|\d{4})|© ?\d{4}).*"
)
_JOB_TITLE = re.compile(
    r"(?=.*\b(?:C[EFOT]O|[ES]?VP|Chief|President|Director|Chair\w*|Analyst|Research|Relations)\b)"
    rf"{TITLE_WORD}(?: {TITLE_WORD}){{0,20}}(?<![?!])"
)
_FIELD = re.compile(r"((?:[^\s:]+ ){0,2}\w+)(?: #?\d+)? ?:(?:\s|$)")
_CREDIT = re.compile(r"(transcribed|recorded|conducted|interviewed|checked) by", re.IGNORECASE)
_CAST = re.compile("interviewe[re]|participant|respondent|researcher|narrator", re.IGNORECASE)
_DATED_TITLE = re.compile(
    rf"[\w, ]{{0,25}}\d{{4}},? (?:at )?\d\d?:\d\d ?(?i:[ap]\.m\.)"
    rf"|.{{1,100}} - {MONTH}[a-z]* \d\d?"
)
_SENTENCE_END = re.compile(
    r"(?<! Inc| Ltd| LLC)(?<! Co)(?<! Corp)(?<!\.[A-Z])(?<=[A-Za-z])[.?!][\"”]?$"
    r"|[a-z]{3}[.?!] [A-Z]"
)
_PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Mm]y|me|[Yy]our)\b")
_ABOUT_THE_DOCUMENT = re.compile(r"\b(?:interview|transcri\w+|rights|copyright)\b", re.IGNORECASE)
_LONGEST_TITLE = 15


def is_footer(line: str) -> bool:
    """Whether a program wrote this line, wherever it stands."""
    return len(line) < 300 and (line.endswith(_TITLE_ENDINGS) or bool(_FOOTER.fullmatch(line)))


def without_furniture(lines: list[str]) -> list[str]:
    """The lines but for Markdown's metadata, footers, and job titles that stand under names."""
    metadata = lines.index("---", 1) if lines[:1] == ["---"] and "---" in lines[1:] else 0
    if any(line.startswith("title:") for line in lines[:metadata]):
        lines = lines[metadata:]
    titles = {
        at
        for at, (above, line) in enumerate(pairwise(lines), 1)
        if len(line) < 150 and _JOB_TITLE.fullmatch(line) and _is_full_name(above)
    }
    # A single one may be someone's answer.
    titles = titles if len(titles) > 1 else set()
    return [line for at, line in enumerate(lines) if at not in titles and not is_footer(line)]


def is_heading(line: str) -> bool:
    """Whether a line only names what comes below it."""
    headings = (_TRANSCRIPT_HEADING, _LIST_HEADING, _SECTION_HEADING)
    return len(line) < 40 and any(heading.fullmatch(line) for heading in headings)


def is_field(line: str) -> bool:
    """Whether a line is such as "Date: 4 January" or "Call ID: 7"."""
    field = _FIELD.match(line) or _CREDIT.match(line)
    if not field or _is_personal(line[field.end() :]):
        return False
    words = field[1].lower().split()
    described = words[0] == "date" or (words[0] in names.FIELDS and words[1:2] == ["of"])
    return words[-1] in names.FIELDS or described or bool(_CREDIT.match(line))


def reads_as_speech(line: str) -> bool:
    """Whether a line above the first turn is more like a sentence than like a title."""
    if not line or _DATED_TITLE.fullmatch(line) or is_field(line):
        return False
    words = line.split()
    unpunctuated = (len(words) > 2 and line[0].islower()) or _is_opinion(line)
    prose = len(words) > _LONGEST_TITLE and 2 * sum(map(str.islower, words)) > len(words)
    return unpunctuated or prose or bool(_SENTENCE_END.search(line))


def spoken_lines(lines: list[Line], has_title: bool) -> list[Line]:
    """The lines that someone said. `has_title` is whether the markup made the first a title."""
    if not any(line.is_head for line in lines):
        return lines[_end_of_title(lines, has_title) :]
    lines = lines[_end_of_notes(lines) :]
    said = _what_each_says(lines)
    first = _first_sure_turn(lines, said)
    opening = _spoken_above(lines, said, first)
    body = lines[first : _end_of_speech(lines, said, first)]
    return opening + [line for line in body if line.is_head or not is_heading(line.text)]


def chat_lines(lines: list[Line]) -> list[Line]:
    """The lines that someone wrote in a chat, which has nothing but a title around them."""
    first = next((at for at, line in enumerate(lines) if line.is_head), 0)
    return [line for line in lines[:first] if reads_as_speech(line.text)] + lines[first:]


def _end_of_title(lines: list[Line], has_title: bool) -> int:
    """Where the title and the fields end, in a text with no turns."""
    last = len(lines) - 1
    if last < 1:
        return 0
    top = lines[0].text
    start = int(is_heading(top) or (has_title and not _is_opinion(top)))
    while start < last and is_field(lines[start].text) and lines[start].text[-1] not in ".?!":
        start += 1
    # On its own, "Title: Broke in a week" is the start of a review.
    return 0 if start == 1 and is_field(top) and not any(map(str.isdigit, top)) else start


def _end_of_notes(lines: list[Line]) -> int:
    """Where a summary of the meeting ends, if the document has one above its transcript."""
    heads = [at for at, line in enumerate(lines) if line.is_head]
    if not any(_NOTES_HEADING.fullmatch(line.text) for line in lines[: heads[0]]):
        return 0
    return next((at for at in range(heads[-1]) if _TRANSCRIPT_HEADING.fullmatch(lines[at].text)), 0)


def _what_each_says(lines: list[Line]) -> list[str]:
    """Each line's words. A head on a line of its own has those of the next line, if any."""
    below = ["" if line.name or is_heading(line.text) else line.words for line in lines[1:]]
    return [line.words or words for line, words in zip(lines, [*below, ""], strict=True)]


def _first_sure_turn(lines: list[Line], said: list[str]) -> int:
    """The first head that has a time or a role, or whose speaker speaks again."""
    turns = Counter(line.name for line, words in zip(lines, said, strict=True) if words)
    in_roster = False
    for at, (line, words) in enumerate(zip(lines, said, strict=True)):
        if not line.is_head:
            in_roster = in_roster or bool(_LIST_HEADING.fullmatch(line.text))
        elif line.start and (line.name or not any(turns) or reads_as_speech(words)):
            return at
        elif words and (turns[line.name] > 1 or names.is_role(line.name or "")):
            listed = in_roster and _could_be_in_roster(line, words)
            if line.name and not listed and not _names_the_cast(lines, at):
                return at
    return len(lines)


def _could_be_in_roster(line: Line, words: str) -> bool:
    """Whether a head is such as "Ann Lee - CFO", or is a name with the next entry below it."""
    return ":" not in line.text and not reads_as_speech(words)


def _names_the_cast(lines: list[Line], at: int) -> bool:
    """Whether a line is such as "Interviewer: Ann Lee" on a cover page."""
    line = lines[at]
    if not _pairs_role_with_name(line):
        return False
    nearby = lines[max(0, at - 3) : at + 4]
    among_fields = any(not other.is_head and is_field(other.text) for other in nearby)
    if _CAST.match(line.text):
        return among_fields or " " in line.words
    # "Customer: Total Shambles" looks the same, so here all the signs must agree.
    return among_fields and sum(_pairs_role_with_name(o) and " " in o.words for o in nearby) > 1


def _pairs_role_with_name(line: Line) -> bool:
    return names.is_role(line.name or "") and _is_a_name(line.words)


def _spoken_above(lines: list[Line], said: list[str], first: int) -> list[Line]:
    """What was said above the first sure turn: by people who speak once, or by no one named."""
    last_head = max(at for at, line in enumerate(lines) if line.is_head)
    above = range(min(first, last_head))
    top = 1 + max((at for at in above if _TRANSCRIPT_HEADING.fullmatch(lines[at].text)), default=-1)
    cover = _Cover(lines, range(top, min(first, last_head + 1)))
    spoken: list[Line] = []
    for at in range(top, first):
        line = lines[at]
        if line.name and said[at] and not cover.has_label(at, said[at]):
            return spoken + lines[at:first]
        if not line.name and cover.has_speech(at):
            if cover.lies_above(at) and _PERSONAL.search(line.words):
                return spoken + lines[at:first]
            spoken.append(line)
    return spoken


class _Cover:
    """What stands above the first turn. Two fields or lists make it a cover, as do many titles."""

    def __init__(self, lines: list[Line], places: range) -> None:
        self._lines = lines
        self._fields = [at for at in places if self._is_field(at)]
        titles = sum(not reads_as_speech(lines[at].text) for at in places)
        described = any(_ABOUT_THE_DOCUMENT.search(lines[at].text) for at in places[:1])
        self._is_cover = len(self._fields) + described > 1 or titles > max(9, len(places) / 2)

    def lies_above(self, at: int) -> bool:
        """Whether all its fields are above a line."""
        return not self._fields or self._fields[-1] < at

    def has_label(self, at: int, words: str) -> bool:
        """Whether what looks like a turn is an entry such as "Narrator: Idris Vane"."""
        if self._fields and _could_be_in_roster(self._lines[at], words):
            return True
        if self._fields and self._fields[0] < at < self._fields[-1]:
            return not _is_personal(words)
        is_value = (" " in words and _is_a_name(words)) or not any(map(str.isalpha, words))
        return at in self._fields or (bool(self._fields) and is_value)

    def has_speech(self, at: int) -> bool:
        """Whether a line with no speaker was said. A cover's own prose is about no "I" or "you"."""
        words = self._lines[at].words
        if at and _LIST_HEADING.fullmatch(self._lines[at - 1].text):
            return False
        is_cover = self._is_cover or _ABOUT_THE_DOCUMENT.search(words)
        return reads_as_speech(words) and (not is_cover or bool(_PERSONAL.search(words)))

    def _is_field(self, at: int) -> bool:
        line = self._lines[at]
        if line.name:
            return _names_the_cast(self._lines, at)
        return is_field(line.text) or bool(_LIST_HEADING.fullmatch(line.text))


def _end_of_speech(lines: Sequence[Line], said: Sequence[str], first: int) -> int:
    """Where the small print starts, below the last turn."""
    end = len(lines)
    for at in range(len(lines) - 1, first, -1):
        line = lines[at]
        if line.is_head and (line.words or line.start or reads_as_speech(said[at])):
            break
        if _ENDING.fullmatch(line.text):
            end = at
    return end


def _is_a_name(words: str) -> bool:
    everyday = _has_any(names.EVERYDAY_WORDS, words)
    return names.is_bare_name(words) and not words.isupper() and not everyday


def _is_full_name(line: str) -> bool:
    return " " in line and names.is_bare_name(line) and not _JOB_TITLE.fullmatch(line)


def _is_personal(words: str) -> bool:
    """Whether a field's value is a few words of speech. An abstract's are many."""
    return bool(_PERSONAL.search(words)) or (len(words.split()) < 6 and _is_opinion(words))


def _is_opinion(words: str) -> bool:
    """Whether words give a verdict, unlike a title such as "The Great Lakes"."""
    is_title = " " in words and names.is_written_as_name(words) and not words.isupper()
    return _has_any(names.OPINIONS, words) and not is_title


def _has_any(listed: frozenset[str], words: str) -> bool:
    return not listed.isdisjoint(re.findall("[a-z]+", words[:200].lower()))
