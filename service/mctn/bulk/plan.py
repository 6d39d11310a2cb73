"""What a command asks for, and the batches that will give it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mctn.bulk import reports
from mctn.bulk.batches import call_batches, read_calls, row_batches
from mctn.bulk.rows import CsvRows, JsonRows, ReadableRows, RowWriter
from mctn.bulk.sources import Source
from mctn.bulk.workers import Batch
from mctn.errors import InputError
from mctn.readers.calls import CallTable
from mctn.readers.formats import kind_of, open_file
from mctn.readers.records import Records

STYLES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".html": "html",
}
_SEPARATORS = {"csv": ",", "tsv": "\t"}


@dataclass(frozen=True)
class Request:
    output: Path | None
    json: bool
    by: reports.By | None
    columns: Mapping[str, str]

    def __post_init__(self) -> None:
        if self.output and self.output.suffix.lower() not in STYLES:
            raise InputError("bad_output", f"The output must end in one of {', '.join(STYLES)}.")

    @property
    def style(self) -> str:
        if self.output is None:
            return "json" if self.json else "readable"
        return STYLES[self.output.suffix.lower()]


@dataclass
class Plan:
    unit: str
    head: str
    batches: Iterator[Batch]
    tail: str = ""


def make_plan(sources: Sequence[Source], request: Request, files: ExitStack) -> Plan:
    """One table keeps its own rows, unless `by` asks for others. All else is read as calls."""
    alone = len(sources) == 1 and not sources[0].found
    if alone and not request.by and (plan := _plan_rows(sources[0], request, files)):
        return plan
    many = not alone or _has_many_calls(sources[0], request)
    report = _report(request.style, request.by, many)
    return Plan("call", report.head, call_batches(sources, request.columns, report), report.tail)


def _plan_rows(source: Source, request: Request, files: ExitStack) -> Plan | None:
    style, kind = request.style, kind_of(source.name)
    if style in ("json", "html") or kind == "captions":
        return None
    with ExitStack() as opened:
        file = opened.enter_context(source.open())
        records = opened.enter_context(open_file(file, kind, request.columns.values()))
        if not isinstance(records, Records):
            return None
        table = CallTable(records, request.columns)
        writer: RowWriter
        if style in _SEPARATORS:
            writer = CsvRows(records.columns, _SEPARATORS[style])
        elif style == "jsonl":
            writer = JsonRows(records.columns)
        elif table.holds_texts:
            writer = ReadableRows(records.columns, table.columns.text)
        else:
            return None
        # Excel reads UTF-8 only with the mark that it writes itself.
        file.seek(0)
        marked = style in _SEPARATORS and file.read(3) == "\ufeff".encode()
        files.push(opened.pop_all())
    return Plan("row", "\ufeff" * marked + writer.head, row_batches(table, writer, file))


def _has_many_calls(source: Source, request: Request) -> bool:
    if request.by or request.style not in ("json", "readable"):
        return True
    with closing(read_calls(source, request.columns)) as calls:
        return len(list(islice(calls, 2))) > 1


def _report(style: str, by: reports.By | None, many: bool) -> reports.Report:
    if style == "html":
        return reports.Page()
    if style == "readable":
        return reports.Readable(by or ("speaker" if many else None))
    if style in _SEPARATORS:
        return reports.CsvReport(by or "segment", _SEPARATORS[style])
    if style == "json" and not by:
        return reports.Answers(named=many)
    return reports.JsonReport(by or "segment")
