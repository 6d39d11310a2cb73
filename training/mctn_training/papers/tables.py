"""Results as Markdown tables."""

import json
from collections.abc import Sequence
from typing import Any

from mctn_training.papers.results import MEASURES, Result, sign_test, summary
from mctn_training.papers.study import Entry


def markdown(rows: Sequence[dict[str, str]]) -> str:
    """A column that no row fills is left out."""
    columns = [key for key in rows[0] if any(row[key] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[key] for key in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def results_table(
    entries: Sequence[Entry], results: Sequence[Result], peaks: Sequence[Sequence[float]]
) -> str:
    """`peaks` has each seed's best test accuracy for each row, or nothing without a diagnosis."""
    rows = []
    reference = None
    for entry, result, peak in zip(entries, results, peaks, strict=True):
        measures = result.measures()
        row = {"Model": entry.name}
        for name, (heading, _, _) in MEASURES.items():
            row[heading] = summary(name, measures[name]) if name in measures else ""
        row["Published"] = " / ".join(map(str, entry.published))
        if entry.reference:
            reference, row["Sign test"] = result, "reference"
        else:
            row["Sign test"] = _p(sign_test(result, reference)) if reference else ""
        if peak:
            row["Diagnosis: best test epoch"] = summary("accuracy", peak)
            row["Diagnosis: of the best seed"] = summary("accuracy", [max(peak)])
        rows.append(row)
    return markdown(rows)


def search_table(records: Sequence[dict[str, Any]]) -> str:
    """A column for each setting that differs between the rows, then their validation scores."""
    recipes = [_flat(record["recipe"]) for record in records]
    varied = [key for key in recipes[0] if any(r.get(key) != recipes[0][key] for r in recipes)]
    return markdown(
        [
            {"Model": record["model"]}
            | {f"`{key}`": json.dumps(recipe.get(key)).strip('"') for key in varied}
            | {
                "Kept epoch": ", ".join(map(str, record["epoch"])),
                "Validation error": summary("mae", record["error"]),
                "Validation accuracy": summary("accuracy", record["accuracy"]),
            }
            for record, recipe in zip(records, recipes, strict=True)
        ]
    )


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    """The data, model and training settings, each under the last part of its name."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if key != "encoder":  # It has its own `layers`, `heads` and `dropout`.
            flat |= _flat(value) if isinstance(value, dict) else {key: value}
    return flat


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
