"""The shapes that go in and come out, each defined once.

The library returns them, `to_json` encodes them, and `json_schemas` describes them for OpenAPI.
A field whose default is None is left out of the JSON until it has a value.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from mctn.errors import InputError, MctnError

LABELS = ("negative", "neutral", "positive")
MAX_SCORE = 3.0

Role = Literal["customer", "agent"]
Score = Annotated[float, Meta(ge=-MAX_SCORE, le=MAX_SCORE, description="CMU-MOSI's scale.")]
Label = Annotated[str, Meta(extra_json_schema={"enum": list(LABELS)})]
ByLabel = Annotated[
    dict[str, float],
    Meta(
        extra_json_schema={
            "properties": {label: {"type": "number"} for label in LABELS},
            "required": list(LABELS),
        }
    ),
]
Seconds = Annotated[float, Meta(description="Seconds from the start of the call.")]
Count = Annotated[int, Meta(ge=0, lt=2**32)]
Offset = Annotated[int, Meta(ge=0, description="In Unicode code points of the item's own text.")]
Position = Annotated[int, Meta(ge=0, description="Counts the call's segments, from 0.")]
Coverage = Annotated[float, Meta(ge=0, le=1, description="The share of the words that was scored.")]
Mixed = Annotated[bool, Meta(description="With `targets`: it holds clear opinions of both signs.")]
Version = Annotated[str, Meta(description="Changes when the weights do.")]


class Utterance(NamedTuple):
    """What someone said, and the question that it answers, if any."""

    text: str
    question: str | None = None


class Shape(msgspec.Struct, omit_defaults=True):
    """A part of an answer."""

    def __init_subclass__(cls) -> None:
        # pandas makes columns of a dataclass's fields, so `DataFrame(predictions)` is a table.
        dataclass(init=False, repr=False, eq=False, match_args=False)(cls)

    def __getitem__(self, field: str) -> Any:
        """Code that was written for the JSON reads a shape too, as in `moment["text"]`."""
        if field not in self.__struct_fields__:
            raise KeyError(field)
        return getattr(self, field)

    def as_dict(self) -> dict[str, Any]:
        """The same as its JSON from `POST /predict`, in plain dicts and lists."""
        plain: dict[str, Any] = msgspec.to_builtins(self, enc_hook=_as_cause)
        return plain


class Cause(Shape):
    """Why something was not scored."""

    code: str
    message: str


class Target(Shape):
    """A thing that is talked about, and the feeling toward it."""

    text: str
    offset: Offset
    length: Offset
    score: Score
    label: Label


class Reason(Shape):
    """A word, and how far it moved the score."""

    text: str
    offset: Offset
    length: Offset
    weight: float


class Prediction(Shape):
    """A result, or nulls and an `error` for an item with nothing to judge.

    An item of a list has its own `model` only if another model than the list's scored it.
    """

    score: Score | None
    label: Label | None
    probabilities: ByLabel | None
    error: InputError | None = None
    targets: list[Target] | None = None
    mixed: Mixed | None = None
    reasons: list[Reason] | None = None
    model: str | None = None
    model_version: Version | None = None


class SingleAnswer(Shape, kw_only=True):
    """The answer for one text or one GloVe sequence."""

    score: Score
    label: Label
    probabilities: ByLabel
    targets: list[Target] | None = None
    mixed: Mixed | None = None
    reasons: list[Reason] | None = None
    model: str
    model_version: Version


class ListAnswer(Shape):
    """The answer for a list, in its order."""

    predictions: list[Prediction]
    model: str
    model_version: Version


class Segment(Shape):
    """A sentence or a listed turn, and its result. With nothing to judge, it has an `error`."""

    text: str
    speaker: str | None
    start: Seconds | None
    end: Seconds | None
    score: Score | None
    label: Label | None
    probabilities: ByLabel | None
    error: InputError | None = None
    targets: list[Target] | None = None
    mixed: Mixed | None = None
    reasons: list[Reason] | None = None


class Moment(Shape):
    """One of a speaker's strongest sentences."""

    segment: Position
    text: str
    start: Seconds | None
    score: Score
    label: Label


class Speaker(Shape):
    """One speaker's part in a call. It has no result if the model could not judge their words.

    Speech with no name is under a `speaker` of null.
    """

    speaker: str | None
    role: Role | None
    score: Score | None
    label: Label | None
    probabilities: ByLabel | None
    words: Count
    coverage: Coverage
    shares: Annotated[ByLabel, Meta(description="The scored words, by label.")] | None
    opening: Annotated[Score, Meta(description="The roll-up of their first third.")] | None
    closing: Annotated[Score, Meta(description="The roll-up of their last third.")] | None
    change: Annotated[float, Meta(description="`closing` less `opening`.")] | None
    moments: Annotated[list[Moment], Meta(description="Up to three of each sign, strongest first.")]


class Topic(Shape):
    """The targets that name one thing: their mean score, their count by label, and their places."""

    topic: str
    score: Score
    negative: Count
    neutral: Count
    positive: Count
    segments: list[Position]


class TranscriptResult(Shape, kw_only=True):
    """The answer for a call. Its result is null only in a live call with no words to judge yet."""

    score: Score | None
    label: Label | None
    probabilities: ByLabel | None
    coverage: Coverage
    segments: Annotated[list[Segment], Meta(description="In a live call, only the new turns.")]
    speakers: Annotated[list[Speaker], Meta(description="In order of appearance.")]
    topics: Annotated[list[Topic], Meta(description="With `targets`.")] | None = None
    format: Annotated[str, Meta(description="The format that was found.", examples=["webvtt"])]
    columns: Annotated[dict[str, str], Meta(description="A table's, by role.")] | None = None
    skipped: Annotated[dict[str, int], Meta(description="What was not speech, counted by kind.")]
    model: str
    model_version: Version
    state: Annotated[str, Meta(description="Send it with a live call's next turns.")] | None = None


def json_schemas(
    shapes: Iterable[Any], ref_template: str = "#/components/schemas/{name}"
) -> tuple[tuple[dict[str, Any], ...], dict[str, Any]]:
    """The JSON Schema of each shape, and the named schemas that those refer to."""
    cause = {"$ref": ref_template.format(name=Cause.__name__)}
    (_, *schemas), named = msgspec.json.schema_components(
        [Cause, *shapes], schema_hook=lambda _error_class: cause, ref_template=ref_template
    )
    return tuple(schemas), named


def _as_cause(error: object) -> Cause:
    if not isinstance(error, MctnError):
        raise NotImplementedError(f"An answer cannot hold a {type(error).__name__}.")
    return Cause(error.code, error.message)


# Takes a shape, or dicts and lists of them. An error anywhere in it becomes its code and message.
to_json = msgspec.json.Encoder(enc_hook=_as_cause).encode
