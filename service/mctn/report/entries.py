"""What a report keeps of each call or row once it is scored. It survives a trip through JSON."""

import math
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from numbers import Integral
from typing import Any, Literal

import msgspec

from mctn.conversation.focus import focus
from mctn.errors import InputError
from mctn.readers import ExactNumber, cell_text
from mctn.report.items import Item
from mctn.report.shapes import BriefSegment, BriefSpeaker, Detail, Problem, TableRead
from mctn.schema import Prediction, Segment, Speaker, TranscriptResult

Result = TranscriptResult | Prediction | InputError


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    """A call, a plain row, or a file or call that was left out."""

    kind: Literal["call", "row", "failed", "skipped"]
    # Our own columns, and then the user's. Their dates are text here, and named in `dates`.
    row: dict[str, Any]
    fields: dict[str, Any] = {}
    dates: list[str] = []
    # What it is ranked and grouped by: the customer's result, or a plain row's own.
    score: float | None = None
    label: str | None = None
    detail: Detail | None = None
    table: TableRead | None = None

    def problem(self) -> Problem:
        """Why it failed or was skipped."""
        return Problem(self.row["source"], self.row["call"], **self.row["error"])

    def typed_fields(self) -> dict[str, Any]:
        """The user's columns, with their dates as dates again."""
        return self.fields | {name: _from_iso(self.fields[name]) for name in self.dates}


def entry_of(item: Item, result: Result, with_detail: bool = True) -> Entry:
    """What there is to keep of an item and its result."""
    entry = Entry("row", {"source": _whole(item.source)})
    entry.fields = {_whole(name): _scalar(cell) for name, cell in item.fields.items()}
    entry.dates = [_whole(name) for name, cell in item.fields.items() if _is_date(cell)]
    if item.table:
        columns = {role: _whole(name) for role, name in item.table.columns.items()}
        entry.table = TableRead(entry.row["source"], columns, list(map(_whole, item.table.header)))
    if isinstance(result, Prediction):
        _describe_row(entry, item, result)
        if with_detail and (result.targets or result.reasons):
            entry.detail = Detail([], [_brief_segment(result)], None)
        return entry
    entry.row["call"] = item.call and _whole(item.call)
    if isinstance(result, InputError):
        entry.kind = "skipped" if item.is_stray(result) else "failed"
        entry.row |= Prediction(None, None, None, result).as_dict()
    else:
        _describe_call(entry, result, with_detail)
    return entry


def _describe_row(entry: Entry, item: Item, result: Prediction) -> None:
    entry.score, entry.label = result.score, result.label
    text = _whole(item.content) if isinstance(item.content, str) else ""
    entry.row |= {"row": item.row, "text": text, "score": result.score, "label": result.label}
    if result.error:
        entry.row["error"] = {"code": result.error.code, "message": result.error.message}


def _describe_call(entry: Entry, call: TranscriptResult, with_detail: bool) -> None:
    customer, is_customer, ending, quote = focus(call)
    lowest = min(call.speakers, key=lambda speaker: (speaker.score is None, speaker.score))
    agents = (speaker.speaker for speaker in call.speakers if speaker.role == "agent")
    entry.kind, entry.score, entry.label = "call", customer.score, customer.label
    entry.row |= {
        "score": call.score,
        "label": call.label,
        "probabilities": call.probabilities,
        "lowest_speaker": lowest.speaker,
        "lowest_score": lowest.score,
        "segments": len(call.segments),
        "format": call.format,
        "skipped": call.skipped,
        "customer_score": customer.score,
        "customer_label": customer.label,
        "closing": ending and ending.score,
        "ended": ending and ending.label,
        "quote": quote and quote.text,
        "coverage": call.coverage,
        "ranked_by": "customer" if is_customer else "lowest_speaker",
        "customer_speaker": customer.speaker,
        "agent_speaker": next(agents, None),
        "model": call.model,
        "model_version": call.model_version,
    }
    if with_detail:
        places = {speaker.speaker: at for at, speaker in enumerate(call.speakers)}
        segments = [_brief_segment(one, places[one.speaker]) for one in call.segments]
        speakers = [_brief_speaker(speaker) for speaker in call.speakers]
        entry.detail = Detail(speakers, segments, quote.segment if quote else None)


def _brief_segment(said: Segment | Prediction, speaker: int | None = None) -> BriefSegment:
    brief = BriefSegment(speaker, None, None, None, _round(said.score), said.label)
    if isinstance(said, Segment):
        brief.start, brief.end, brief.text = said.start, said.end, said.text
    if said.error:
        brief.error = said.error.code
    if said.targets:
        brief.targets = [(t.offset, t.length, round(t.score, 3), t.label) for t in said.targets]
    if said.reasons:
        brief.reasons = [(r.offset, r.length, round(r.weight, 2)) for r in said.reasons]
    return brief


def _brief_speaker(speaker: Speaker) -> BriefSpeaker:
    shares = speaker.shares and {label: round(part, 3) for label, part in speaker.shares.items()}
    return BriefSpeaker(
        speaker=speaker.speaker,
        role=speaker.role,
        score=_round(speaker.score),
        label=speaker.label,
        words=speaker.words,
        coverage=round(speaker.coverage, 3),
        shares=shares,
        opening=_round(speaker.opening),
        closing=_round(speaker.closing),
        change=_round(speaker.change),
        moments=[moment.segment for moment in speaker.moments],
    )


def _round(score: float | None) -> float | None:
    return score and round(score, 3)


def as_number(cell: Any) -> Any:
    """A JSON number that was kept as written, such as 1.50, as a float if that loses nothing."""
    if isinstance(cell, ExactNumber):
        with suppress(ArithmeticError):
            if Decimal(cell) == Decimal(repr(float(cell))):
                return float(cell)
    return cell


def _scalar(cell: Any) -> Any:
    """A cell of any table as JSON's text, number, boolean or null."""
    cell = as_number(ExactNumber(cell) if isinstance(cell, Decimal) else cell)
    if isinstance(cell, str):
        return _whole(cell)
    if isinstance(cell, float):
        return float(cell) if math.isfinite(cell) else None
    if cell is None or isinstance(cell, int):
        return cell
    if isinstance(cell, Integral):  # As numpy's are.
        return int(cell)
    return cell.isoformat() if _is_date(cell) else _whole(cell_text(cell)) or None


def _is_date(cell: Any) -> bool:
    # pandas' missing date is a datetime too, and is the only one that differs from itself.
    return isinstance(cell, date) and cell == cell


def _from_iso(text: str) -> date:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def _whole(text: str) -> str:
    """Text that JSON can hold: half an emoji, or a bad byte in a file's name, becomes "?"."""
    return text.encode(errors="replace").decode()
