"""`mctn reproduce`: train what a study still lacks, then write its tables and figures."""

import json
from collections.abc import Iterable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mctn_training.files import replacing
from mctn_training.papers import figures
from mctn_training.papers.experiment import Experiment
from mctn_training.papers.results import Result, best_test_accuracy, validation_measures
from mctn_training.papers.runs import Run, Runs
from mctn_training.papers.study import Section, read_study
from mctn_training.papers.tables import results_table, search_table

_QUICK = ("data.videos = 5", "optimisation.epochs = 1")
_METHOD = "Each ± is a standard deviation over seeds."
_QUICK_WARNING = (
    "**A quick check of five videos a split, for one epoch. Its figures mean nothing.**"
)
_DIAGNOSIS_WARNING = (
    "**The diagnosis columns are not results.** They choose the epoch, and then the seed, by test "
    "accuracy, to show how much that kind of selection can add."
)
_FIGURES = {"tsne": figures.tsne, "robustness": figures.robustness}

# A row of a table: its recipe, and each of its measures with each seed.
Record = dict[str, Any]


def reproduce(
    paper: str,
    data: Path,
    out: Path,
    seeds: int,
    changes: Sequence[str] = (),
    quick: bool = False,
    diagnose: bool = False,
) -> Path:
    """Returns the Markdown report. Beside it are its figures, and every seed's scores as JSON."""
    study = read_study(paper)
    name = f"{study.name}-quick" if quick else study.name
    sections = [_diagnosed(section) if diagnose else section for section in study.section]
    plan = [(s, s.experiments(changes, _QUICK if quick else ())) for s in sections]
    trained = _train(plan, Runs(data, out, seeds))

    parts = [f"# {study.title}", _QUICK_WARNING if quick else _METHOD, study.note.strip()]
    if changes:
        parts.append(f"Changed from the recipes: {_as_code(changes)}.")
    records = []
    for section, models in zip(sections, trained, strict=True):
        parts += [f"## {section.title}", section.note.strip(), _origin(section, seeds)]
        if section.figure:
            picture = out / f"{name}-{section.figure}.png"
            table = _FIGURES[section.figure](models, picture)
            parts += [f"![{section.title}]({picture.name})", table]
            continue
        rows = [_record(section, model, runs) for model, runs in models.items()]
        parts += _table(section, models, rows)
        records += rows
    if study.differences:
        parts += ["## Differences from the paper", "\n".join(f"- {d}" for d in study.differences)]
    _write(out / f"{name}.json", json.dumps(records, indent=2))
    return _write(out / f"{name}.md", "\n\n".join(filter(None, parts)))


def _diagnosed(section: Section) -> Section:
    plain = not (section.figure or section.watched)
    return section.model_copy(update={"watched": "test"}) if plain else section


def _train(plan: Sequence[tuple[Section, list[Experiment]]], runs: Runs) -> list[figures.Models]:
    """Each section's finished runs."""
    trained: list[figures.Models] = [{row.name: [] for row in s.rows} for s, _ in plan]
    jobs = []
    for (section, experiments), models in zip(plan, trained, strict=True):
        seeds = range(section.seeds_within(runs.seeds))
        for experiment, finished in zip(experiments, models.values(), strict=True):
            runs.folds(experiment)  # So that a missing file stops the study before it has begun.
            jobs += [(seed, experiment, section.watched, finished) for seed in seeds]
    # Seed by seed, so that a stopped study can be reported at once with fewer seeds.
    for seed, experiment, watched, finished in tqdm(sorted(jobs, key=itemgetter(0)), unit="model"):
        finished.append(runs.with_seed(experiment, seed, watched))
    return trained


def _origin(section: Section, seeds: int) -> str:
    """The recipes and the number of seeds that made a table."""
    recipes = dict.fromkeys(row.recipe or section.recipe for row in section.rows)
    shared = f", with {_as_code(section.set)}" if section.set else ""
    return f"Rows start from {_as_code(recipes)}{shared}. Seeds: {section.seeds_within(seeds)}."


def _as_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _record(section: Section, model: str, seeds: list[list[Run]]) -> Record:
    recipe = seeds[0][0].experiment.model_dump()
    record: Record = {"table": section.title, "model": model, "recipe": recipe}
    if section.watched == "valid":
        found = [validation_measures(run) for (run,) in seeds]
        return record | {"split": "valid"} | {key: [m[key] for m in found] for key in found[0]}
    if section.watched == "test":
        record["best_test_accuracy"] = [best_test_accuracy(runs) for runs in seeds]
    return record | Result.of(seeds).measures()


def _table(section: Section, models: figures.Models, records: Sequence[Record]) -> list[str]:
    if section.watched == "valid":
        return [search_table(records)]
    results = [Result.of(seeds) for seeds in models.values()]
    peaks = [record.get("best_test_accuracy", ()) for record in records]
    table = results_table(section.rows, results, peaks)
    return [table, _DIAGNOSIS_WARNING] if section.watched else [table]


def _write(path: Path, text: str) -> Path:
    with replacing(path) as temporary:
        temporary.write_text(f"{text}\n", encoding="utf-8")
    return path
