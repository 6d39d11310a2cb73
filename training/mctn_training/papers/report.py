"""`mctn reproduce`: train what a study still lacks, then write its tables and figures."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from tqdm import tqdm

from mctn_training.files import replacing
from mctn_training.papers import figures
from mctn_training.papers.results import Result
from mctn_training.papers.runs import Runs
from mctn_training.papers.study import read_study
from mctn_training.papers.tables import results_table

_QUICK = ("data.videos = 5", "optimisation.epochs = 1")
_QUICK_WARNING = (
    "**A quick check of five videos a split, for one epoch. Its figures mean nothing.**"
)
_FIGURES = {"tsne": figures.tsne, "robustness": figures.robustness}


def reproduce(
    paper: str, data: Path, out: Path, seeds: int, changes: Sequence[str] = (), quick: bool = False
) -> Path:
    """Returns the Markdown report. Beside it are its figures, and every seed's scores as JSON."""
    study = read_study(paper)
    name = f"{study.name}-quick" if quick else study.name
    plan = [
        section.experiments([*changes, *(_QUICK if quick else ())]) for section in study.section
    ]
    runs = Runs(data, out, seeds)
    everything = [experiment for experiments in plan for experiment in experiments]
    for experiment in everything:  # So that a missing file stops the study before it has begun.
        runs.folds(experiment)
    # Seed by seed, so that a stopped study can be reported at once with fewer seeds.
    for seed, experiment in tqdm(list(product(range(seeds), everything)), unit="model"):
        runs.with_seed(experiment, seed)

    method = f"Test scores as mean ± standard deviation over seeds, here {seeds}."
    parts = [f"# {study.title}", _QUICK_WARNING if quick else method]
    if changes:
        parts.append(f"Changed from the recipes: {', '.join(f'`{c}`' for c in changes)}.")
    records = []
    for section, experiments in zip(study.section, plan, strict=True):
        parts += [f"## {section.title}", section.note.strip()]
        models = {row.name: runs.of(e) for row, e in zip(section.rows, experiments, strict=True)}
        if section.figure:
            picture = out / f"{name}-{section.figure}.png"
            table = _FIGURES[section.figure](models, picture)
            parts += [f"![{section.title}]({picture.name})", table]
            continue
        results = [Result.of(model) for model in models.values()]
        parts.append(results_table(section.rows, results))
        records += [
            {"table": section.title, "model": model, "recipe": recipe.model_dump()}
            | result.measures()
            for model, recipe, result in zip(models, experiments, results, strict=True)
        ]
    if study.differences:
        parts += ["## Differences from the paper", "\n".join(f"- {d}" for d in study.differences)]
    _write(out / f"{name}.json", json.dumps(records, indent=2))
    return _write(out / f"{name}.md", "\n\n".join(filter(None, parts)))


def _write(path: Path, text: str) -> Path:
    with replacing(path) as temporary:
        temporary.write_text(f"{text}\n", encoding="utf-8")
    return path
