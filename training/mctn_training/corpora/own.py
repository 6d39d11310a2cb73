"""A user's own labelled table: text, with labels or scores, and any audio and video."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mctn.errors import InputError
from mctn.readers import TEXT_COLUMNS, find_column, open_table
from mctn.schema import MAX_SCORE
from mctn_training.errors import TrainingError
from mctn_training.rows import CLASSES, Features, Row, Split, hold_out

_LABEL_COLUMNS = ("label", "gold_label", "sentiment", "class", "polarity")
_STAR_COLUMNS = ("stars", "rating")
_TARGET_COLUMNS = (*_LABEL_COLUMNS, *_STAR_COLUMNS, "score")
_SCORE_PER_STAR = 1.25  # So that one and five stars match the extremes of SST.
_SPLIT_COLUMNS = ("split", "mode", "fold")
_CLASS_NAMES = CLASSES | {name[:3]: index for name, index in CLASSES.items()}
_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    "test": "test",
}


@dataclass(frozen=True)
class _Table:
    path: Path
    columns: list[str]
    lines: list[tuple[int, list[str]]]

    def column(self, names: Sequence[str]) -> list[str] | None:
        at = find_column(self.columns, names)
        return None if at is None else [cells[at].strip() for _, cells in self.lines]

    def choosing(self, role: str, name: str) -> "_Table":
        """With this column as the only one that could be the `text`, or the `label`."""
        chosen = find_column(self.columns, [name])
        if chosen is None:
            raise self.missing(name)
        rivals = _TARGET_COLUMNS if role == "label" else ("text",)
        kept = role == "label" and find_column([name], rivals) is not None
        names = ["" if find_column([one], rivals) is not None else one for one in self.columns]
        names[chosen] = self.columns[chosen] if kept else role
        return replace(self, columns=names)

    def fault(self, index: int, cause: str) -> TrainingError:
        return TrainingError(f"{self.path}, line {self.lines[index][0]}: {cause}.")

    def missing(self, what: str) -> TrainingError:
        return TrainingError(
            f"{self.path} has no {what} column. It has: {', '.join(self.columns)}."
        )


def read_tables(paths: Sequence[Path]) -> list[Row]:
    """Tables to train on. If none has validation rows, a tenth of the training rows are those."""
    rows = []
    for path in paths:
        # A file given alone is meant for training, whatever its name.
        words = re.findall("[a-z]+", path.stem.lower()) if len(paths) > 1 else []
        rows += read_labelled(path, next((_SPLITS[w] for w in words if w in _SPLITS), "train"))
    if all(row.split != "valid" for row in rows):
        for row in rows:
            if row.split == "train":
                row.split = hold_out(row.text.lower(), 0.1)
    return rows


def read_labelled(
    path: Path, split: Split = "train", columns: Mapping[str, str] | None = None
) -> list[Row]:
    """`split` is that of every row, when the table has no split column.

    `columns` may name the `text` and the `label` column.
    """
    columns = columns or {}
    try:
        with open_table(path, (*columns.values(), *_LABEL_COLUMNS, "score")) as source:
            table = _Table(path, source.header, list(source))
    except InputError as error:
        raise TrainingError(f"{path}: {error}") from None
    for role, name in columns.items():
        table = table.choosing(role, name)
    texts = table.column(TEXT_COLUMNS)
    if texts is None:
        raise table.missing("text")
    rows = [Row(text, split) for text in texts]
    _add_targets(table, rows)
    for index, name in enumerate(table.column(_SPLIT_COLUMNS) or []):
        if name.lower() not in _SPLITS:
            raise table.fault(index, "the split must be train, valid or test")
        rows[index].split = _SPLITS[name.lower()]
    for modality in ("audio", "video"):
        for index, vectors in _vectors(table, modality):
            rows[index].features[modality] = vectors
    return rows


def _add_targets(table: _Table, rows: list[Row]) -> None:
    labels, scores = _target_columns(table)
    if labels and all(_number(cell) is not None for cell in labels if cell):
        labels, scores = _numeric_labels(table, labels, scores)
    if labels is None and scores is None:
        scores = _stars_as_scores(table)
    for index, row in enumerate(rows):
        if labels and labels[index]:
            row.label = _CLASS_NAMES.get(labels[index].lower())
            if row.label is None:
                raise table.fault(index, "the label must be negative, neutral or positive")
        if scores and scores[index]:
            row.score = _number(scores[index])
            if row.score is None or not abs(row.score) <= MAX_SCORE:
                raise table.fault(index, "the score must be a number from -3 to 3")
        if row.label is None and row.score is None:
            raise table.fault(index, "the row has neither a label nor a score")


def _target_columns(table: _Table) -> tuple[list[str] | None, list[str] | None]:
    """The labels and scores, which in `mctn predict`'s output may be the model's own.

    Its scores are never targets, and its labels only if there are no others: they were corrected.
    """
    scored = table.column(["p_negative"]) is not None
    models = {name for name in ("label", "score") if scored and not table.column([f"mctn_{name}"])}
    labels = table.column([name for name in _LABEL_COLUMNS if name not in models])
    scores = None if "score" in models else table.column(["score"])
    if not (labels or scores or table.column(_STAR_COLUMNS)):
        labels = table.column(["label"])
    return labels, scores


def _numeric_labels(
    table: _Table, cells: list[str], scores: list[str] | None
) -> tuple[list[str] | None, list[str] | None]:
    """A label column of numbers, as class names or as scores."""
    values = {value for value in map(_number, cells) if value is not None}
    if values <= {-1, 0, 1}:
        names = {-1.0: "negative", 0.0: "neutral" if -1 in values else "negative", 1.0: "positive"}
        return [cell and names[_number(cell) or 0] for cell in cells], scores
    if min(values) >= 0:
        raise TrainingError(
            f"{table.path} has labels from {min(values):g} to {max(values):g}, which could mean "
            "several things. Write negative, neutral and positive, or name the column `score` "
            "(-3 to 3) or `stars` (1 to 5)."
        )
    return None, scores or cells


def _stars_as_scores(table: _Table) -> list[str]:
    cells = table.column(_STAR_COLUMNS)
    if cells is None:
        raise table.missing("label, score or stars")
    stars = [_number(cell) or 0 for cell in cells]
    for index, count in enumerate(stars):
        if not 1 <= count <= 5:
            raise table.fault(index, "stars must be a number from 1 to 5")
    return [str((count - 3) * _SCORE_PER_STAR) for count in stars]


def _vectors(table: _Table, modality: str) -> Iterator[tuple[int, Features]]:
    """From one column of lists or `.npy` paths, or from numbered columns such as `audio_0`."""
    cells = table.column([modality])
    if cells is None:
        numbered = re.compile(rf"\s*{modality}[_ ]?\d+\s*", re.IGNORECASE)
        places = [at for at, name in enumerate(table.columns) if numbered.fullmatch(name)]
        cells = [" ".join(row[at].replace(",", ".") for at in places) for _, row in table.lines]
    for index, cell in enumerate(map(str.strip, cells)):
        if not cell:
            continue
        try:
            if cell.endswith(".npy"):
                values = np.load(table.path.parent / cell)
            else:
                values = json.loads(cell) if "[" in cell and "," in cell else _loose_list(cell)
            vectors = np.atleast_2d(np.asarray(values, np.float32))
            if vectors.ndim != 2 or not vectors.size:
                raise ValueError
        except (OSError, EOFError, ValueError, TypeError):
            forms = "numbers, a list of steps, or the path of an .npy file"
            raise table.fault(index, f"the {modality} cell must hold {forms}") from None
        yield index, vectors


def _loose_list(cell: str) -> list[str]:
    return re.split(r"[\s,;]+", cell.strip("[] "))


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
