"""Values as the text of CSV and JSON. A spreadsheet shows that CSV as text, and never runs it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

from mctn.readers import ExactNumber
from mctn.schema import LABELS

SEPARATORS = {"csv": ",", "tsv": "\t"}
VERDICT_COLUMNS = ("score", "label", *(f"p_{label}" for label in LABELS))

# Looking at the first character spares most cells the patterns.
_FIRST = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"[=+\-@\t\r]|\s+=")
_NUMBER = re.compile(r"[-+](?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?%?")


def csv_cells(values: Iterable[Any]) -> list[str]:
    """Values as cells, with an apostrophe before any that a spreadsheet would run."""
    cells = [value if isinstance(value, str) else text_of(value) for value in values]
    return [
        f"'{cell}"
        if cell[:1] in _FIRST and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
        else cell
        for cell in cells
    ]


def csv_text(rows: Iterable[Sequence[str]], style: str) -> str:
    """Rows of `csv_cells` as lines of "csv" or "tsv"."""
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=SEPARATORS[style]).writerows(rows)
    return text.getvalue()


def text_of(value: Any) -> str:
    """Any value in one cell of text. A list or an object is its JSON."""
    if isinstance(value, bool | list | tuple | dict):
        return json_text(value, ascii_only=False)
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def json_text(value: Any, ascii_only: bool = True) -> str:
    """JSON with every number as it was written, and even half an emoji as it was."""
    if isinstance(value, ExactNumber | Decimal):
        return str(value)
    members = []
    if isinstance(value, dict):
        for key, member in value.items():
            members.append(f"{json_text(key, ascii_only)}: {json_text(member, ascii_only)}")
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list | tuple):
        for member in value:
            members.append(json_text(member, ascii_only))
        return f"[{', '.join(members)}]"
    return _ENCODERS[ascii_only](value)


def _json_string(value: Any) -> str:
    return value.isoformat() if isinstance(value, date | time) else text_of(value)


_ENCODERS = {
    ascii_only: json.JSONEncoder(ensure_ascii=ascii_only, default=_json_string).encode
    for ascii_only in (True, False)
}


def flat_cells(answer: dict[str, Any], columns: Iterable[str]) -> list[Any]:
    """One of our own answers under a table's columns, with its numbers to four decimals."""
    flat = answer | {"error": answer.get("error", {}).get("message")}
    for key, prefix in (("probabilities", "p"), ("shares", "share")):
        flat |= {f"{prefix}_{label}": part for label, part in (answer.get(key) or {}).items()}
    for moment in reversed(answer.get("moments", [])):
        flat[f"most_{moment['label']}"] = moment["text"]
    for key, number in (("targets", "score"), ("reasons", "weight")):
        flat[key] = "; ".join(f"{x['text']} ({x[number]:+z.2f})" for x in answer.get(key, []))
    if "skipped" in answer:
        flat["skipped"] = sum(answer["skipped"].values())
    # Adding zero turns -0.0 into 0.0.
    return [round(v, 4) + 0.0 if isinstance(v, float) else v for v in map(flat.get, columns)]


def detail_columns(include: Sequence[str]) -> list[str]:
    """The columns that `--include` adds."""
    return [*["targets", "mixed"] * ("targets" in include), *["reasons"] * ("reasons" in include)]
