"""The one path from what was read to its answer. HTTP, the command line and the library use it.

For a call, the steps are `segment`, `utterances`, the model's scoring, and `summarise`. A server
can schedule each apart; `score_call` and `score_calls` run them all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mctn.conversation.language import Language
from mctn.conversation.state import State, read_state, stale_state, write_state
from mctn.conversation.tally import Tally
from mctn.conversation.topics import Topics
from mctn.conversation.words import count_words
from mctn.errors import InputError
from mctn.predictor import Predictor
from mctn.schema import ListAnswer, Prediction, Segment, SingleAnswer, TranscriptResult, Utterance

if TYPE_CHECKING:
    from mctn.conversation.transcript import Transcript
    from mctn.readers.turn import Reading

AnyModel = TypeVar("AnyModel", bound=Predictor)


class Options(NamedTuple):
    """What a caller asks of a call, besides its score."""

    include: Sequence[str] = ()
    customer: str | None = None
    # "" starts a live call, and the state of its last answer carries it on.
    state: str | None = None


@dataclass
class Call:
    """A call that is ready to be scored. `summarise` uses it up."""

    transcript: "Transcript"
    options: Options
    said: list[Utterance]
    tally: Tally
    # The version of the model that scored the earlier turns of a live call.
    scored_by: str | None


def segment(reading: "Reading", options: Options, most: int | None = None) -> Call:
    """Cut what was read into segments. A caller that refuses `most` is spared finding more."""
    from mctn.conversation import transcript

    scored_by, tally = None, Tally(Topics() if "targets" in options.include else None)
    if options.state:
        state = read_state(options.state)
        scored_by, tally = state.model_version, state.tally
    cut = transcript.segment(reading, most)
    said = [Utterance(one.text, tally.floor.take(one.speaker, one.text)) for one in cut.segments]
    return Call(cut, options, said, tally, scored_by)


def choose_model(call: Call, default: AnyModel, multilingual: AnyModel | None) -> AnyModel:
    """The model for a call whose request names none: `multilingual` if it is not English."""
    if multilingual is None or default.multilingual:
        return default
    language = Language()
    for text, _ in call.said:
        language.add(text, count_words(text), not default.is_english(text), default.is_english)
    foreign = 2 * language.foreign_words(default.is_english) > language.words
    return multilingual if foreign or call.scored_by == multilingual.version else default


def utterances(call: Call, model: Predictor) -> list[Utterance]:
    """What the model has to score, one for each segment. Raises InputError if it cannot."""
    model.check_include(call.options.include)
    if call.scored_by not in (None, model.version):
        raise stale_state("The state is from another model, or another version of it.")
    return call.said


def summarise(call: Call, predictions: Sequence[Prediction], model: Predictor) -> TranscriptResult:
    """The answer for a call, from a prediction for each utterance.

    Raises InputError if the call has no words to judge, or is mostly in a language that the model
    does not know.
    """
    transcript, tally, live = call.transcript, call.tally, call.options.state is not None
    segments = [
        Segment(
            *(turn.text, turn.speaker, turn.start, turn.end),
            *(p.score, p.label, p.probabilities, p.error, p.targets, p.mixed, p.reasons),
        )
        for turn, p in zip(transcript.segments, predictions, strict=True)
    ]
    is_known = (lambda _text: True) if model.multilingual else model.is_english
    tally.add(segments, [None] * len(segments), is_known)
    overall, speakers = tally.sum_up(call.options.customer, is_known)
    if overall.score is None and not live:
        raise InputError("empty_input", "The transcript has no words to judge.")
    return TranscriptResult(
        score=overall.score,
        label=overall.label,
        probabilities=overall.probabilities,
        coverage=tally.coverage,
        segments=segments,
        speakers=speakers,
        topics=tally.topics and tally.topics.ranked(),
        format=transcript.format,
        skipped=transcript.skipped,
        model=model.name,
        model_version=model.version,
        state=write_state(State(model.version, tally)) if live else None,
    )


def score_texts(
    texts: Iterable[str | Utterance], model: Predictor, include: Sequence[str] = ()
) -> list[Prediction]:
    """A prediction for each text. One with nothing to judge has an `error`."""
    model.check_include(include)
    return model.score([model.encode(text, include) for text in texts])


def score_call(reading: "Reading", model: Predictor, options: Options) -> TranscriptResult:
    """The answer for one call. Raises InputError if it cannot have one."""
    call = segment(reading, options)
    return summarise(call, score_texts(utterances(call, model), model, options.include), model)


def score_calls(
    readings: Iterable["Reading | InputError"], model: Predictor, options: Options
) -> list[TranscriptResult | InputError]:
    """The answer for each call, or why it has none. They share the model's batches."""
    calls = [_segment_or_error(reading, options) for reading in readings]
    said = [one for call in calls if isinstance(call, Call) for one in utterances(call, model)]
    predictions = iter(score_texts(said, model, options.include))
    results: list[TranscriptResult | InputError] = []
    for call in calls:
        try:
            if isinstance(call, InputError):
                raise call
            results.append(summarise(call, list(islice(predictions, len(call.said))), model))
        except InputError as error:
            results.append(error)
    return results


def _segment_or_error(reading: "Reading | InputError", options: Options) -> Call | InputError:
    try:
        return reading if isinstance(reading, InputError) else segment(reading, options)
    except InputError as error:
        return error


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
