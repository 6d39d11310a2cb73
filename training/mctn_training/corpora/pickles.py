"""Readers for the pickles of MMSA, of MISA and MMIM, and of declare-lab's conv-emotion."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import numpy as np

from mctn_training.corpora.segments import Segment, unpadded
from mctn_training.corpora.unpickler import read_pickle
from mctn_training.errors import TrainingError
from mctn_training.rows import Features, Split

_MISA_FILES: dict[Split, str] = {"train": "train.pkl", "valid": "dev.pkl", "test": "test.pkl"}
_SEGMENT_ID = re.compile(r"(.+)(?:\$_\$|\[)(\d+)\]?")


def mmsa(path: Path) -> Iterator[Segment]:
    """Aligned or unaligned."""
    content = read_pickle(path)
    for split in get_args(Split):
        fold = content[split]
        for row in sorted(range(len(fold["id"])), key=lambda row: _place(fold["id"][row])):
            yield Segment(
                _text(fold["raw_text"][row]),
                split,
                score=_first(fold["regression_labels"][row]),
                features=_mmsa_features(fold, row),
                video=_place(fold["id"][row])[0],
            )


def _mmsa_features(fold: dict[str, Any], row: int) -> dict[str, Features]:
    text, audio, video = (fold[key][row] for key in ("text", "audio", "vision"))
    if "text_bert" in fold:  # BERT's vectors for padding are not zero; this is its mask.
        text = text[: int(fold["text_bert"][row][1].sum())]
    if "audio_lengths" not in fold:
        return unpadded(text=text) | unpadded(audio=audio, video=video)
    audio = audio[: max(1, int(fold["audio_lengths"][row]))]
    video = video[: max(1, int(fold["vision_lengths"][row]))]
    return unpadded(text=text) | unpadded(audio=audio) | unpadded(video=video)


def misa(path: Path) -> Iterator[Segment]:
    """A folder of train.pkl, dev.pkl and test.pkl, or one such file to cross-validate on."""
    files: dict[Split, Path] = {"train": path}
    if path.is_dir():
        files = {split: path / name for split, name in _MISA_FILES.items()}
    for split, file in files.items():
        entries = sorted(read_pickle(file), key=lambda entry: _place(entry[2]))
        for (_, video, audio, words), label, name in entries:
            yield Segment(
                " ".join(map(_text, words)),
                split,
                score=_first(label),
                features={"audio": np.asarray(audio, "f"), "video": np.asarray(video, "f")},
                video=_place(name)[0],
            )


def conv_emotion(path: Path, label: str) -> Iterator[Segment]:
    """IEMOCAP or MELD, which has sentiment labels in the place of video."""
    _, _, labels, text, audio, *rest = read_pickle(path)
    vectors = {"text": text, "audio": audio}
    if isinstance(rest[1], dict):
        vectors["video"], sentences, train, test = rest
        if label != "emotion":
            raise TrainingError(f"{path} has emotions only. Set data.label to emotion.")
    else:
        sentences, train, test, sentiments = rest
        labels = labels if label == "emotion" else sentiments
    splits: dict[Split, Any] = {"train": train, "test": test}
    for split, dialogues in splits.items():
        for dialogue in sorted(dialogues):
            for turn, sentence in enumerate(sentences[dialogue]):
                yield Segment(
                    _text(sentence),
                    split,
                    label=int(labels[dialogue][turn]),
                    features={
                        name: np.asarray(values[dialogue][turn], "f")[None]
                        for name, values in vectors.items()
                    },
                    video=str(dialogue),
                )


def _place(segment_id: Any) -> tuple[str, int]:
    """The video and the position in it, from `video$_$3` or `video[3]`."""
    match = _SEGMENT_ID.fullmatch(name := _text(segment_id))
    return (match[1], int(match[2])) if match else (name, 0)


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _first(label: Any) -> float:
    """CMU-MOSEI follows the sentiment with six emotions."""
    return float(np.ravel(label)[0])
