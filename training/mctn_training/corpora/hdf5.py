"""Readers for CMU-MultimodalSDK's `.csd` files and for the arrays of the MFN release."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from mctn_training.corpora.public import records
from mctn_training.corpora.segments import Segment, unpadded
from mctn_training.errors import TrainingError
from mctn_training.rows import Features, Split

_SPLITS: dict[str, Split] = {"train": "train", "valid": "valid", "test": "test"}
_PAUSE = b"sp"
# This sequence gives each word the next entry's times, so each segment would lose its last word.
_LATE_WORDS = "/CMU_MOSI_ModifiedTimestampedWords/"

Intervals = NDArray[np.float64]


def mfn(folder: Path) -> Iterator[Segment]:
    """Whichever splits are there. The files name no videos, so each row counts as one."""
    present = [split for split in _SPLITS.values() if (folder / f"y_{split}.h5").exists()]
    for split in present or ["train"]:  # With none, the error names a file to look for.
        names = f"y_{split}", f"text_{split}_emb", f"audio_{split}", f"video_{split}"
        rows = zip(*(_array(folder / f"{name}.h5") for name in names), strict=True)
        for number, (truth, text, audio, video) in enumerate(rows):
            yield Segment(
                "",
                split,
                score=float(truth.item()) if truth.size == 1 else None,
                label=int(truth.argmax()) if truth.size > 1 else None,
                features=unpadded(text=text, audio=audio, video=video),
                video=f"{split} {number}",
            )


def _array(path: Path) -> Any:
    with path.open("rb") as stream, h5py.File(stream) as file:
        return file["d1"][()]


def csd(folder: Path, files: Mapping[str, str]) -> Iterator[Segment]:
    """`files` names `words` and `labels`, and any of `audio`, `video` and a table of `folds`."""
    if not {"words", "labels"} <= set(files) <= {"words", "labels", "audio", "video", "folds"}:
        raise TrainingError("data.files needs words and labels, and may have audio, video, folds.")
    splits = {}
    if "folds" in files:
        splits = {row["video_id"]: _SPLITS[row["mode"]] for row in records(folder / files["folds"])}
    with ExitStack() as stack:
        tracks = {}
        for name in sorted(files.keys() - {"folds"}):
            stream = stack.enter_context((folder / files[name]).open("rb"))
            (sequence,) = stack.enter_context(h5py.File(stream)).values()
            tracks[name] = sequence["data"]
        labels, words = tracks.pop("labels"), tracks.pop("words")
        # CMU-MOSEI labels videos that belong to none of its folds.
        for video in (video for video in labels if video in splits or not splits):
            for name, track in {"words": words, **tracks}.items():
                if video not in track:
                    raise TrainingError(f"{files[name]} lacks the labelled video {video}.")
            frames = {name: _in_order(track[video]) for name, track in tracks.items()}
            for score, text, steps in _utterances(labels[video], words[video]):
                features = {name: _word_means(*frames[name], steps) for name in frames}
                split = splits.get(video, "train")
                yield Segment(text, split, score=score, features=features, video=video)


def _utterances(labels: Any, timed_words: Any) -> Iterator[tuple[float, str, Intervals]]:
    """Each labelled span, with the words whose middle falls in it and their times."""
    words, times = _in_order(timed_words)
    if timed_words.name.startswith(_LATE_WORDS):
        words, times = words[1:], times[:-1]
    middles = times.mean(axis=1)
    for label, span in zip(*_in_order(labels), strict=True):
        inside = (words[:, 0] != _PAUSE) & (span[0] <= middles) & (middles < span[1])
        text = b" ".join(words[inside, 0]).decode()
        yield float(label[0]), text, times[inside] if inside.any() else span[None]


def _in_order(track: Any) -> tuple[Any, Intervals]:
    intervals = track["intervals"][()]
    order = np.argsort(intervals[:, 0], kind="stable")
    return track["features"][()][order], intervals[order]


def _word_means(frames: Features, times: Intervals, words: Intervals) -> Features:
    """Per word, the mean of the finite values in the frames that overlap it, or else NaN."""
    firsts = np.searchsorted(times[:, 1], words[:, 0], side="right")
    lasts = np.searchsorted(times[:, 0], words[:, 1], side="left")
    means = np.full((len(words), frames.shape[1]), np.nan, np.float32)
    for mean, first, last in zip(means, firsts, lasts, strict=True):
        finite = np.isfinite(span := frames[first:last])
        counts = finite.sum(axis=0)
        np.divide(span.sum(axis=0, where=finite), counts, out=mean, where=counts > 0)
    return means
