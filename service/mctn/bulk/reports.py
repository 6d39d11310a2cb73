"""Calls as output: rows by segment, speaker or file, whole answers, a page, or a readable table."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from mctn import page
from mctn.answers import error_answer
from mctn.bulk import terminal
from mctn.bulk.spreadsheet import VERDICT_COLUMNS, as_text_cells, csv_text
from mctn.bulk.terminal import clock, printable, signed, verdict
from mctn.conversation.result import SpeakerResult, TranscriptResult
from mctn.errors import InputError
from mctn.schema import LABELS

By = Literal["segment", "speaker", "file"]
Result = TranscriptResult | InputError

_COLUMNS: dict[By, tuple[str, ...]] = {
    "segment": ("speaker", "start", "end", "text", *VERDICT_COLUMNS),
    "speaker": (
        *("speaker", *VERDICT_COLUMNS, "words", *(f"share_{label}" for label in LABELS)),
        *("opening", "closing", "change", "most_negative", "most_positive"),
    ),
    "file": (*VERDICT_COLUMNS, "lowest_speaker", "lowest_score", "segments", "format", "skipped"),
}


class Report:
    head = ""
    tail = ""

    def call(self, source: str, call: str | None, result: Result) -> str:
        raise NotImplementedError


@dataclass
class Answers(Report):
    """What `POST /predict` answers, one call on each line."""

    named: bool

    def call(self, source: str, call: str | None, result: Result) -> str:
        names = {"source": source, "call": call} if self.named else {}
        return json.dumps(names | _answer(result)) + "\n"


class Page(Report):
    head, tail = page.PAGE_HEAD, page.PAGE_TAIL

    def call(self, source: str, call: str | None, result: Result) -> str:
        return page.embed({"source": source, "call": call} | _answer(result))


@dataclass
class JsonReport(Report):
    by: By

    def call(self, source: str, call: str | None, result: Result) -> str:
        names = {"source": source, "call": call}
        return "".join(json.dumps(names | row) + "\n" for row in _rows(result, self.by))


class CsvReport(Report):
    def __init__(self, by: By, separator: str) -> None:
        self._by, self._separator = by, separator
        self._columns = ("source", "call", *_COLUMNS[by], "error")
        self.head = csv_text([self._columns], separator)

    def call(self, source: str, call: str | None, result: Result) -> str:
        rows = ({"source": source, "call": call} | _flat(row) for row in _rows(result, self._by))
        cells = ([_cell(row.get(column)) for column in self._columns] for row in rows)
        return csv_text(map(as_text_cells, cells), self._separator)


@dataclass
class Readable(Report):
    """With no `by`, everything about a call."""

    by: By | None

    def __post_init__(self) -> None:
        if self.by in ("speaker", "file"):
            self.head = f"{_SPEAKER_HEADER if self.by == 'speaker' else _VERDICT_HEADER}  source\n"

    def call(self, source: str, call: str | None, result: Result) -> str:
        if isinstance(result, InputError):
            return ""  # Failures go to standard error.
        place = printable(f"{source}, {call}" if call else source)
        overall = verdict(result.score, result.label)
        if self.by == "file":
            return f"{overall}  {place}\n"
        if self.by == "speaker":
            return "".join(f"{_speaker_line(speaker)}  {place}\n" for speaker in result.speakers)
        skipped = ", ".join(f"{kind} {count}" for kind, count in result.skipped.items())
        width = min(24, max(7, *(len(speaker.speaker or "") for speaker in result.speakers)))
        lines = [
            f"{place} ({result.format}{f'; skipped: {skipped}' if skipped else ''})\n",
            f"{'time':>7}  {'speaker':{width}}  {terminal.TEXT_HEADER}",
            *(
                f"{clock(s.start):>7}  {printable(s.speaker or ''):{width}}  "
                + terminal.text_line(s.text, s)
                for s in result.segments
            ),
            "\n",
        ]
        if self.by is None:
            table = [
                _SPEAKER_HEADER,
                *map(_speaker_line, result.speakers),
                f"{'overall':20}{overall}",
            ]
            lines += [line.rstrip() + "\n" for line in table]
        return "".join(lines)


_VERDICT_HEADER = f"{'score':>6}  {'label':8}"
_SPEAKER_HEADER = f"{'speaker':20}{_VERDICT_HEADER}  negative  neutral  positive  change"


def _speaker_line(speaker: SpeakerResult) -> str:
    negative, neutral, positive = (
        f"{speaker.shares[label]:.0%}" if speaker.shares else "-" for label in LABELS
    )
    return (
        f"{printable(speaker.speaker or '(unnamed)'):19} {verdict(speaker.score, speaker.label)}"
        f"  {negative:>8}  {neutral:>7}  {positive:>8}  {signed(speaker.change):>6}"
    )


def _answer(result: Result) -> dict[str, Any]:
    return error_answer(result) if isinstance(result, InputError) else result.as_dict()


def _rows(result: Result, by: By) -> list[dict[str, Any]]:
    if isinstance(result, InputError):
        return [{"score": None, "label": None, "probabilities": None} | error_answer(result)]
    if by == "segment":
        return list(result.as_dict()["segments"])
    if by == "speaker":
        return [vars(speaker) for speaker in result.speakers]
    # A cheerful agent can outweigh an unhappy customer, whom this keeps in sight.
    lowest = min((s for s in result.speakers if s.score is not None), key=lambda s: s.score or 0)
    row = vars(result) | {"lowest_speaker": lowest.speaker, "lowest_score": lowest.score}
    del row["speakers"]
    return [row | {"segments": len(result.segments)}]


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat = row | {"error": row.get("error", {}).get("message")}
    for key, prefix in (("probabilities", "p"), ("shares", "share")):
        flat |= {f"{prefix}_{label}": value for label, value in (row.get(key) or {}).items()}
    for moment in reversed(row.get("moments", [])):
        flat[f"most_{moment['label']}"] = moment["text"]
    if "skipped" in row:
        flat["skipped"] = sum(row["skipped"].values())
    return flat


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.4f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)
