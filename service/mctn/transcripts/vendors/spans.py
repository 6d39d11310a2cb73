"""Timed words and utterances, which every recogniser has under its own names."""

from collections.abc import Sequence

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field

from mctn.transcripts.turn import Turn


class Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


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
    # Some list their words without the punctuation that the text has.
    written = (text or "").split()
    if len(written) == len(words):
        pairs = list(zip(words, written, strict=True))
        if all(word.text.strip().lower() in form.lower() for word, form in pairs):
            for word, form in pairs:
                word.text = form
    return words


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
