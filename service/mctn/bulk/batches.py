"""Units of work. Each reads, scores and formats its part, so that workers share all three."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from mctn.bulk.reports import Report, Result
from mctn.bulk.rows import RowWriter
from mctn.bulk.sources import Source
from mctn.conversation import Transcript, summarise
from mctn.conversation.transcript import segment
from mctn.errors import InputError
from mctn.model import Model
from mctn.readers.calls import Call, CallTable, calls_in, fail, read_cell
from mctn.readers.cells import as_text
from mctn.readers.formats import kind_of, open_file
from mctn.readers.records import Row
from mctn.schema import Prediction

# Enough texts to fill the graph's batches with like lengths, and few enough to stay in cache.
BATCH_ROWS = 2048
BATCH_BYTES = 2**17

_NOT_TRANSCRIPTS = ("not_a_transcript", "no_text_column")


@dataclass
class Tally:
    scored: int = 0
    unscored: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.scored += other.scored
        self.unscored += other.unscored
        self.failed += other.failed
        self.skipped += other.skipped


@dataclass
class Outcome:
    output: str
    tally: Tally
    # How many bytes of the input are behind it.
    position: int


@dataclass
class RowBatch:
    rows: list[Row]
    texts: list[str]
    whole_calls: bool
    writer: RowWriter
    position: int

    def run(self, model: Model) -> Outcome:
        if self.whole_calls:
            calls = [Call(None, partial(read_cell, text)) for text in self.texts]
            predictions = [_verdict(result) for result in _score_calls(calls, model)]
        else:
            predictions = model.predict(self.texts)
        for index, (_, _, error) in enumerate(self.rows):
            if error:
                predictions[index] = _verdict(error)
        unscored = sum(prediction.score is None for prediction in predictions)
        tally = Tally(len(predictions) - unscored, unscored)
        return Outcome(self.writer.rows(self.rows, predictions), tally, self.position)


@dataclass
class CallBatch:
    # A source with no call is a small file, which the worker opens.
    items: list[tuple[Source, Call | None]]
    columns: Mapping[str, str]
    report: Report
    position: int

    def run(self, model: Model) -> Outcome:
        named = [
            (source, call)
            for source, given in self.items
            for call, _ in ([(given, 0)] if given else read_calls(source, self.columns))
        ]
        tally, parts = Tally(), []
        results = _score_calls([call for _, call in named], model)
        for (source, call), result in zip(named, results, strict=True):
            place = f"{source.name}, {call.name}" if call.name else source.name
            if reason := not call.name and _reason_to_skip(source, result):
                tally.skipped.append(f"{place}: {reason}")
                continue
            if isinstance(result, InputError):
                tally.failed.append(f"{place}: {result}")
            else:
                tally.scored += 1
            parts.append(self.report.call(source.name, call.name, result))
        return Outcome("".join(parts), tally, self.position)


def row_batches(table: CallTable, writer: RowWriter, file: IO[bytes]) -> Iterator[RowBatch]:
    rows: list[Row] = []
    texts: list[str] = []
    size = 0
    text_of = table.call_text if table.calls_in_cells else table.text
    for row in table.records.rows():
        text = text_of(row[1])
        if not isinstance(text, str) and (text := as_text(text)) is None:
            text, row = "", (*row[:2], InputError("invalid_text", "The text is a list or object."))
        rows.append(row)
        texts.append(text)
        size += len(text)
        if len(rows) == BATCH_ROWS or size > 2 * BATCH_BYTES:
            yield RowBatch(rows, texts, table.calls_in_cells, writer, file.tell())
            rows, texts, size = [], [], 0
    yield RowBatch(rows, texts, table.calls_in_cells, writer, file.tell())


def call_batches(
    sources: Iterable[Source], columns: Mapping[str, str], report: Report
) -> Iterator[CallBatch]:
    items: list[tuple[Source, Call | None]] = []
    size = behind = 0
    for source in sources:
        # Only a large table has to be cut up here.
        whole = kind_of(source.name) in ("captions", "docx") or source.size < BATCH_BYTES
        calls = [(None, source.size)] if whole and not source.copy else read_calls(source, columns)
        for call, position in calls:
            items.append((Source(source.name, found=source.found), call))
            size += 64 * call.size if call else max(256, source.size)
            if size > BATCH_BYTES:
                yield CallBatch(items, columns, report, behind + position)
                items, size = [], 0
        behind += source.size
    if items:
        yield CallBatch(items, columns, report, behind)


def read_calls(
    source: Source, columns: Mapping[str, str]
) -> Generator[tuple[Call, int], None, None]:
    """A file's calls, each with how far the file has been read. A fault is a call that fails."""
    try:
        if source.is_stray:
            raise InputError("not_a_transcript", "Not a transcript.")
        with (
            source.open() as file,
            open_file(file, kind_of(source.name), columns.values()) as content,
        ):
            for call in calls_in(content, columns):
                yield call, file.tell()
    except InputError as error:
        yield Call(None, partial(fail, error)), source.size
    except OSError as error:
        yield Call(None, partial(fail, InputError("unreadable_file", f"{error.strerror}."))), 0


def _reason_to_skip(source: Source, result: Result) -> str | None:
    """Folders also hold settings, lists and notes. A .vtt or .docx, though, should be a call."""
    if not source.found:
        return None
    if isinstance(result, InputError):
        data = source.is_stray or kind_of(source.name) in ("json", "jsonl", "table")
        return str(result) if data and result.code in _NOT_TRANSCRIPTS else None
    notes = source.name.lower().endswith(".md") and not any(s.speaker for s in result.speakers)
    return "Markdown with no speakers." if notes else None


def _score_calls(calls: Sequence[Call], model: Model) -> list[Result]:
    """Short calls share the graph's batches, and nothing else."""
    read: list[Transcript | InputError] = []
    for call in calls:
        try:
            read.append(segment(call.read()))
        except InputError as error:
            read.append(error)
    texts = [s.text for item in read if isinstance(item, Transcript) for s in item.segments]
    predictions = iter(model.predict(texts))
    results: list[Result] = []
    for item in read:
        try:
            if isinstance(item, InputError):
                raise item
            results.append(summarise(item, [next(predictions) for _ in item.segments], model))
        except InputError as error:
            results.append(error)
    return results


def _verdict(result: Result) -> Prediction:
    if isinstance(result, InputError):
        return Prediction(None, None, None, result)
    return Prediction(result.score, result.label, result.probabilities)
