"""Find a table's header, which may have a title above it and a survey's extra rows below."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from mctn.readers.grids.grid import Row

SAMPLE_ROWS = 200

_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_COMMON_WORD = re.compile(
    r"(?:\b|_)(?:id|no|name|date|time|timestamp|rating|score|stars|label|type|title|status|email|"
    r"customer|product|category|source|url|text|review|comments?|feedback|description)(?:\b|_)",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?:[^\W\d][\w.:/-]*|#)?")
_PRIVATE = re.compile(r"\d{5}|\d{3,4}[ -]\d{3,4}|@\w|\b(?:I|[Mm]y|me)\b|^(?:\S+\s+){7}[^?]*$")
_QUESTION_ID = re.compile(r"Q\d")
_LONGEST_NAME = 100
_LONGEST_KEY = 300


@dataclass(frozen=True)
class Header:
    names: list[str]
    # The number of the last row that is not data.
    last: int
    # How many rows down to there hold something other than the names.
    skipped: int
    has_known_name: bool
    # The share of the sampled rows that are as wide as the header.
    evenness: float


def column_key(name: str) -> str:
    """What is left of a name without letter case, spacing and units: "Start Time (s)"."""
    return _key(name[:_LONGEST_KEY])


@lru_cache(maxsize=1024)  # Every table is searched for the same usual names.
def _key(name: str) -> str:
    bare = _UNIT.sub("", unicodedata.normalize("NFKC", name)).casefold()
    return "".join(filter(str.isalnum, bare))


def looks_private(name: str) -> bool:
    """Whether a supposed name may be someone's words, card number, phone number or address."""
    return bool(_PRIVATE.search(name[:500]))


def placeholder(position: int) -> str:
    """What a column is called when it has no name that can be shown."""
    return f"column {position + 1}"


def find_header(sample: Sequence[Row], known: Container[str]) -> Header | None:
    """The header among a table's first rows, given the keys of the names that it may have.

    The cells must be text. A table with no header gets placeholders, and an empty one None.
    """
    filled = [row for row in sample if not row.is_empty]
    rows = [row for row in filled if _has_name(row, known) or not row.cells[0].startswith("# ")]
    if not rows:
        return None
    widths = Counter(len(row.cells) for row in reversed(rows))
    top = _likeliest(rows, widths.most_common(1)[0][0], known)
    evenness = widths[len(top.cells)] / len(rows)
    above = filled.index(top)
    named = _has_name(top, known)
    if not named and not _could_be_header(top.cells):
        names = [placeholder(at) for at in range(len(top.cells))]
        return Header(names, 0, 0, False, evenness)
    extra = _survey_rows(top.cells, filled[above + 1 : above + 3])
    # SurveyMonkey names only the first column of a question that has several.
    below = extra[0].cells[: len(top.cells)] if extra else ()
    names = [name or part for name, part in zip_longest(top.cells, below, fillvalue="")]
    return Header(names, [top, *extra][-1].number, above + len(extra), named, evenness)


def _likeliest(rows: list[Row], width: int, known: Container[str]) -> Row:
    if _survey_rows(rows[0].cells, rows[1:2]):
        return rows[0]
    # Nothing below the first full row can be the header.
    full = next((at for at, row in enumerate(rows) if _filled(row) >= width), len(rows))
    top = rows[: full + 1]
    if named := [row for row in top if _has_name(row, known)]:
        return max(named, key=_filled)
    return next((row for row in top if 2 * _filled(row) > width), top[0])


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _has_name(row: Row, known: Container[str]) -> bool:
    return any(len(cell) < _LONGEST_NAME and column_key(cell) in known for cell in row.cells)


def _could_be_header(cells: Sequence[str]) -> bool:
    names = [cell.strip() for cell in cells]
    if any(map(str.isdigit, names)):
        return False
    labels = [name for name in names if len(name.split()) <= 3 and not looks_private(name)]
    if any(map(_COMMON_WORD.search, labels)):
        return True
    if any(map(looks_private, names)):
        return False
    is_survey = len(names) > 1 and any(name.endswith("?") for name in names)
    return is_survey or all(map(_IDENTIFIER.fullmatch, names))


def _survey_rows(names: Sequence[str], below: Sequence[Row]) -> Sequence[Row]:
    """Qualtrics and SurveyMonkey put the questions' wording and their ids under the header."""
    for count, row in enumerate(below, 1):
        if any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in row.cells):
            return below[:count]
    if not below:
        return ()
    keys, cells = list(map(column_key, names)), list(map(column_key, below[0].cells))
    restated = sum(bool(key) and key == cell for key, cell in zip(keys, cells, strict=False))
    older_qualtrics = (keys[0], cells[0]) == ("v1", "responseid")
    surveymonkey = (keys[0], cells[0]) == ("respondentid", "") and "collectorid" in keys
    asked = sum(
        bool(_QUESTION_ID.match(name)) and cell.endswith("?")
        for name, cell in zip(names, below[0].cells, strict=False)
    )
    return below[:1] if max(restated, asked) > 1 or older_qualtrics or surveymonkey else ()
