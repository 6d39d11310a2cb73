"""CMU-MOSI and MELD as `mctn download` leaves them, with one vector per utterance."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mctn_training.corpora.public import mosi, records
from mctn_training.corpora.public import mosi_utterance_features as audio_and_video
from mctn_training.corpora.segments import Segment
from mctn_training.rows import CLASSES, Split

EMOTIONS = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
_HALVES: tuple[Split, ...] = ("train", "test")
_MELD_FILES: dict[Split, str] = {"train": "train", "valid": "dev", "test": "test"}


def mosi_folds(data: Path) -> Iterator[Segment]:
    """The standard folds. Only train rows have audio and video, since those leak elsewhere."""
    return iter(_mosi(data).values())


def mosi_poria(data: Path) -> Iterator[Segment]:
    """The 1,447 / 752 split of Poria et al., with their text vectors and binary labels."""
    folder = data / "mosi/utterances"
    segments, features = _mosi(data), audio_and_video(data)
    with (folder / "transcripts.csv").open(encoding="utf-8", newline="") as file:
        names = [cells[0] for cells in csv.reader(file)]
    for half in _HALVES:
        numbers, vectors = (
            np.loadtxt(folder / name, np.float32, delimiter=",", quotechar='"')
            for name in (f"text_{half}.csv", f"text/text_{half}0.csv")
        )
        for number, vector in zip(numbers[:, 0], vectors, strict=True):
            name = names[int(number)]
            segments[name].split, segments[name].label = half, int(vector[-1])
            segments[name].features = features[name] | {"text": vector[None, :-1]}
    return iter(segments.values())


def _mosi(data: Path) -> dict[str, Segment]:
    """By `<video>_<clip>`, in time order."""
    places = [(row["video_id"], int(row["clip_id"])) for row in records(data / "mosi/label.csv")]
    return {
        f"{video}_{clip}": Segment(
            row.text, row.split, score=row.score, features=row.features, video=video
        )
        for (video, clip), row in sorted(zip(places, mosi(data), strict=True), key=lambda p: p[0])
    }


def meld(data: Path, label: str) -> Iterator[Segment]:
    """Audio is the prosody table's figures, NaN where it has a gap or lacks the utterance."""
    for split, name in _MELD_FILES.items():
        prosody = {
            row.pop("filename"): np.array([[cell or "nan" for cell in row.values()]], np.float32)
            for row in records(data / f"meld/{name}_prosody.csv")
        }
        absent = np.full_like(next(iter(prosody.values())), np.nan)
        turns = {
            (int(row["Dialogue_ID"]), int(row["Utterance_ID"])): row
            for row in records(data / f"meld/{name}_sent_emo.csv")
        }
        for (dialogue, turn), row in sorted(turns.items()):
            emotion, sentiment = EMOTIONS.index(row["Emotion"]), CLASSES[row["Sentiment"]]
            yield Segment(
                row["Utterance"],
                split,
                label=emotion if label == "emotion" else sentiment,
                features={"audio": prosody.get(f"dia{dialogue}_utt{turn}.wav", absent)},
                video=f"{name} {dialogue}",
            )
