"""CSV that a spreadsheet shows as text, and never runs."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from mctn.schema import LABELS, Prediction

VERDICT_COLUMNS = ("score", "label", *(f"p_{label}" for label in LABELS))

# Looking at the first character spares most cells the patterns.
_FIRST = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"[=+\-@\t\r]|\s+=")
_NUMBER = re.compile(r"[-+](?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?%?")


def as_text_cells(cells: Sequence[str]) -> list[str]:
    return [
        f"'{cell}"
        if cell[:1] in _FIRST and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
        else cell
        for cell in cells
    ]


def cell_of(value: Any) -> str:
    """A JSON value in one cell."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def verdict_cells(prediction: Prediction) -> list[str]:
    """The cells under VERDICT_COLUMNS, and then the error."""
    if prediction.probabilities is None:
        return [""] * len(VERDICT_COLUMNS) + [str(prediction.error or "")]
    negative, neutral, positive = prediction.probabilities.values()
    score, label = f"{prediction.score:.4f}", prediction.label or ""
    return [score, label, f"{negative:.4f}", f"{neutral:.4f}", f"{positive:.4f}", ""]


def csv_text(rows: Iterable[Sequence[str]], separator: str) -> str:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()
