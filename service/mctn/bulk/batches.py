"""Units of work. Each reads, scores and lays out its part, so that workers share all three."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple, cast

from mctn.bulk.calls import CallLayout
from mctn.bulk.inputs import Input
from mctn.bulk.request import Request
from mctn.bulk.rows import RowLayout
from mctn.bulk.tally import Tally
from mctn.errors import InputError
from mctn.pipeline import Options
from mctn.predictor import Predictor
from mctn.readers import PendingCall, Row, Table, kind_of
from mctn.report import Draft, report_include
from mctn.report.files import reason_to_skip
from mctn.report.items import Item, Reading, items_in, unreadable
from mctn.schema import Prediction

# Enough texts to fill the graph's batches with like lengths, and few enough to stay in cache.
BATCH_ROWS = 2048
BATCH_BYTES = 2**18
# Even an empty file or row is some work.
_LEAST_BYTES = 128

# Items and small files, each with how many bytes of the input are behind it.
Work = Iterable[tuple[Item | Input, int]]


class Outcome(NamedTuple):
    """A batch's part of the output, and how many bytes of the input are behind it."""

    part: str
    tally: Tally
    position: int


@dataclass
class RowBatch:
    """Rows of one table. Each has a text, a whole call, or the reason that it has neither."""

    rows: list[Row]
    contents: list[str | PendingCall | InputError]
    request: Request
    layout: RowLayout
    position: int

    def run(self, model: Predictor) -> Outcome:
        """Score the rows."""
        draft = Draft(Options(self.request.include))
        for row, content in zip(self.rows, self.contents, strict=True):
            draft.add(Item("", content, row=row.number))
        model.check_include(self.request.include)
        predictions = cast(list[Prediction], list(draft.results(draft.score(model), model)))
        tally = Tally()
        tally.count_rows(predictions)
        return Outcome(self.layout.part(self.rows, predictions), tally, self.position)


@dataclass
class ItemBatch:
    """Calls and plain rows, and small files of them, which the worker opens."""

    work: list[Item | Input]
    request: Request
    layout: CallLayout
    position: int

    def run(self, model: Predictor) -> Outcome:
        """Score the items."""
        request = self.request
        include = request.include
        if request.has_topics:
            include = report_include(model, include, request.group_by)
        model.check_include(include)
        draft = Draft(Options(include, request.customer))
        for item in self._items():
            draft.add(item)
        tally, parts = Tally(has_customer=draft.has_customer()), []
        for item, result in zip(draft.items, draft.results(draft.score(model), model), strict=True):
            tally.count(item, result)
            if request.style == "html" or not item.is_stray(result):
                parts.append(self.layout.part(item, result))
        return Outcome("".join(parts), tally, self.position)

    def _items(self) -> Iterator[Item]:
        for one in self.work:
            if isinstance(one, Item):
                yield one
            else:
                with one.unchanged():
                    yield from items_in(one.file, reading_for(self.request))


def reading_for(request: Request) -> Reading:
    """Only the report and its groups take a table of separate texts as rows, and not as a call."""
    plain_rows = request.style == "html" or request.group_by is not None
    return Reading(request.columns, request.group_by, plain_rows, request.is_ranked)


def row_batches(
    table: Table, file: IO[bytes], request: Request, layout: RowLayout
) -> Iterator[RowBatch]:
    """Cut a table, which is being read from `file`, into batches."""
    rows: list[Row] = []
    contents: list[str | PendingCall | InputError] = []
    size = 0
    whole_calls = table.holds == "calls"
    for row in table.rows():
        content = (row.error or table.call(row)) if whole_calls else table.text(row)
        rows.append(row)
        contents.append(content)
        size += len(content) if isinstance(content, str) else getattr(content, "size", 0)
        if len(rows) == BATCH_ROWS or size > BATCH_BYTES:
            yield RowBatch(rows, contents, request, layout, file.tell())
            rows, contents, size = [], [], 0
    yield RowBatch(rows, contents, request, layout, file.tell())


def item_batches(work: Work, request: Request, layout: CallLayout) -> Iterator[ItemBatch]:
    """Cut the work into batches."""
    batch: list[Item | Input] = []
    size = position = 0
    for one, position in work:
        batch.append(one)
        size += max(_LEAST_BYTES, one.size)
        if size > BATCH_BYTES:
            yield ItemBatch(batch, request, layout, position)
            batch, size = [], 0
    if batch:
        yield ItemBatch(batch, request, layout, position)


def work_in(inputs: Sequence[Input], request: Request) -> Work:
    """Each small file, and each item of a large one."""
    behind = 0
    for one in inputs:
        # Only a table can be cut up, and a pipe's copy cannot go to a worker.
        small = one.size < BATCH_BYTES or kind_of(one.file.name) in ("captions", "docx")
        if (small and not one.copy) or reason_to_skip(one.file):
            yield one, behind + one.size
        else:
            for item, position in items_with_positions(one, request):
                yield item, behind + position
        behind += one.size


def items_with_positions(one: Input, request: Request) -> Generator[tuple[Item, int], None, None]:
    """The items of a file, each with how far the file has been read."""
    try:
        with one.unchanged(), one.open() as opened:
            for item in items_in(one.file._replace(source=opened), reading_for(request)):
                yield item, opened.tell()
    except OSError as error:
        yield unreadable(one.file, error), one.size
