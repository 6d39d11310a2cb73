"""The JSON of speech recognisers. The models list what we use of each maker's schema."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from mctn.errors import InputError
from mctn.transcripts.turn import Reading, Turn, in_time_order


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class _Span(_Record):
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
    start: float | None = Field(default=None, validation_alias=AliasChoices("start", "start_time"))
    end: float | None = Field(default=None, validation_alias=AliasChoices("end", "end_time"))
    words: "list[_Span] | None" = None


class _Whisper(_Record):
    text: str | None = None
    segments: list[_Span] | None = None
    words: list[_Span] | None = None

    def turns(self) -> list[Turn]:
        return _turns(self.segments or _whole(self.text, self.words))


class _AssemblyAI(_Record):
    text: str | None = None
    utterances: list[_Span] | None = Field(
        None, validation_alias=AliasChoices("utterances", "sentences", "paragraphs")
    )
    words: list[_Span] | None = None

    def turns(self) -> list[Turn]:
        turns = _turns(self.utterances or _whole(self.text, self.words))
        for turn in turns:
            turn.start, turn.end = (time and time / 1000 for time in (turn.start, turn.end))
        return turns


class _DeepgramChannel(_Record):
    alternatives: list[_Span]


class _DeepgramResults(_Record):
    channels: list[_DeepgramChannel] = []
    utterances: list[_Span] | None = None


class _Deepgram(_Record):
    results: _DeepgramResults

    def turns(self) -> list[Turn]:
        spans = self.results.utterances or [
            span.model_copy(update={"channel": str(number)})
            for number, channel in enumerate(self.results.channels)
            for best in channel.alternatives[:1]
            for span in _whole(best.text, best.words)
        ]
        several = len({span.channel for span in spans}) > 1
        for span in spans:
            parts = {"Channel": span.channel if several else None, "Speaker": span.speaker}
            span.speaker = ", ".join(f"{kind} {n}" for kind, n in parts.items() if n) or None
            span.channel = None
        return _turns(spans)


class _AmazonContent(_Record):
    content: str


class _AmazonItem(_Record):
    type: str = "pronunciation"
    alternatives: list[_AmazonContent] = Field(min_length=1)
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str | None = None
    channel_label: str | None = None


class _AmazonChannel(_Record):
    channel_label: str
    items: list[_AmazonItem]


class _AmazonChannels(_Record):
    channels: list[_AmazonChannel]


class _AmazonSegment(_Record):
    start_time: float
    speaker_label: str


class _AmazonSpeakers(_Record):
    segments: list[_AmazonSegment] = []


class _AmazonResults(_Record):
    transcripts: list[_Span] = []
    items: list[_AmazonItem] = []
    audio_segments: list[_Span] = []
    channel_labels: _AmazonChannels | None = None
    # A list, one for each channel, when a job has both kinds of label.
    speaker_labels: _AmazonSpeakers | list[_AmazonSpeakers] | None = None


class _Amazon(_Record):
    results: _AmazonResults

    def turns(self) -> list[Turn]:
        results = self.results
        channels = results.channel_labels.channels if results.channel_labels else []
        turns = [word for c in channels for word in self._words(c.items, c.channel_label)]
        turns = turns or self._words(results.items, None)
        if isinstance(results.speaker_labels, _AmazonSpeakers) and results.speaker_labels.segments:
            # Older jobs name the speaker only in a list of times.
            segments = sorted(results.speaker_labels.segments, key=lambda s: s.start_time)
            starts = [segment.start_time for segment in segments]
            for turn in turns:
                segment = segments[max(0, bisect_right(starts, turn.start or 0) - 1)]
                turn.speaker = turn.speaker or segment.speaker_label
        return turns or _turns(results.audio_segments or results.transcripts)

    @staticmethod
    def _words(items: list[_AmazonItem], channel: str | None) -> list[Turn]:
        words: list[Turn] = []
        for item in items:
            text = item.alternatives[0].content
            if item.type == "punctuation" and words:
                words[-1].text += text
            else:
                speaker = item.speaker_label or item.channel_label or channel
                words.append(Turn(text, speaker, item.start_time, item.end_time))
        return words


def read_vendor(document: dict[str, Any]) -> Reading | None:
    """The turns of a recogniser's result, or None if the document is not one."""
    name = _maker(document)
    if name is None:
        return None
    if str(document.get("status")).lower() in ("error", "failed", "queued", "processing"):
        raise InputError("empty_input", f"The {name} job failed or had not finished.")
    try:
        return Reading(name, in_time_order(_READERS[name](document)))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(
            "broken_file", f"The {name} JSON is broken at {place}: {fault['msg'].lower()}."
        ) from None


_READERS: dict[str, Callable[[Any], list[Turn]]] = {
    "whisper": lambda document: _Whisper.model_validate(document).turns(),
    "whisperx": lambda document: _Whisper.model_validate(document).turns(),
    "assemblyai": lambda document: _AssemblyAI.model_validate(document).turns(),
    "deepgram": lambda document: _Deepgram.model_validate(document).turns(),
    "amazon-transcribe": lambda document: _Amazon.model_validate(document).turns(),
}


def _maker(document: dict[str, Any]) -> str | None:
    results = document.get("results")
    if isinstance(results, dict) and results.keys() & {"channels", "utterances"}:
        return "deepgram"
    if isinstance(results, dict) and results.keys() & {"transcripts", "items", "audio_segments"}:
        return "amazon-transcribe"
    segment, word = _first(document.get("segments")), _first(document.get("words"))
    if segment.keys() >= {"text", "start"} or "word" in word:
        return "whisperx" if "word_segments" in document or "speaker" in segment else "whisper"
    if document.get("segments") == [] and document.keys() & {"text", "language"}:
        return "whisper"
    if "text" in document and document.keys() <= {"text", "language", "duration", "task", "usage"}:
        return "whisper"
    marks = {"audio_url", "acoustic_model", "speech_model", "audio_duration", "language_code"}
    spoken = document.keys() & {"text", "utterances", "sentences", "paragraphs"}
    if "text" in word or (spoken and document.keys() & marks):
        return "assemblyai"
    if _first(document.get("utterances")).keys() >= {"text", "start", "confidence"}:
        return "assemblyai"
    return None


def _first(records: Any) -> dict[str, Any]:
    first = records[0] if isinstance(records, list) and records else None
    return first if isinstance(first, dict) else {}


def _whole(text: str | None, words: list[_Span] | None) -> list[_Span]:
    """What there is without a list of utterances: timed words, or else the bare text."""
    if not words:
        return [_Span(text=text or "")]
    # Some list their words without the punctuation that the text has.
    written = (text or "").split()
    if len(written) == len(words):
        pairs = list(zip(words, written, strict=True))
        if all(word.text.strip().lower() in form.lower() for word, form in pairs):
            for word, form in pairs:
                word.text = form
    return words


def _turns(spans: Sequence[_Span]) -> list[Turn]:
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
