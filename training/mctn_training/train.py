"""`mctn train`: from a recipe and data to a run folder."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from statistics import mean

import torch
from torch import Tensor

import mctn
from mctn.bundle import Bundle
from mctn_training.artefact import RUN_MODEL, RUN_RECIPE, Artefact
from mctn_training.batches import Collator, by_length, standardisers
from mctn_training.calibration import calibrate
from mctn_training.errors import TrainingError
from mctn_training.files import replacing
from mctn_training.loop import Epoch, fit, training_device
from mctn_training.metrics import correlation
from mctn_training.mixture import Mixture
from mctn_training.networks.mctn import Scorer, Translators
from mctn_training.networks.objective import Objective
from mctn_training.recipe import TRANSLATION_LOSSES, Recipe
from mctn_training.rows import Row
from mctn_training.teacher import teacher_scores

_CHECKPOINT = "checkpoint.pt"


def train(recipe: Recipe, data: Path, run: Path, teachers: Sequence[Path] = ()) -> Artefact:
    """Train, or go on from the run's checkpoint. Teachers' scores are cached beside the run."""
    _check_folder(run, recipe)
    torch.manual_seed(recipe.seed)
    origin = Artefact.starting(recipe, data)
    start = origin.complete()
    normaliser, tokenizer = start.text_readers()
    mixture = Mixture(recipe, data, normaliser, partial(_teach, tuple(teachers), run.parent))
    scales = standardisers([row for pool in mixture.pools for row in pool], recipe.targets)
    translators = None
    scorer = start.scorer()
    if scales and any(recipe.optimisation.losses[name] for name in TRANSLATION_LOSSES):
        widths = {name: scale.width for name, scale in scales.items()}
        translators = Translators(start.recipe.network.width, recipe.targets, widths)
    collate = Collator(normaliser, tokenizer, scales, training_device())
    objective = Objective(scorer, translators, [corpus.weight for corpus in recipe.corpus])
    objective.to(collate.device)
    with replacing(run / RUN_RECIPE) as temporary:
        temporary.write_text(recipe.model_dump_json(indent=2), encoding="utf-8")
    _check_rows(run, mixture)

    @lru_cache(maxsize=1)
    def epochs(number: int) -> Epoch:
        rng = random.Random(f"{recipe.seed} {number}")
        rows = mixture.epoch(number)
        ids = [collate.ids(row.text, rng if recipe.augment else None) for row in rows]
        batches = by_length(ids, recipe.optimisation.batch_size)
        rng.shuffle(batches)
        return [partial(collate, [rows[i] for i in b], [ids[i] for i in b]) for b in batches]

    by_rating: dict[float, dict[str, list[float]]] = {}

    def validate() -> float:
        scores = _predict(scorer, collate, mixture)
        rating = mean(_correlations(mixture, scores).values())
        by_rating[rating] = scores
        return rating

    # With one epoch there is nothing to choose between.
    choosing = mixture.validation and recipe.optimisation.epochs > 1
    ratings = fit(
        objective,
        epochs,
        validate if choosing else None,
        recipe.optimisation,
        recipe.seed,
        run / _CHECKPOINT,
    )
    scores = by_rating.get(max(ratings, default=0)) or _predict(scorer, collate, mixture)
    trained = _holding(_measured(start, mixture, scores), scorer, published=origin.is_adapter)
    with replacing(run / RUN_MODEL) as folder:
        trained.write(folder)
        trained.seal(folder)
    return trained


def _check_folder(run: Path, recipe: Recipe) -> None:
    record = run / RUN_RECIPE
    if record.exists():
        if Recipe.model_validate_json(record.read_bytes()) != recipe:
            raise TrainingError(f"{run} holds a run of another recipe. Choose a new folder.")
    elif run.exists() and any(run.iterdir()):
        raise TrainingError(f"{run} is not empty, and is not a run. Choose a new folder.")


def _check_rows(run: Path, mixture: Mixture) -> None:
    """A checkpoint would count its steps as done on rows that it never saw."""
    record, fingerprint = run / "rows.sha256", mixture.fingerprint()
    if record.exists() and (run / _CHECKPOINT).exists() and record.read_text() != fingerprint:
        raise TrainingError(
            f"{run} holds a run on other rows, labels or teacher's scores. Choose a new folder."
        )
    with replacing(record) as temporary:
        temporary.write_text(fingerprint)


def _teach(
    teachers: tuple[Path, ...], beside: Path, name: str, texts: Sequence[str]
) -> list[float | None]:
    return teacher_scores(_teacher(teachers, name), texts, beside / "teacher-scores")


@cache
def _teacher(teachers: tuple[Path, ...], name: str) -> mctn.Model:
    given = {Bundle.open(path).manifest.name: path for path in teachers}
    return mctn.load(given.get(name, name))


@torch.no_grad()
def _predict(scorer: Scorer, collate: Collator, mixture: Mixture) -> dict[str, list[float]]:
    def scores(rows: Sequence[Row]) -> list[float]:
        result = torch.zeros(len(rows))
        ids = [collate.ids(row.text) for row in rows]
        for batch in by_length(ids, 32):
            result[batch] = scorer(collate.pad([ids[index] for index in batch])).cpu()
        return result.tolist()

    return {name: scores(rows) for name, rows in mixture.validation.items()}


def _correlations(mixture: Mixture, scores: dict[str, list[float]]) -> dict[str, float]:
    return {
        name: correlation(scores[name], [row.true_value for row in rows])
        for name, rows in mixture.validation.items()
    }


def _measured(start: Artefact, mixture: Mixture, scores: dict[str, list[float]]) -> Artefact:
    """Calibrated on the validation rows, with its correlation on each corpus."""
    if not scores:
        return replace(start, scores={})
    classes = [row.true_class for rows in mixture.validation.values() for row in rows]
    pooled = [score for corpus in scores.values() for score in corpus]
    measured = _correlations(mixture, scores)
    measured["mean"] = mean(measured.values())
    return replace(
        start,
        calibration=calibrate(pooled, classes, start.calibration),
        scores={f"validation_correlation/{n}": round(value, 4) for n, value in measured.items()},
    )


def _holding(artefact: Artefact, scorer: Scorer, *, published: bool) -> Artefact:
    """With the scorer's weights, less the frozen ones if they are the `published` ones."""
    weights: dict[str, Tensor] = {n: w.cpu().contiguous() for n, w in scorer.state_dict().items()}
    transformer = artefact.recipe.network.transformer
    if transformer and transformer.adapter_layers and published:
        trained = {name for name, weight in scorer.named_parameters() if weight.requires_grad}
        return replace(artefact, weights={name: weights[name] for name in trained}, subwords=None)
    return replace(artefact, weights=weights)
