"""The answer for a transcript: each segment, each speaker, and the whole."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mctn.answers import item_answer
from mctn.conversation import old_speakers as rollup
from mctn.conversation.transcript import Transcript, read_transcript
from mctn.errors import InputError
from mctn.model import Model
from mctn.schema import Prediction


@dataclass(slots=True)
class SegmentResult:
    text: str
    speaker: str | None
    start: float | None
    end: float | None
    score: float | None
    label: str | None
    probabilities: dict[str, float] | None
    error: InputError | None


@dataclass
class SpeakerResult:
    speaker: str | None
    score: float | None
    label: str | None
    probabilities: dict[str, float] | None
    words: int
    shares: dict[str, float] | None
    opening: float | None
    closing: float | None
    change: float | None
    moments: list[dict[str, Any]]


@dataclass
class TranscriptResult:
    score: float | None
    label: str | None
    probabilities: dict[str, float] | None
    segments: list[SegmentResult]
    speakers: list[SpeakerResult]
    format: str
    skipped: dict[str, int]
    model: str
    model_version: str

    def as_dict(self) -> dict[str, Any]:
        """What `POST /predict` answers."""
        segments = [
            {"text": s.text, "speaker": s.speaker, "start": s.start, "end": s.end}
            | item_answer(Prediction(s.score, s.label, s.probabilities, s.error))
            for s in self.segments
        ]
        speakers = [dict(vars(speaker)) for speaker in self.speakers]
        return vars(self) | {"segments": segments, "speakers": speakers}


def predict_transcript(
    model: Model,
    source: str | os.PathLike[str] | Sequence[Mapping[str, Any]],
    columns: Mapping[str, str] | None = None,
) -> TranscriptResult:
    """Score the call in a file, given its path, or a list of turns."""
    if isinstance(source, str) and "\n" in source:
        raise InputError("invalid_transcript", "Expected a path or a list of turns, not contents.")
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        transcript = read_transcript(path.read_bytes(), filename=path.name, columns=columns)
    else:
        transcript = read_transcript(source)
    return summarise(transcript, model.predict([s.text for s in transcript.segments]), model)


def summarise(
    transcript: Transcript, predictions: Sequence[Prediction], model: Model
) -> TranscriptResult:
    """Roll up one prediction for each segment. Raises InputError if none has a score."""
    segments = []
    counted: list[rollup.Scored] = []
    by_speaker: dict[str | None, list[rollup.Scored]] = {}
    heard = set()
    for index, (turn, p) in enumerate(zip(transcript.segments, predictions, strict=True)):
        segments.append(
            SegmentResult(
                turn.text,
                turn.speaker,
                turn.start,
                turn.end,
                p.score,
                p.label,
                p.probabilities,
                p.error,
            )
        )
        own = by_speaker.setdefault(turn.speaker, [])
        if p.score is not None and p.label is not None:
            heard.add(turn.speaker)
            if scored := rollup.weigh(index, turn, p.score, p.label):
                counted.append(scored)
                own.append(scored)
    if not heard:
        if any(p.error and p.error.code == "not_english" for p in predictions):
            raise InputError("not_english", "The transcript does not look like English.")
        raise InputError("empty_input", "The transcript has no words to judge.")
    overall = model.calibration.predict(rollup.roll_up(counted))
    speakers = [
        _speaker(name, sentences, model)
        if name in heard
        else SpeakerResult(name, None, None, None, 0, None, None, None, None, [])
        for name, sentences in by_speaker.items()
    ]
    return TranscriptResult(
        *(overall.score, overall.label, overall.probabilities, segments, speakers),
        *(transcript.format, transcript.skipped, model.name, model.version),
    )


def _speaker(name: str | None, sentences: list[rollup.Scored], model: Model) -> SpeakerResult:
    verdict = model.calibration.predict(rollup.roll_up(sentences))
    return SpeakerResult(
        name,
        verdict.score,
        verdict.label,
        verdict.probabilities,
        words=sum(sentence.words for sentence in sentences),
        shares=rollup.shares(sentences),
        moments=rollup.moments(sentences),
        **rollup.trend(sentences),
    )
