"""CSV and TSV as people save them: any separator, a title above the header, empty rows."""

import csv
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from mctn.errors import InputError
from mctn.readers.decoding import open_text

TEXT_COLUMNS = (
    *("text", "utterance", "sentence", "transcript", "transcription", "review", "comment"),
    *("comments", "feedback", "message", "content", "body", "verbatim", "response", "answer"),
    *("tweet", "caption", "speech", "quote", "review_text", "review_body", "reviews", "texts"),
)
SEPARATORS = ",;\t|"
MAX_CELL = 2**24

_SAMPLE_LINES = 40
_UNIT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")

csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))


def column_key(name: str) -> str:
    """What is left of a name without letter case, spacing and units: "Start Time (s)"."""
    bare = _UNIT.sub("", unicodedata.normalize("NFKC", name)).casefold()
    return "".join(filter(str.isalnum, bare))


def find_column(columns: Sequence[str], names: Iterable[str]) -> int | None:
    """The position of the first of `names` that is a column, however it is spelled."""
    keys = [column_key(column) for column in columns]
    for name in names:
        if name in columns:
            return columns.index(name)
        if (key := column_key(name)) and key in keys:
            return keys.index(key)
    return None


@dataclass(frozen=True)
class _Header:
    separator: str
    cells: list[str]
    last_line: int
    has_known_name: bool
    # The part of the sampled rows that are as wide as it is.
    evenness: float

    def merit(self) -> tuple[bool, bool, float, int]:
        """Which separator's reading of the file to believe."""
        return self.has_known_name, len(self.cells) > 1, self.evenness, len(self.cells)


class Table:
    """Streams a seekable text, and can be read more than once. `names` help to find the header."""

    def __init__(self, text: IO[str], names: Iterable[str] = ()) -> None:
        self._text = text
        text.seek(0)
        sample = list(islice(iter(text.readline, ""), _SAMPLE_LINES))
        separators = SEPARATORS
        if sample and (hint := re.fullmatch(r"sep=(.)\s*", sample[0])):
            separators, sample[0] = hint[1], "\n"
        known = {column_key(name) for name in (*TEXT_COLUMNS, *names)} - {""}
        headers = [found for mark in separators if (found := _find_header(sample, mark, known))]
        if not headers:
            raise InputError("empty_input", "The table is empty.")
        header = max(headers, key=_Header.merit)
        self._header_line = header.last_line
        self._spaced = len(header.cells) > 1 and all(c[:1] == " " for c in header.cells[1:])
        self.separator = header.separator
        self.is_even = header.evenness > 0.5
        self.columns = header.cells
        if self._spaced:
            line = sample[header.last_line - 1]
            self.columns = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """The line number and cells of each row that is not empty, one cell for each column."""
        for line, cells, error in self.rows():
            if error:
                raise error
            if any(map(str.strip, cells)):
                yield line, cells

    def rows(self) -> Iterator[tuple[int, list[str], InputError | None]]:
        """Also the empty rows within the data, and, with an error, those with too many cells."""
        width = len(self.columns)
        # Held back, because spreadsheets leave empty rows below the data too.
        empty = 0
        for line, cells in self._parse():
            error = None
            if len(cells) != width:
                if width == 1:
                    # A single column needs no quotes, and its empty rows are blank lines.
                    cells = cells and [self.separator.join(cells)]
                elif len(cells) < 2 and not any(map(str.strip, cells)):
                    continue  # A wider table's empty rows have separators, so this is no row.
                elif any(map(str.strip, cells[width:])):
                    cells[width - 1 :] = [self.separator.join(cells[width - 1 :])]
                    error = _surplus_cells(line)
                else:
                    cells = (cells + [""] * width)[:width]
            if any(cells) or cells == [""]:
                if empty:
                    yield from ((at, [""] * width, None) for at in range(line - empty, line))
                    empty = 0
                yield line, cells, error
            else:
                empty += 1

    def _parse(self) -> Iterator[tuple[int, list[str]]]:
        self._text.seek(0)
        lines = islice(self._text, self._header_line, None)
        taken: list[str] = []
        returned: deque[str] = deque()

        def feed() -> Iterator[str]:
            while line := returned.popleft() if returned else next(lines, ""):
                taken.append(line)
                yield line

        number = self._header_line + 1
        while True:
            reader = csv.reader(
                feed(), delimiter=self.separator, skipinitialspace=self._spaced, strict=True
            )
            try:
                for cells in reader:
                    if len(taken) > 1 and self._are_whole_rows(taken):
                        break
                    yield number, cells
                    number += len(taken)
                    taken.clear()
                else:
                    return
            except csv.Error:
                closed = len(self.columns) == 1 or taken[0].count('"') % 2 == 0
                whole = len(taken) == 1 and closed and len(taken[0]) <= MAX_CELL
                if self.separator != "\t" and not whole:
                    raise InputError(
                        "broken_file",
                        f"Line {number} has a quote that is not closed or not doubled, "
                        f"or a cell of over {MAX_CELL:,} characters.",
                    ) from None
            # Many programs write with no quoting, above all TSV, so a stray quote is only text.
            yield number, taken[0].rstrip("\r\n").split(self.separator)
            number += 1
            returned.extendleft(reversed(taken[1:]))
            taken.clear()

    def _are_whole_rows(self, lines: list[str]) -> bool:
        tabs = len(self.columns) - 1
        return self.separator == "\t" and all(line.count("\t") == tabs > 0 for line in lines[:2])


@contextmanager
def open_table(path: Path, names: Iterable[str] = ()) -> Iterator[Table]:
    with path.open("rb") as file, open_text(file) as text:
        yield Table(text, names)


def _surplus_cells(line: int) -> InputError:
    return InputError(
        "broken_file",
        f"Line {line} has more cells than the header. Put quotes around text with a separator.",
    )


def _find_header(sample: list[str], separator: str, known: set[str]) -> _Header | None:
    """The header, if `separator` is the right one. Titles and notes may stand above it."""

    def names_one(cells: list[str]) -> bool:
        return any(len(cell) < 100 and column_key(cell) in known for cell in cells)

    reader = csv.reader(sample, delimiter=separator)
    rows = []
    with suppress(csv.Error):  # Reported with its line when the rows are read.
        for cells in reader:
            filled = sum(bool(cell.strip()) for cell in cells)
            if filled and (names_one(cells) or not cells[0].startswith("# ")):
                rows.append((cells, filled, reader.line_num))
    if len(sample) == _SAMPLE_LINES and len(rows) > 1:
        rows.pop()  # The sample may end inside a cell.
    if not rows:
        return None
    widths = Counter(len(cells) for cells, _, _ in reversed(rows))
    width = widths.most_common(1)[0][0]
    # Nothing below the first full row can be the header.
    full = next((at for at, (_, filled, _) in enumerate(rows) if filled >= width), len(rows))
    top = rows[: full + 1]
    named = [row for row in top if names_one(row[0])]
    if named:
        cells, _, line = max(named, key=lambda row: row[1])
    else:
        cells, _, line = next((row for row in top if 2 * row[1] > width), top[0])
    return _Header(separator, cells, line, bool(named), widths[len(cells)] / len(rows))
