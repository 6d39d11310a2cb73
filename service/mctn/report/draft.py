"""A report in steps: read the files, have a model score what is said, and put it together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from mctn import pipeline
from mctn.conversation.roles import find_named, unknown_speaker
from mctn.errors import InputError
from mctn.pipeline import AnyModel, Options, Segmented
from mctn.predictor import Predictor
from mctn.readers import PendingCall
from mctn.report.assembly import assemble, check_group_by
from mctn.report.entries import Result, entry_of
from mctn.report.files import OTHER_FILE, File
from mctn.report.groups import TOPIC
from mctn.report.items import Item, Reading, items_in
from mctn.report.shapes import Report
from mctn.schema import Prediction, TranscriptResult, Utterance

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
        # How many sentences, turns and rows there are.
        self.segments = 0
        self._options = options
        self._group_by = group_by
        # What each item turned out to be.
        self._read: list[Segmented | str | InputError] = []

    def add(self, item: Item) -> None:
        """Read an item. One that cannot be read keeps its place, and has an error as its result."""
        content = item.content
        read = self._segment(content, item) if isinstance(content, PendingCall) else content
        self.items.append(item)
        self._read.append(read)
        if isinstance(read, str):
            self.utterances.append(Utterance(read))
            self.segments += 1
        elif isinstance(read, Segmented):
            self.utterances += read.said
            self.segments += len(read.segments)

    def _segment(self, pending: PendingCall, item: Item) -> Segmented | InputError:
        try:
            call = pending.read()
            if call.date:
                item.fields.setdefault((call.columns or {}).get("start", "date"), call.date)
            return pipeline.segment(call, self._options)
        except InputError as error:
            return error

    @property
    def _calls(self) -> list[Segmented]:
        return [read for read in self._read if isinstance(read, Segmented)]

    def has_customer(self) -> bool:
        """Whether any call has the speaker who was named as the customer."""
        return any(find_named(self._options.customer, call.tally.names) for call in self._calls)

    def check_customer(self) -> None:
        """Raises InputError if a customer was named, and there are calls but none has them."""
        if self._options.customer and self._calls and not self.has_customer():
            raise unknown_speaker()

    def choose_model(self, default: AnyModel, multilingual: AnyModel | None) -> AnyModel:
        """The model for a request that names none. One ranking needs one model's scores."""
        if multilingual is None or default.multilingual:
            return default
        chosen = (pipeline.choose_model(call, default, multilingual) for call in self._calls)
        if multilingual in chosen:
            return multilingual
        texts = [read for read in self._read if isinstance(read, str)]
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
        for item, read in zip(self.items, self._read, strict=True):
            if isinstance(read, str):
                yield next(remaining)
                continue
            result = read if isinstance(read, InputError) else _summarise(read, remaining, model)
            yield _as_prediction(result) if item.row is not None else _unless_notes(item, result)

    def finish(self, predictions: Iterable[Prediction], model: Predictor) -> Report:
        """The report. Raises the first InputError if no call or row could be read."""
        results = list(self.results(predictions, model))
        entries = list(map(entry_of, self.items, results))
        if not any(entry.kind in ("call", "row") for entry in entries):
            raise _first_failure(self.items, results)
        return assemble(entries, self._group_by, model.name, model.version)


def _summarise(
    call: Segmented, predictions: Iterator[Prediction], model: Predictor
) -> TranscriptResult | InputError:
    try:
        return pipeline.summarise(call, list(islice(predictions, len(call.said))), model)
    except InputError as error:
        return error


def _as_prediction(result: TranscriptResult | InputError) -> Prediction:
    """A plain row's result, where its cell holds a whole call or cannot be read."""
    if isinstance(result, InputError):
        return Prediction(None, None, None, result)
    return Prediction(result.score, result.label, result.probabilities)


def _unless_notes(item: Item, result: TranscriptResult | InputError) -> Result:
    """Markdown in a folder is more often someone's notes than a call."""
    if isinstance(result, InputError) or not (item.found and item.source.lower().endswith(".md")):
        return result
    has_speakers = any(speaker.speaker for speaker in result.speakers)
    return result if has_speakers else InputError(OTHER_FILE, "Markdown with no speakers.")


def _first_failure(items: Iterable[Item], results: Iterable[Result]) -> InputError:
    for item, result in zip(items, results, strict=True):
        if isinstance(result, InputError) and not item.is_stray(result):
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
        if max_segments is not None and max(draft.segments, len(draft.items)) > max_segments:
            message = f"A report takes at most {max_segments:,} sentences or rows here."
            raise InputError("too_many_segments", f"{message} `mctn predict` has no limit.")
    draft.check_customer()
    if group_by and draft.utterances:
        check_group_by(group_by, (name for item in draft.items for name in item.fields))
    return draft
