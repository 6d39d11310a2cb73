"""The shapes of a transcript's request and answer, for OpenAPI."""

from typing import Literal

from pydantic import BaseModel, Field

from mctn.server.schemas import Cause

Label = Literal["negative", "neutral", "positive"]


class Turn(BaseModel):
    text: str
    speaker: str | None = None
    start: float | None = Field(None, description="Seconds.")
    end: float | None = Field(None, description="Seconds.")


class ByLabel(BaseModel):
    negative: float
    neutral: float
    positive: float


class Segment(Turn):
    score: float | None
    label: Label | None
    probabilities: ByLabel | None
    error: Cause | None = Field(None, description="Only on a segment with no score.")


class Moment(BaseModel):
    segment: int = Field(description="A position in `segments`, from 0.")
    text: str
    start: float | None
    score: float
    label: Label


class Speaker(BaseModel):
    speaker: str | None
    score: float | None = Field(description="Null if none of their segments has a score.")
    label: Label | None
    probabilities: ByLabel | None
    words: int = Field(description='Without sentences such as "yeah" and "okay".')
    shares: ByLabel | None = Field(description="The part of those words under each label.")
    opening: float | None = Field(description="The roll-up of their first third.")
    closing: float | None = Field(description="The roll-up of their last third.")
    change: float | None = Field(description="`closing` less `opening`.")
    moments: list[Moment] = Field(description="Up to three of each sign, strongest first.")


class TranscriptAnswer(BaseModel):
    score: float = Field(description="A roll-up in which neutral talk counts for little.")
    label: Label
    probabilities: ByLabel
    segments: list[Segment]
    speakers: list[Speaker]
    format: str = Field(description="The format that was found.", examples=["webvtt"])
    skipped: dict[str, int] = Field(description="What was not speech, counted by kind.")
    model: str
    model_version: str
