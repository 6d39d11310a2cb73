"""A report in steps: read the files, have a model score what is said, and put it together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from mctn import pipeline
from mctn.errors import InputError
from mctn.pipeline import Options, Segmented
from mctn.predictor import Predictor
from mctn.readers import Call, PendingCall
from mctn.report.assembly import assemble, check_group_by
from mctn.report.entries import Entry, Result, entry_of, is_stray
from mctn.report.files import File
from mctn.report.groups import TOPIC
from mctn.report.items import Item, Reading, items_in
from mctn.report.shapes import Report
from mctn.schema import Prediction, Utterance

# Enough to fill the model's batches, without holding the encodings of a whole folder.
_SCORED_AT_ONCE = 4096


class Draft:
    """Calls and rows that have been read. `utterances` is what a model has to score for them."""

    def __init__(self, options: Options, group_by: str | None = None) -> None:
        self.items: list[Item] = []
        self.utterances: list[Utterance] = []
        self._options = options
        self._group_by = group_by
        self._calls: list[Segmented | InputError | None] = []

    def add(self, item: Item) -> None:
        """Read an item. One that cannot be read keeps its place, and has an error as its result."""
        self.items.append(item)
        if item.row is None:
            calls = pipeline.segment_calls([_read(item)], self._options)
            self._calls += calls
            self.utterances += pipeline.said_in(calls)
            return
        self._calls.append(None)
        if isinstance(item.content, str):
            self.utterances.append(Utterance(item.content))

    def score(self, model: Predictor) -> Iterator[Prediction]:
        """A prediction for each utterance, for a caller that does not schedule the model itself."""
        for start in range(0, len(self.utterances), _SCORED_AT_ONCE):
            some = self.utterances[start : start + _SCORED_AT_ONCE]
            yield from pipeline.score_texts(some, model, self._options.include)

    def results(self, predictions: Iterable[Prediction], model: Predictor) -> Iterator[Result]:
        """The result of each item, given a prediction for each utterance."""
        remaining = iter(predictions)
        for item, call in zip(self.items, self._calls, strict=True):
            if call is not None:
                yield from pipeline.summarise_calls([call], remaining, model)
            elif isinstance(item.content, InputError):
                yield Prediction(None, None, None, item.content)
            else:
                yield next(remaining)

    def finish(self, predictions: Iterable[Prediction], model: Predictor) -> Report:
        """The report. Raises the first InputError if no call or row could be read."""
        results = list(self.results(predictions, model))
        entries = entries_of(self.items, results)
        if not any(entry.kind in ("call", "row") for entry in entries):
            raise _first_failure(self.items, results)
        with_topics = "targets" in model.details
        return assemble(entries, self._group_by, model.name, model.version, with_topics)


def _read(item: Item) -> Call | InputError:
    if not isinstance(item.content, PendingCall):
        assert isinstance(item.content, InputError)
        return item.content
    try:
        call = item.content.read()
    except InputError as error:
        return error
    if call.date:
        item.fields.setdefault((call.columns or {}).get("start", "date"), call.date)
    return call


def entries_of(
    items: Iterable[Item], results: Iterable[Result], with_detail: bool = True
) -> list[Entry]:
    """An entry for each item. The first from each table says how that table was read."""
    entries, table = [], None
    for item, result in zip(items, results, strict=True):
        entries.append(entry_of(item, result, with_detail))
        if item.table is not table:
            entries[-1].table = table = item.table
    return entries


def _first_failure(items: Iterable[Item], results: Iterable[Result]) -> InputError:
    for item, result in zip(items, results, strict=True):
        if isinstance(result, InputError) and not is_stray(item, result):
            return result
    return InputError("empty_input", "There are no calls or rows to report on.")


def report_include(
    model: Predictor, include: Sequence[str] = (), group_by: str | None = None
) -> tuple[str, ...]:
    """What to score a report with: what was asked for, and targets for topics where possible."""
    wants_targets = group_by == TOPIC or "targets" in model.details
    details = tuple(dict.fromkeys([*include, *["targets"] * wants_targets]))
    model.check_include(details)
    return details


def read_report(
    files: Iterable[File],
    *,
    group_by: str | None = None,
    customer: str | None = None,
    columns: Mapping[str, str] | None = None,
    include: Sequence[str] = (),
    max_segments: int | None = None,
) -> Draft:
    """Read files for a report, with no model. Raises InputError past `max_segments`."""
    draft = Draft(Options(include, customer), group_by)
    reading = Reading(columns or {}, group_by)
    for item in chain.from_iterable(items_in(file, reading) for file in files):
        draft.add(item)
        if max_segments is not None and max(len(draft.utterances), len(draft.items)) > max_segments:
            message = f"A report takes at most {max_segments:,} sentences or rows here."
            raise InputError("too_many_segments", f"{message} `mctn predict` has no limit.")
    if group_by and draft.utterances:
        check_group_by(group_by, {name: None for item in draft.items for name in item.fields})
    return draft


def make_report(
    model: Predictor,
    files: Iterable[File],
    *,
    group_by: str | None = None,
    customer: str | None = None,
    columns: Mapping[str, str] | None = None,
    include: Sequence[str] = (),
) -> Report:
    """Read, score and rank the calls or rows in some files."""
    details = report_include(model, include, group_by)
    draft = read_report(
        files, group_by=group_by, customer=customer, columns=columns, include=details
    )
    return draft.finish(draft.score(model), model)
