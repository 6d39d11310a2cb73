"""MCTN's two figures. Each function saves its picture and returns its numbers as a table."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score
from torch import Tensor

from mctn_training.networks.recurrent import attend
from mctn_training.papers.folds import Example
from mctn_training.papers.results import Result, summary
from mctn_training.papers.runs import Run, inputs_of, predict, truth
from mctn_training.papers.tables import markdown

# Each model's runs, by seed and then by fold.
Models = dict[str, list[list[Run]]]
Damage = Callable[[Example, float, torch.Generator], Example]


def noisy(example: Example, spread: float, rng: torch.Generator) -> Example:
    return _changed(example, lambda steps: steps + spread * torch.randn(steps.shape, generator=rng))


def missing(example: Example, share: float, rng: torch.Generator) -> Example:
    """Features are standardised, so zero stands in the training mean for what is lost."""
    return _changed(example, torch.zeros_like) if torch.rand(1, generator=rng) < share else example


def _changed(example: Example, change: Callable[[Tensor], Tensor]) -> Example:
    features = {k: steps if k == "T" else change(steps) for k, steps in example.features.items()}
    return example._replace(features=features)


# The axis, the heading for the worst level, the damage and its levels.
_DAMAGES: list[tuple[str, str, Damage, Sequence[float]]] = [
    ("Noise on audio and video (standard deviations)", "Noise of 8", noisy, (0, 1, 2, 4, 8)),
    ("Share of utterances without audio and video", "All missing", missing, (0, 0.33, 0.67, 1)),
]


def robustness(models: Models, path: Path) -> str:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    rows = {name: {"Model": name} for name in models}
    panels = figure.subplots(1, len(_DAMAGES), sharey=True)
    for axes, (label, worst, damage, levels) in zip(panels, _DAMAGES, strict=True):
        for name, seeds in models.items():
            results = [Result.of(seeds, partial(_damaged, damage, level)) for level in levels]
            curve = [result.measures()["accuracy"] for result in results]
            rows[name]["Intact"] = summary("accuracy", curve[0])
            rows[name][worst] = summary("accuracy", curve[-1])
            percent = 100 * np.array(curve)
            axes.plot(levels, percent.mean(axis=1), marker="o", label=name)
            axes.fill_between(levels, percent.min(axis=1), percent.max(axis=1), alpha=0.15)
        axes.set_xlabel(label)
    panels[0].set_ylabel("Accuracy (%): mean and range of seeds")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=100)
    return markdown(list(rows.values()))


def _damaged(damage: Damage, level: float, run: Run) -> Tensor:
    if not level:
        return run.outputs()
    rng = torch.Generator().manual_seed(0)
    return predict(run.network(), [damage(example, level, rng) for example in run.fold.test])


def tsne(models: Models, path: Path) -> str:
    """Drawn for the first seed. The silhouette is taken before t-SNE, which distorts distances."""
    figure = Figure(figsize=(3.3 * len(models), 3.4), layout="constrained")
    rows = []
    panels = figure.subplots(1, len(models), squeeze=False)[0]
    for axes, (name, seeds) in zip(panels, models.items(), strict=True):
        joints = [_joint(runs[0]) for runs in seeds]
        positive = truth(seeds[0][0].fold.test).numpy() >= 0
        projection = TSNE(perplexity=min(30, len(positive) / 4), max_iter=500, random_state=0)
        points = projection.fit_transform(joints[0].numpy())
        axes.scatter(*points[~positive].T, s=6, color="tab:red", label="negative")
        axes.scatter(*points[positive].T, s=6, color="tab:blue", label="positive")
        axes.set(title=name, xticks=[], yticks=[])
        silhouettes = [silhouette_score(joint, positive) for joint in joints]
        rows.append({"Model": name, "Silhouette by sign": summary("correlation", silhouettes)})
    panels[0].legend()
    figure.savefig(path, dpi=100)
    return markdown(rows)


@torch.no_grad()
def _joint(run: Run) -> Tensor:
    """Each test utterance's joint representation, averaged over its steps."""
    network = run.network()
    joints = (network.joint(batch.features)[0] for batch in inputs_of(network, run.fold.test))
    return torch.cat([attend(torch.zeros_like(j.values[..., 0]), j) for j in joints]).cpu()
