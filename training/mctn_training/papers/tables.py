"""Results as Markdown tables."""

from collections.abc import Sequence

from mctn_training.papers.results import MEASURES, Result, sign_test, summary
from mctn_training.papers.study import Entry


def markdown(rows: Sequence[dict[str, str]]) -> str:
    """A column that no row fills is left out."""
    columns = [key for key in rows[0] if any(row[key] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[key] for key in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def results_table(entries: Sequence[Entry], results: Sequence[Result]) -> str:
    rows = []
    reference = None
    for entry, result in zip(entries, results, strict=True):
        measures = result.measures()
        row = {"Model": entry.name}
        for name, (heading, _, _) in MEASURES.items():
            row[heading] = summary(name, measures[name]) if name in measures else ""
        row["Published"] = " / ".join(map(str, entry.published))
        if entry.reference:
            reference, row["Sign test"] = result, "reference"
        else:
            row["Sign test"] = _p(sign_test(result, reference)) if reference else ""
        rows.append(row)
    return markdown(rows)


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
