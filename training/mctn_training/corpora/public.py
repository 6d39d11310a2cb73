"""Readers for the public corpora, in the layouts that docs/data.md lists."""

import csv
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mctn_training.identities import NAMES, RELIGIONS
from mctn_training.rows import CLASSES, Features, Row, Split, hold_out

SPLITS: dict[str, Split] = {"train": "train", "valid": "valid", "dev": "valid", "test": "test"}
_SST_SCORES = (-2.5, -1.4, 0.0, 1.4, 2.5)
_STAGE_DIRECTION = re.compile(r"\((?:umm|uhh|stutters?| ?LAUGHTER ?)\)|\{[^}]*\}|\[inaudible\]")
_PLACEHOLDERS = {"NAME": NAMES, "PERSON": NAMES, "RELIGION": RELIGIONS, "LOCATION": ["town"]}
_PLACEHOLDER = re.compile(rf"\[({'|'.join(_PLACEHOLDERS)})\]")


def records(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def mosi(data: Path) -> Iterator[Row]:
    """The video vectors leak labels, so only train rows get any, and only as targets."""
    features = mosi_utterance_features(data)
    for record in records(data / "mosi/label.csv"):
        row = Row(record["text"], SPLITS[record["mode"]], score=float(record["label"]))
        if row.split == "train":
            row.features = features[f"{record['video_id']}_{record['clip_id']}"]
        yield row


def mosi_utterance_features(data: Path) -> dict[str, dict[str, Features]]:
    """One audio and one video step for each `<video>_<clip>`."""
    folder = data / "mosi/utterances"
    with (folder / "transcripts.csv").open(encoding="utf-8", newline="") as file:
        segments = [cells[0] for cells in csv.reader(file)]
    features: dict[str, dict[str, Features]] = {segment: {} for segment in segments}
    for half in ("train", "test"):
        numbers = _numbers(folder / f"text_{half}.csv")[:, 0].astype(int)
        for modality in ("audio", "video"):
            vectors = _numbers(folder / modality / f"{modality}_{half}0.csv")[:, None, :-1]
            for number, vector in zip(numbers, vectors, strict=True):
                features[segments[number]][modality] = vector
    return features


def _numbers(path: Path) -> Features:
    return np.loadtxt(path, np.float32, delimiter=",", quotechar='"')


def mosei(data: Path) -> Iterator[Row]:
    for record in records(data / "mosei/label.csv"):
        text = _STAGE_DIRECTION.sub(" ", record["text"])
        yield Row(text, SPLITS[record["mode"]], score=float(record["label"]))


def meld(data: Path) -> Iterator[Row]:
    for split in ("train", "dev", "test"):
        for record in records(data / f"meld/{split}_sent_emo.csv"):
            yield Row(record["Utterance"], SPLITS[split], label=CLASSES[record["Sentiment"]])


def sst(data: Path) -> Iterator[Row]:
    for split in ("train", "dev", "test"):
        for tree in (data / f"sst/{split}.txt").read_text(encoding="utf-8").splitlines():
            *_, (text, grade) = _phrases(tree)
            yield Row(text, SPLITS[split], score=_SST_SCORES[grade])


def sst_phrases(data: Path) -> Iterator[Row]:
    trees = (data / "sst/train.txt").read_text(encoding="utf-8").splitlines()
    grades = {text: grade for tree in trees for text, grade in _phrases(tree)}
    return (Row(text, score=_SST_SCORES[grade]) for text, grade in grades.items())


def _phrases(tree: str) -> Iterator[tuple[str, int]]:
    """Each node of a bracketed tree with its grade, the root last."""
    words: list[str] = []
    open_nodes: list[tuple[int, int]] = []
    for grade, word in re.findall(r"\((\d)|\)|([^()\s]+)", tree):
        if grade:
            open_nodes.append((len(words), int(grade)))
        elif word:
            words.append({"-LRB-": "(", "-RRB-": ")"}.get(word, word))
        else:
            start, node_grade = open_nodes.pop()
            yield re.sub(r" (?=n't|'[a-z])", "", " ".join(words[start:])), node_grade


def dynasent(data: Path) -> Iterator[Row]:
    for part in ("round1_dev", "round2_dev"):
        with (data / f"dynasent/{part}.jsonl").open(encoding="utf-8") as file:
            for record in map(json.loads, file):
                text = record["sentence"]
                yield Row(text, hold_out(text, 0.15), label=CLASSES[record["gold_label"]])


def slue(data: Path) -> Iterator[Row]:
    for record in records(data / "labelled/slue_voxceleb.csv"):
        yield Row(record["text"], hold_out(record["speaker"], 0.2), label=CLASSES[record["label"]])


def labelled(name: str, data: Path) -> Iterator[Row]:
    choose = random.Random(0).choice
    for record in records(data / f"labelled/{name}.csv"):
        text = _PLACEHOLDER.sub(lambda match: choose(_PLACEHOLDERS[match[1]]), record["text"])
        split = SPLITS[record["split"]] if "split" in record else hold_out(text, 0.05)
        row = Row(text, split, label=CLASSES[record["label"]])
        if (rationale := record.get("rationale")) and (start := text.find(rationale)) >= 0:
            row.rationale = (start, start + len(rationale))
        yield row


def unlabelled(name: str, data: Path) -> Iterator[Row]:
    for record in records(data / f"unlabelled/{name}.csv"):
        yield Row(record["text"], hold_out(record["text"], 0.02))
