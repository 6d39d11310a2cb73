"""Choose the layout and the batches that will give what a command asks for."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from mctn.bulk import batches, calls, rows
from mctn.bulk.cells import SEPARATORS
from mctn.bulk.inputs import Input
from mctn.bulk.output import Convert
from mctn.bulk.ranked import Ranked
from mctn.bulk.request import Request
from mctn.bulk.sheets import WHOLE_FILE_STYLES, check_fits_excel
from mctn.bulk.workers import Batch
from mctn.bundle import Bundle
from mctn.pipeline import Options
from mctn.readers import Table, kind_of, open_source
from mctn.report import Draft
from mctn.report.assembly import check_group_by
from mctn.report.items import Item


@dataclass
class Plan:
    """The output is the `head` and each batch's part, or what `convert` makes of those."""

    head: str
    batches: Iterator[Batch]
    convert: Convert | None = None
    # Set if the output is one table's own rows.
    columns: Mapping[str, str] | None = None


def make_plan(inputs: Sequence[Input], request: Request, bundle: Bundle, files: ExitStack) -> Plan:
    """One table keeps its own rows, unless others are asked for. `files` closes what is opened."""
    if len(inputs) != 1 or inputs[0].file.folder is not None:
        return _plan_items(batches.work_in(inputs, request), request, bundle, many=True)
    if _may_keep_rows(inputs[0], request) and (plan := _plan_rows(inputs[0], request, files)):
        return plan
    work = batches.items_with_positions(inputs[0], request)
    files.callback(work.close)
    first = list(islice(work, 2))
    _check_names([item for item, _ in first], request)
    return _plan_items(chain(first, work), request, bundle, many=len(first) > 1)


def _check_names(first: Sequence[Item], request: Request) -> None:
    """Refuse a misspelt column or customer at once, if a file's first two items show it."""
    if request.group_by and first and (table := first[0].table):
        others = (name for name in table.header if name != table.columns["text"])
        check_group_by(request.group_by, [*others, *first[0].fields])
    if request.customer and len(first) == 1:
        draft = Draft(Options(customer=request.customer))
        draft.add(first[0])
        draft.check_customer()


def _may_keep_rows(one: Input, request: Request) -> bool:
    asks_for_others = request.by or request.group_by or request.style in ("json", "html")
    return not asks_for_others and kind_of(one.file.name) not in ("captions", "docx")


def _plan_items(work: batches.Work, request: Request, bundle: Bundle, many: bool) -> Plan:
    layout: calls.CallLayout
    convert: Convert | None = None
    style, by = request.style, request.by
    if request.is_ranked:
        layout = ranked = Ranked(request, bundle.manifest.name, bundle.version)
        convert = ranked.convert
    elif style == "readable":
        layout = calls.ReadableCalls(by or ("speaker" if many else None))
    elif style == "json" and not by:
        layout = calls.JsonCalls(None, named=many)
    elif style in ("json", "jsonl"):
        layout = calls.JsonCalls(by or "segment")
    else:
        layout = flat = calls.FlatCalls(by or "segment", request.include, style)
        convert = flat.convert if style in WHOLE_FILE_STYLES else None
    return Plan(layout.head, batches.item_batches(work, request, layout), convert)


def _plan_rows(one: Input, request: Request, files: ExitStack) -> Plan | None:
    """None if the file turns out to be a call."""
    name = one.file.name
    with ExitStack() as opened:
        file = opened.enter_context(one.open())
        # Excel reads UTF-8 only with the mark that it writes itself.
        marked = request.style in SEPARATORS and file.read(3) == codecs.BOM_UTF8
        file.seek(0)
        table = opened.enter_context(open_source(file, name=name, columns=request.columns))
        if not isinstance(table, Table) or (request.style == "readable" and table.holds != "texts"):
            return None
        files.push(opened.pop_all())
    if request.style == "xlsx" and table.format != "xlsx":
        check_fits_excel(row.cells for row in table.rows())
    layout = _row_layout(table, request)
    work = batches.row_batches(table, file, request, layout)
    convert = partial(layout.convert, table) if isinstance(layout, rows.SheetRows) else None
    return Plan("\ufeff" * marked + layout.head, work, convert, table.columns)


def _row_layout(table: Table, request: Request) -> rows.RowLayout:
    if request.style in SEPARATORS:
        return rows.CsvRows(table.header, request.include, request.style)
    if request.style in WHOLE_FILE_STYLES:
        return rows.SheetRows(request.include, request.style)
    if request.style == "jsonl":
        return rows.JsonRows(table.keys, request.include)
    return rows.ReadableRows(table.positions["text"])
