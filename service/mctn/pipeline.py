"""The one path from what was read to its answer. HTTP, the command line and the library use it.

A call that the readers gave goes through `segment`, `utterances`, the model, and `summarise`. A
server can schedule each step apart; `score_call` takes them all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mctn.conversation.roles import find_named, unknown_speaker
from mctn.conversation.sentences import Sentence, segments_of, sentence_spans
from mctn.conversation.state import read_state, stale_state, write_state
from mctn.conversation.tally import Tally
from mctn.conversation.topics import Topics
from mctn.errors import InputError
from mctn.predictor import Part, Predictor
from mctn.schema import ListAnswer, Prediction, Segment, SingleAnswer, TranscriptResult, Utterance

if TYPE_CHECKING:
    from mctn.readers import Call

AnyModel = TypeVar("AnyModel", bound=Predictor)

# With more of a call in other languages than this, too much is lost on an English model.
_MOST_FOREIGN_SHARE = 0.25


class Options(NamedTuple):
    """What a caller asks of a call, besides its score."""

    include: Sequence[str] = ()
    customer: str | None = None
    # "" starts a live call, and the state of its last answer carries it on.
    state: str | None = None


@dataclass
class Segmented:
    """A call that is ready to be scored. It can be summarised once.

    `said` has an utterance for each segment, and then one for each of the segments' `parts`.
    """

    call: "Call"
    options: Options
    segments: list[Sentence]
    parts: list[list[Part]]
    said: list[Utterance]
    tally: Tally


def segment(call: "Call", options: Options, most: int | None = None) -> Segmented:
    """Cut a call into segments. A caller that will refuse `most` is spared finding any more."""
    if options.state is not None and not call.verbatim:
        raise InputError(
            "invalid_request",
            'A live call takes a list of turns, as in [{"speaker": name, "text": text}].',
        )
    segments = segments_of(call, most)
    if not segments and options.state is None:
        raise InputError("empty_input", "The transcript has no speech in it.")
    tally = _call_so_far(options)
    tally.meet(call)
    # In a table of separate texts, such as reviews, none answers the one before it.
    separate = call.verbatim and call.columns
    said = [
        Utterance(one.text, None if separate else tally.floor.take(one.speaker, one.text))
        for one in segments
    ]
    parts = [_parts(one) if call.verbatim and not separate else [] for one in said]
    return Segmented(call, options, segments, parts, [*said, *chain(*parts)], tally)


def _parts(turn: Utterance) -> list[Part]:
    """The sentences of a turn that has several. A roll-up counts these, as it does in a file."""
    first, *rest = [turn.text[start:end] for start, end in sentence_spans(turn.text)] or [""]
    return [Part(first, turn.question), *map(Part, rest)] if rest else []


def _call_so_far(options: Options) -> Tally:
    tally = read_state(options.state) if options.state else Tally()
    tally.customer = options.customer or tally.customer
    if "targets" not in options.include:
        tally.topics = None
    elif tally.topics is None:
        if tally.segments:
            raise stale_state("The earlier turns were scored without targets.")
        tally.topics = Topics()
    return tally


def choose_model(
    segmented: Segmented, default: AnyModel, multilingual: AnyModel | None
) -> AnyModel:
    """The model for a call whose request names none. A live call stays with `multilingual`."""
    if multilingual is None or default.multilingual:
        return default
    if segmented.tally.scored_by == multilingual.version:
        return multilingual
    foreign = segmented.tally.foreign_share_with(segmented.segments, default.is_english)
    return multilingual if foreign > _MOST_FOREIGN_SHARE else default


def utterances(segmented: Segmented, model: Predictor) -> list[Utterance]:
    """What the model has to score for one call. Raises InputError if the options do not fit."""
    include, customer, state = segmented.options
    model.check_include(include)
    if segmented.tally.scored_by not in (None, model.version):
        raise stale_state("The state is from another model, or another version of it.")
    # In a live call, the customer may be yet to speak.
    if customer and state is None and not find_named(customer, segmented.tally.names):
        raise unknown_speaker()
    return segmented.said


def summarise(
    segmented: Segmented, predictions: Sequence[Prediction], model: Predictor
) -> TranscriptResult:
    """The answer for a call, from a prediction for each utterance.

    Raises InputError if the call has no words to judge, or is mostly in a language that the model
    does not know.
    """
    tally, live = segmented.tally, segmented.options.state is not None
    remaining = iter(predictions)
    segments = [
        Segment(*said, p.score, p.label, p.probabilities, p.error, p.targets, p.mixed, p.reasons)
        for said, p in zip(segmented.segments, remaining, strict=False)
    ]
    parts = [[(part.text, next(remaining).score) for part in own] for own in segmented.parts]
    is_known = (lambda _text: True) if model.multilingual else model.is_english
    tally.scored_by = model.version
    tally.add(segments, parts, is_known)
    overall, speakers = tally.sum_up(is_known)
    if overall.score is None and not live:
        raise InputError("empty_input", "The transcript has no words to judge.")
    return TranscriptResult(
        score=overall.score,
        label=overall.label,
        probabilities=overall.probabilities,
        coverage=tally.coverage,
        segments=segments,
        speakers=speakers,
        topics=tally.topics.ranked() if tally.topics else None,
        format=segmented.call.format,
        columns=segmented.call.columns,
        skipped=dict(sorted(tally.skipped.items())),
        model=model.name,
        model_version=model.version,
        state=write_state(tally) if live else None,
    )


def score_texts(
    texts: Iterable[str | Utterance | None], model: Predictor, include: Sequence[str] = ()
) -> list[Prediction]:
    """A prediction for each text. One with nothing to judge has an `error`."""
    model.check_include(include)
    return model.score([model.encode(text, include) for text in texts])


def score_call(call: "Call", model: Predictor, options: Options) -> TranscriptResult:
    """The answer for one call. Raises InputError if it cannot have one."""
    segmented = segment(call, options)
    predictions = score_texts(utterances(segmented, model), model, options.include)
    return summarise(segmented, predictions, model)


def foreign_positions(predictions: Sequence[Prediction]) -> list[int]:
    """Which texts an English model refused for their language, and a multilingual one can score."""
    return [at for at, p in enumerate(predictions) if p.error and p.error.code == "not_english"]


def with_rescored(
    predictions: Sequence[Prediction], rescored: Sequence[Prediction], multilingual: Predictor
) -> list[Prediction]:
    """Put the multilingual model's predictions at the `foreign_positions`, each with its name."""
    merged = list(predictions)
    for at, prediction in zip(foreign_positions(predictions), rescored, strict=True):
        prediction.model, prediction.model_version = multilingual.name, multilingual.version
        merged[at] = prediction
    return merged


def single_answer(prediction: Prediction, model: Predictor) -> SingleAnswer:
    """The answer for one input. Raises its InputError if it had nothing to judge."""
    if prediction.error:
        raise prediction.error
    assert prediction.score is not None and prediction.label and prediction.probabilities
    return SingleAnswer(
        score=prediction.score,
        label=prediction.label,
        probabilities=prediction.probabilities,
        targets=prediction.targets,
        mixed=prediction.mixed,
        reasons=prediction.reasons,
        model=prediction.model or model.name,
        model_version=prediction.model_version or model.version,
    )


def list_answer(predictions: list[Prediction], model: Predictor) -> ListAnswer:
    """The answer for a list. If the multilingual model scored all of it, it is that model's."""
    scorers = {(p.model, p.model_version) for p in predictions if p.score is not None}
    name, version = scorers.pop() if len(scorers) == 1 else (None, None)
    return ListAnswer(predictions, name or model.name, version or model.version)
