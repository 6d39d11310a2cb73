"""A report in steps: read the files, have a model score what is said, and put it together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from mctn import pipeline
from mctn.conversation.roles import check_customer
from mctn.errors import InputError
from mctn.pipeline import AnyModel, Options, Segmented
from mctn.predictor import Predictor
from mctn.readers import Call
from mctn.report.assembly import assemble, check_group_by
from mctn.report.entries import Result, entry_of, is_stray
from mctn.report.files import File
from mctn.report.groups import TOPIC
from mctn.report.items import Item, Reading, items_in, read_or_error
from mctn.report.shapes import Report
from mctn.schema import Prediction, Utterance

# Enough to fill the model's batches, without holding the encodings of a whole folder.
_SCORED_AT_ONCE = 4096
# A few rows in other languages are not worth giving up the default model for.
_STRAY_SHARE = 0.02
_SAMPLED_ROWS = 1000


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
        if isinstance(item.content, str):
            self._calls.append(None)
            self.utterances.append(Utterance(item.content))
            return
        call = read_or_error(item.content)
        if isinstance(call, Call) and call.date:
            item.fields.setdefault((call.columns or {}).get("start", "date"), call.date)
        self._calls += pipeline.segment_calls([call], self._options)
        if isinstance(self._calls[-1], Segmented):
            self.utterances += self._calls[-1].said

    def check_customer(self) -> None:
        """Raises InputError if a customer was named, and no call has such a speaker."""
        customer, refusal = self._options.customer, None
        for call in self._calls:
            if customer and isinstance(call, Segmented):
                try:
                    return check_customer(customer, call.tally.names)
                except InputError as error:
                    refusal = error
        if refusal:
            raise refusal

    def choose_model(self, default: AnyModel, multilingual: AnyModel | None) -> AnyModel:
        """The model for a request that names none. One ranking needs one model's scores."""
        if multilingual is None or default.multilingual:
            return default
        calls = (call for call in self._calls if isinstance(call, Segmented))
        if any(pipeline.choose_model(one, default, multilingual) is multilingual for one in calls):
            return multilingual
        texts = [item.content for item in self.items if isinstance(item.content, str)]
        sample = texts[:: 1 + len(texts) // _SAMPLED_ROWS]
        foreign = sum(not default.is_english(text) for text in sample)
        return multilingual if foreign > _STRAY_SHARE * len(sample) else default

    def score(self, model: Predictor) -> Iterator[Prediction]:
        """A prediction for each utterance, for a caller that does not schedule the model itself."""
        for start in range(0, len(self.utterances), _SCORED_AT_ONCE):
            some = self.utterances[start : start + _SCORED_AT_ONCE]
            yield from pipeline.score_texts(some, model, self._options.include)

    def results(self, predictions: Iterable[Prediction], model: Predictor) -> Iterator[Result]:
        """The result of each item, given a prediction for each utterance."""
        remaining = iter(predictions)
        for item, call in zip(self.items, self._calls, strict=True):
            if call is None:
                yield next(remaining)
            elif item.row is not None and isinstance(call, InputError):
                yield Prediction(None, None, None, call)
            else:
                yield from pipeline.summarise_calls([call], remaining, model)

    def finish(self, predictions: Iterable[Prediction], model: Predictor) -> Report:
        """The report. Raises the first InputError if no call or row could be read."""
        results = list(self.results(predictions, model))
        entries = list(map(entry_of, self.items, results))
        if not any(entry.kind in ("call", "row") for entry in entries):
            raise _first_failure(self.items, results)
        return assemble(entries, self._group_by, model.name, model.version)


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
    draft.check_customer()
    if group_by and draft.utterances:
        check_group_by(group_by, (name for item in draft.items for name in item.fields))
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
