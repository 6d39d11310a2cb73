"""The requests and answers of the routes that score, as OpenAPI describes them.

The routes parse with msgspec, for speed. The schemathesis test holds the two together.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from mctn.schema import MAX_SCORE
from mctn.server.schemas import Cause
from mctn.server.transcript_schemas import ByLabel, Label, TranscriptAnswer, Turn
from mctn.text.glove import GLOVE_WIDTH

Score = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE, description="CMU-MOSI's scale.")]
GloveRow = Annotated[list[float], Field(min_length=GLOVE_WIDTH, max_length=GLOVE_WIDTH)]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str | None = Field(None, description="A name from /models.")


class TextRequest(_Request):
    text: str


class TextsRequest(_Request):
    texts: list[str]


class GloveRequest(_Request):
    glove: list[GloveRow] = Field(min_length=1, description="A GloVe 840B vector for each word.")


class GloveListRequest(_Request):
    glove: list[list[GloveRow]] = Field(min_length=1, description="Sequences of any lengths.")


class TranscriptRequest(_Request):
    transcript: list[Turn] | str = Field(description="A list of turns, or a file's contents.")


class PredictRequest(
    RootModel[TextRequest | TextsRequest | GloveRequest | GloveListRequest | TranscriptRequest]
):
    pass


class FileRequest(BaseModel):
    file: bytes = Field(
        description="A transcript, or an .npy array.", json_schema_extra={"format": "binary"}
    )


class _Answer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str
    model_version: str = Field(description="Changes when the weights do.")


class SingleAnswer(_Answer):
    score: Score
    label: Label
    probabilities: ByLabel


class ListItem(BaseModel):
    """An item with nothing to judge has nulls and an `error`."""

    score: Score | None
    label: Label | None
    probabilities: ByLabel | None
    error: Cause | None = None


class ListAnswer(_Answer):
    predictions: list[ListItem]


class PredictAnswer(RootModel[TranscriptAnswer | ListAnswer | SingleAnswer]):
    pass


class InferenceInput(BaseModel):
    name: Literal["text", "glove"]
    shape: list[int]
    datatype: Literal["BYTES", "FP16", "FP32", "FP64"]
    data: list[Any] = Field(description="Flat or nested, in row-major order.")


class InferenceOutputChoice(BaseModel):
    name: Literal["score", "label", "probabilities", "error"]


class InferenceRequest(BaseModel):
    inputs: list[InferenceInput] = Field(min_length=1, max_length=1)
    outputs: list[InferenceOutputChoice] | None = None
    id: str | None = None


class InferenceOutput(BaseModel):
    name: str
    shape: list[int]
    datatype: str
    data: list[float | str | None]


class InferenceAnswer(BaseModel):
    model_name: str
    model_version: str
    outputs: list[InferenceOutput]
    id: str | None = None
