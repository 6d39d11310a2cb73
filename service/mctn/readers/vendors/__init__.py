"""The JSON of speech recognisers. The models list what we use of each maker's schema."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field, ValidationError

from mctn.errors import InputError
from mctn.readers.columns import USUAL_NAMES
from mctn.readers.tables import find_column
from mctn.readers.turn import Reading, Turn
from mctn.readers.vendors.amazon import Amazon
from mctn.readers.vendors.deepgram import Deepgram
from mctn.readers.vendors.spans import Record, Span, turns_of, without_utterances


class _Whisper(Record):
    text: str | None = None
    # Hugging Face's pipeline calls them chunks.
    segments: list[Span] | None = Field(None, validation_alias=AliasChoices("segments", "chunks"))
    words: list[Span] | None = None

    def turns(self) -> list[Turn]:
        return turns_of(self.segments or without_utterances(self.text, self.words))


class _WhisperCppSegment(Record):
    text: str
    start: float = Field(validation_alias=AliasPath("offsets", "from"))
    end: float = Field(validation_alias=AliasPath("offsets", "to"))


class _WhisperCpp(Record):
    transcription: list[_WhisperCppSegment]

    def turns(self) -> list[Turn]:
        return [Turn(s.text, None, s.start / 1000, s.end / 1000) for s in self.transcription]


class _AssemblyAI(Record):
    text: str | None = None
    utterances: list[Span] | None = Field(
        None, validation_alias=AliasChoices("utterances", "sentences", "paragraphs")
    )
    words: list[Span] | None = None

    def turns(self) -> list[Turn]:
        turns = turns_of(self.utterances or without_utterances(self.text, self.words))
        for turn in turns:
            turn.start, turn.end = (time and time / 1000 for time in (turn.start, turn.end))
        return turns


def read_vendor(document: dict[str, Any]) -> Reading | None:
    """The turns of a recogniser's result, or None if the document is not one."""
    name = _maker(document)
    if name is None:
        return None
    if str(document.get("status")).lower() in ("error", "failed", "queued", "processing"):
        raise InputError("empty_input", f"The {name} job failed or had not finished.")
    try:
        return Reading(name, _interleaved(_SCHEMAS[name].model_validate(document).turns()))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(
            "broken_file", f"The {name} JSON is broken at {place}: {fault['msg'].lower()}."
        ) from None


def _interleaved(turns: list[Turn]) -> list[Turn]:
    """Speakers in time order. Each one's words keep their own order, even where times overlap."""
    reached: dict[str | None, float] = {}

    def time(turn: Turn) -> float:
        reached[turn.speaker] = max(reached.get(turn.speaker, 0), turn.start or 0)
        return reached[turn.speaker]

    return turns if any(turn.start is None for turn in turns) else sorted(turns, key=time)


_ONLY_TEXT = {"text", "language", "duration", "task", "usage", "logprobs", "x_groq"}
_SCHEMAS: dict[str, type[_Whisper | _WhisperCpp | _AssemblyAI | Deepgram | Amazon]] = {
    "whisper": _Whisper,
    "whisperx": _Whisper,
    "whisper.cpp": _WhisperCpp,
    "assemblyai": _AssemblyAI,
    "deepgram": Deepgram,
    "amazon-transcribe": Amazon,
}


def _maker(document: dict[str, Any]) -> str | None:
    results = document.get("results")
    if isinstance(results, dict) and results.keys() & {"channels", "utterances"}:
        return "deepgram"
    if isinstance(results, dict) and results.keys() & {"transcripts", "items", "audio_segments"}:
        return "amazon-transcribe"
    if "offsets" in _first(document.get("transcription")):
        return "whisper.cpp"
    if "timestamp" in _first(document.get("chunks")):
        return "whisper"
    segment, word = _first(document.get("segments")), _first(document.get("words"))
    # Other programs also call their turns segments, with clock times or a role for the speaker.
    own_speaker = find_column(list(segment), USUAL_NAMES["speaker"]) is not None
    own = ":" in str(segment.get("start")) or (own_speaker and "speaker" not in segment)
    if (segment.keys() >= {"text", "start"} and not own) or "word" in word:
        return "whisperx" if "word_segments" in document or "speaker" in segment else "whisper"
    if document.get("segments") == [] and document.keys() & {"text", "language"}:
        return "whisper"
    if "text" in document and document.keys() <= _ONLY_TEXT:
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
