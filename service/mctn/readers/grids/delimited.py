"""CSV and TSV as people save them: any separator, a title above the header, stray quotes."""

import csv
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

from mctn.errors import InputError
from mctn.readers.call import broken
from mctn.readers.grids.grid import Grid, Row, fitted
from mctn.readers.grids.header import SAMPLE_ROWS, Header, find_header

SEPARATORS = ",;\t|"
MAX_CELL = 2**24

csv.field_size_limit(max(MAX_CELL, csv.field_size_limit()))


class DelimitedText:
    """A seekable text as a table. `known` has the keys of the names that its header may have."""

    def __init__(self, text: IO[str], known: Container[str]) -> None:
        self._text = text
        text.seek(0)
        sample = list(islice(iter(text.readline, ""), SAMPLE_ROWS))
        separators = SEPARATORS
        if sample and (hint := re.fullmatch(r"sep=(.)\s*", sample[0])):
            separators, sample[0] = hint[1], "\n"
        found = {mark: h for mark in separators if (h := find_header(_rows(sample, mark), known))}
        if not found:
            raise InputError("empty_input", "The table is empty.")
        self._separator = max(found, key=lambda mark: _merit(found[mark]))
        self.header = found[self._separator]
        self._names = names = self.header.names
        # People who type a table leave a space after each separator.
        self._spaced = len(names) > 1 and all(name[:1] == " " for name in names[1:])
        if self._spaced:
            self._names = [name.strip().strip('"') for name in names]

    def grid(self) -> Grid:
        """The table, whose rows are numbered by the line that they start on."""
        format = "tsv" if self._separator == "\t" else "csv"
        return Grid(format, self._names, self._rows, "Line", self.header.skipped)

    def _rows(self) -> Iterator[Row]:
        width = len(self._names)
        rows = (
            row if len(row.cells) == width else self._mended(row)
            for row in self._parse()
            # A wider table's empty rows have separators, so a blank line in it is no row.
            if len(row.cells) > 1 or width == 1 or not row.is_empty
        )
        return fitted(rows, width, "")

    def _mended(self, row: Row) -> Row:
        """The surplus cells of a row go into its last one. A single column needs no quotes."""
        last = len(self._names) - 1
        if not row.cells or (last and not any(map(str.strip, row.cells[last + 1 :]))):
            return row
        cells = [*row.cells[:last], self._separator.join(row.cells[last:])]
        cause = "has more cells than the header. Put quotes around text with a separator"
        return Row(row.number, cells, broken(row.number, cause) if last else None)

    def _parse(self) -> Iterator[Row]:
        self._text.seek(0)
        lines = _Lines(islice(self._text, self.header.last, None), self.header.last + 1)
        while True:
            with suppress(csv.Error):
                for cells in self._reader(lines.feed()):
                    if len(lines.taken) > 1 and self._are_whole_rows(lines.taken):
                        break
                    yield Row(lines.advance(), cells)
                else:
                    return
            yield from self._with_stray_quote(lines)

    def _with_stray_quote(self, lines: "_Lines") -> Iterator[Row]:
        """Many programs write with no quoting, above all TSV, so there a quote is only text.

        The quote swallowed some lines. All but the last are read alone, so none is read thrice.
        """
        first, *swallowed = lines.taken
        closed = len(self._names) == 1 or first.count('"') % 2 == 0
        if self._separator != "\t" and (swallowed or not closed or len(first) > MAX_CELL):
            raise broken(
                lines.number,
                "has a quote that is not closed or not doubled, "
                f"or a cell of over {MAX_CELL:,} characters",
            )
        if swallowed:
            lines.give_back()
        number = lines.advance()
        yield Row(number, self._split(first))
        for at, line in enumerate(swallowed[:-1], number + 1):
            try:
                yield Row(at, next(self._reader(iter([line]))))
            except csv.Error:
                yield Row(at, self._split(line))

    def _reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        mark = self._separator
        return csv.reader(lines, delimiter=mark, skipinitialspace=self._spaced, strict=True)

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._separator)

    def _are_whole_rows(self, lines: list[str]) -> bool:
        tabs = len(self._names) - 1
        return self._separator == "\t" and all(line.count("\t") == tabs > 0 for line in lines[:2])


class _Lines:
    """Feeds lines to a csv reader, and remembers those of the row that it is reading."""

    def __init__(self, lines: Iterator[str], number: int) -> None:
        self._lines = lines
        self._returned: list[str] = []
        self.taken: list[str] = []
        self.number = number

    def feed(self) -> Iterator[str]:
        while line := self._returned.pop() if self._returned else next(self._lines, ""):
            self.taken.append(line)
            yield line

    def advance(self) -> int:
        """Move past the lines that were taken, and give the number of the first."""
        first = self.number
        self.number += len(self.taken)
        self.taken.clear()
        return first

    def give_back(self) -> None:
        self._returned.append(self.taken.pop())


def _rows(sample: list[str], separator: str) -> list[Row]:
    """The sample's rows, each numbered by its last line."""
    reader = csv.reader(sample, delimiter=separator)
    rows = []
    with suppress(csv.Error):  # Reported with its line when the rows are read.
        for cells in reader:
            rows.append(Row(reader.line_num, cells))
    # A full sample may end inside a cell.
    return rows[:-1] if len(sample) == SAMPLE_ROWS and len(rows) > 1 else rows


def _merit(header: Header) -> tuple[bool, bool, float, int]:
    """Which separator's reading of the file to believe."""
    return header.has_known_name, len(header.names) > 1, header.evenness, len(header.names)
