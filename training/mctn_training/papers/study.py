"""A study: the tables and figures of one paper, whose every row is a recipe with a few changes."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from mctn_training.errors import TrainingError
from mctn_training.papers.experiment import RECIPES, Experiment, read_experiment
from mctn_training.papers.runs import Watched
from mctn_training.recipe import Settings

STUDIES = Path(__file__).parent / "studies"


class Entry(Settings):
    name: str
    # A variant and its modalities, such as "cyclic T V A".
    model: str | None = None
    recipe: str | None = None
    set: tuple[str, ...] = ()
    # In the order of results.MEASURES.
    published: tuple[float, ...] = ()
    # The sign test compares each row with the nearest reference above it.
    reference: bool = False


class Section(Settings):
    title: str
    note: str = ""
    recipe: str
    # Changes that every row shares.
    set: tuple[str, ...] = ()
    figure: Literal["tsne", "robustness"] | None = None
    # "valid" makes it a search, which shows no test score. "test" adds the diagnosis.
    watched: Watched = None
    # At most this many, where rows are costly.
    seeds: PositiveInt | None = None
    rows: list[Entry]

    def seeds_within(self, asked: int) -> int:
        return min(asked, self.seeds or asked)

    def experiments(self, changes: Sequence[str], limits: Sequence[str] = ()) -> list[Experiment]:
        """One for each row. Only `limits` override a row's own changes, which it compares."""
        experiments = []
        for row in self.rows:
            own = list(row.set)
            if row.model:
                variant, _, modalities = row.model.partition(" ")
                own += [f"model.variant = '{variant}'", f"model.modalities = '{modalities}'"]
            in_order = [*self.set, *changes, *own, *limits]
            experiments.append(read_experiment(row.recipe or self.recipe, in_order))
        return experiments


class Study(Settings):
    name: str
    title: str
    note: str = ""
    differences: tuple[str, ...] = ()
    section: list[Section]


def read_study(name_or_path: str) -> Study:
    """A paper or its search, by name. A recipe, by name or path, is a study of one row."""
    papers, recipes = (sorted(p.stem for p in d.glob("*.toml")) for d in (STUDIES, RECIPES))
    if name_or_path in papers:
        content = tomllib.loads((STUDIES / f"{name_or_path}.toml").read_text(encoding="utf-8"))
        return Study(name=name_or_path, **content)
    if name_or_path not in recipes and not Path(name_or_path).is_file():
        raise TrainingError(
            f"{name_or_path} is not a study ({', '.join(papers)}), a TOML file "
            f"or a packaged recipe ({', '.join(recipes)})."
        )
    name = Path(name_or_path).stem
    section = Section(title="Test results", recipe=name_or_path, rows=[Entry(name=name)])
    return Study(name=name, title=name, section=[section])
