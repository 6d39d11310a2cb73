"""Timed words and utterances, which every recogniser has under its own names."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, model_validator

from mctn.readers.turn import Turn


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        """The makers' SDKs write null for what a job did not ask for."""
        if isinstance(fields, dict) and None in fields.values():
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class Span(Record):
    """A word or an utterance. The makers agree on everything but the names."""

    text: str = Field(
        validation_alias=AliasChoices("punctuated_word", "text", "word", "transcript")
    )
    speaker: str | None = Field(
        default=None, validation_alias=AliasChoices("speaker", "speaker_label")
    )
    channel: str | None = Field(
        default=None, validation_alias=AliasChoices("channel", "channel_label")
    )
    start: float | None = Field(
        default=None,
        validation_alias=AliasChoices("start", "start_time", AliasPath("timestamp", 0)),
    )
    end: float | None = Field(
        default=None, validation_alias=AliasChoices("end", "end_time", AliasPath("timestamp", 1))
    )
    words: "list[Span] | None" = None


def without_utterances(text: str | None, words: list[Span] | None) -> list[Span]:
    """What there is without a list of utterances: timed words, or else the bare text."""
    if not words:
        return [Span(text=text or "")]
    # Some list their words without the text's punctuation, and "well-made" as two.
    written = (text or "").split()
    if written == [word.text for word in words]:
        return words
    listed, forms = [_letters(word.text) for word in words], list(map(_letters, written))
    if not written or "".join(listed) != "".join(forms):
        return words
    ends, last = list(accumulate(map(len, listed))), len(words) - 1
    spans = []
    for form, letters, end in zip(written, forms, accumulate(map(len, forms)), strict=True):
        first = min(bisect_right(ends, end - len(letters)), last)
        until = words[max(first, bisect_left(ends, end))].end
        spans.append(words[first].model_copy(update={"text": form, "end": until}))
    return spans


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def turns_of(spans: Sequence[Span]) -> list[Turn]:
    turns = []
    for span in spans:
        speaker = span.speaker or span.channel
        words, written = span.words or [], span.text.split()
        # Words give each sentence its exact times, if they are all there and all timed.
        timed = len(words) == len(written) > 0 and all(word.start is not None for word in words)
        if timed and "[" not in span.text and "(" not in span.text:
            turns += [
                Turn(text, speaker or word.speaker, word.start, word.end)
                for text, word in zip(written, words, strict=True)
            ]
        else:
            turns.append(Turn(span.text, speaker, span.start, span.end))
    return turns
