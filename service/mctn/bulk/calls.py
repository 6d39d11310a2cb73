"""Calls, each written as soon as it is scored: whole, or as a row for each segment or speaker."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, Protocol

from mctn.bulk import terminal
from mctn.bulk.cells import (
    SEPARATORS,
    VERDICT_COLUMNS,
    csv_cells,
    csv_text,
    detail_columns,
    flat_cells,
)
from mctn.bulk.sheets import Sheet, write_sheet
from mctn.bulk.terminal import clock, printable, signed
from mctn.errors import InputError
from mctn.report.entries import Result
from mctn.report.items import Item
from mctn.schema import LABELS, Prediction, Speaker, TranscriptResult

_SHARES = tuple(f"share_{label}" for label in LABELS)
_COLUMNS = {
    "segment": ("speaker", "start", "end", "text", *VERDICT_COLUMNS),
    "speaker": (
        *("speaker", *VERDICT_COLUMNS, "words", *_SHARES),
        *("opening", "closing", "change", "most_negative", "most_positive"),
    ),
}
NUMBER_COLUMNS = (
    *("score", *VERDICT_COLUMNS[2:], "start", "end", *_SHARES, "opening", "closing", "change"),
    *("coverage", "lowest_score", "customer_score"),
)
_SPEAKER_HEADER = (
    f"{'speaker':20}{'role':9}{'score':>6}  {'label':8}  negative  neutral  positive  change"
)
_MOST_TOPICS = 10


class CallLayout(Protocol):
    """The output is the `head`, and then a `part` for each item that is not skipped."""

    head: str

    def part(self, item: Item, result: Result) -> str:
        """The item's lines."""


@dataclass
class JsonCalls:
    """JSON Lines by "segment" or "speaker", or with no `by`, what `POST /predict` answers."""

    by: str | None
    named: bool = True
    head: str = ""

    def part(self, item: Item, result: Result) -> str:
        """The call's lines."""
        names = _names(item) if self.named else {}
        return "".join(json.dumps(names | row) + "\n" for row in _rows(result, self.by))


class FlatCalls:
    """A table by "segment" or "speaker". For a workbook or Parquet, the parts are JSON."""

    def __init__(self, by: str, include: Sequence[str], style: str) -> None:
        self._by, self._style = by, style
        # New columns go last, since a program may count on the places of the others.
        later = detail_columns(include) if by == "segment" else ["role", "coverage"]
        self._columns = ("source", "call", *_COLUMNS[by], "error", *later)
        self.head = csv_text([self._columns], style) if style in SEPARATORS else ""

    def part(self, item: Item, result: Result) -> str:
        """The call's lines."""
        rows = [flat_cells(_names(item) | row, self._columns) for row in _rows(result, self._by)]
        if self._style in SEPARATORS:
            return csv_text(map(csv_cells, rows), self._style)
        return "".join(json.dumps(row) + "\n" for row in rows)

    def convert(self, parts: IO[bytes], file: IO[bytes]) -> None:
        """Write the rows in the parts as a workbook or Parquet."""

        def rows() -> Iterator[list[Any]]:
            parts.seek(0)
            return map(json.loads, parts)

        write_sheet(Sheet(self._columns, rows, NUMBER_COLUMNS), self._style, file)


class ReadableCalls:
    """For the terminal: by "segment", by "speaker", or with no `by`, everything about a call."""

    def __init__(self, by: str | None) -> None:
        self._by, self._colour = by, terminal.shows_colour()
        self.head = f"{_SPEAKER_HEADER}  source\n" if by == "speaker" else ""

    def part(self, item: Item, result: Result) -> str:
        """The call's lines. A failure has none, as it goes to standard error."""
        if not isinstance(result, TranscriptResult):
            return ""
        place = printable(item.place)
        if self._by == "speaker":
            return "".join(f"{_speaker_line(speaker)}  {place}\n" for speaker in result.speakers)
        segments = f"{place} ({_how_read(result)})\n{self._segment_lines(result)}\n"
        return segments if self._by else segments + _topic_lines(result) + _summary_lines(result)

    def _segment_lines(self, call: TranscriptResult) -> str:
        width = min(24, max(7, *(len(speaker.speaker or "") for speaker in call.speakers)))
        lines = [f"{'time':>7}  {'speaker':{width}}  {terminal.TEXT_HEADER}"]
        for one in call.segments:
            before = f"{clock(one.start):>7}  {printable(one.speaker or ''):{width}}  "
            lines.append(terminal.text_line(one.text, one, self._colour, before))
        return "".join(lines)


def _how_read(call: TranscriptResult) -> str:
    notes = [call.format]
    if call.skipped:
        notes.append("skipped: " + ", ".join(f"{kind} {n}" for kind, n in call.skipped.items()))
    if call.coverage < 0.995:
        notes.append(f"{call.coverage:.0%} of the words were scored")
    return "; ".join(notes)


def _topic_lines(call: TranscriptResult) -> str:
    names = ("topic", "score", *LABELS)
    topics = (call.topics or [])[:_MOST_TOPICS]
    table = terminal.table([{name: getattr(topic, name) for name in names} for topic in topics])
    return table and table + "\n"


def _summary_lines(call: TranscriptResult) -> str:
    overall = f"{'overall':29}{signed(call.score):>6}  {call.label}"
    return "\n".join([_SPEAKER_HEADER, *map(_speaker_line, call.speakers), overall, ""])


def _speaker_line(speaker: Speaker) -> str:
    negative, neutral, positive = (
        f"{speaker.shares[label]:.0%}" if speaker.shares else "-" for label in LABELS
    )
    return (
        f"{printable(speaker.speaker or '(unnamed)'):19} {speaker.role or '-':9}"
        f"{signed(speaker.score):>6}  {speaker.label or '':8}"
        f"  {negative:>8}  {neutral:>7}  {positive:>8}  {signed(speaker.change):>6}"
    )


def _rows(result: Result, by: str | None) -> list[dict[str, Any]]:
    """The whole answer, a row for each segment or speaker, or one that says why there are none."""
    if not isinstance(result, InputError):
        return result.as_dict()[f"{by}s"] if by else [result.as_dict()]
    unscored = Prediction(None, None, None, result).as_dict()
    return [unscored if by else {"error": unscored["error"]}]


def _names(item: Item) -> dict[str, Any]:
    return {"source": item.source, "call": item.call}
