"""Deepgram's answer for a recording, by speaker or by channel."""

from pydantic import AliasPath, Field

from mctn.readers.turn import Turn
from mctn.readers.vendors.spans import Record, Span, turns_of, without_utterances


class _Paragraph(Record):
    sentences: list[Span]
    speaker: str | None = None


class _Alternative(Span):
    paragraphs: list[_Paragraph] = Field([], validation_alias=AliasPath("paragraphs", "paragraphs"))

    def spans(self) -> list[Span]:
        if self.words or not self.paragraphs:
            return without_utterances(self.text, self.words)
        return [
            sentence.model_copy(update={"speaker": paragraph.speaker})
            for paragraph in self.paragraphs
            for sentence in paragraph.sentences
        ]


class _Channel(Record):
    alternatives: list[_Alternative]


class _Results(Record):
    channels: list[_Channel] = Field(default_factory=list)
    utterances: list[Span] | None = None


class Deepgram(Record):
    results: _Results

    def turns(self) -> list[Turn]:
        spans = self.results.utterances or [
            span.model_copy(update={"channel": str(number)})
            for number, channel in enumerate(self.results.channels)
            for best in channel.alternatives[:1]
            for span in best.spans()
        ]
        several = len({span.channel for span in spans}) > 1
        for span in spans:
            parts = {"Channel": span.channel if several else None, "Speaker": span.speaker}
            span.speaker = ", ".join(f"{kind} {n}" for kind, n in parts.items() if n) or None
            span.channel = None
        return turns_of(spans)
