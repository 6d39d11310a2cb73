"""`mctn train`: from a recipe and data to a run folder."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

import torch

import mctn
from mctn.bundle import Bundle
from mctn_training.anchors import anchors
from mctn_training.artefact import RUN_MODEL, RUN_RECIPE, Artefact
from mctn_training.augment import augment
from mctn_training.batches import Collator, Example, by_length, standardisers
from mctn_training.errors import TrainingError
from mctn_training.files import replacing
from mctn_training.loop import Epoch, fit, has_bf16, training_device
from mctn_training.mixture import Mixture
from mctn_training.networks.mctn import Scorer, Translators
from mctn_training.networks.objective import Objective
from mctn_training.networks.sources import TransformerSource
from mctn_training.reasons import fit_reasons
from mctn_training.recipe import TRANSLATION_LOSSES, Recipe
from mctn_training.rows import Row
from mctn_training.teacher import teach
from mctn_training.validation import Validation

_CHECKPOINT = "checkpoint.pt"
_FIRST = "first"
# A twin is changed this many times as readily as other rows, so that it seldom equals its original.
_TWIN_BOLDNESS = 3
_MOST_ANCHORS = 8000


def train(recipe: Recipe, data: Path, run: Path, teachers: Sequence[Path] = ()) -> Artefact:
    """Train, or go on from the run's checkpoint. Teachers' scores are cached beside the run."""
    _check_folder(run, recipe)
    origin = _origin(recipe, data, run, teachers)
    torch.manual_seed(recipe.seed)
    start = origin.complete()
    network, profile = start.recipe.network, start.profile()
    if recipe.reason_rows and network.profile == "words-1":
        raise TrainingError("reason_rows needs the profile words-2 or written-1.")
    mixture = Mixture(recipe, data, start.lexicon, partial(_teach, tuple(teachers), run.parent))
    scales = standardisers([row for pool in mixture.pools for row in pool], recipe.targets)
    collate = Collator(profile, scales, training_device(), network.class_head)
    scorer = start.scorer()
    objective = Objective(scorer, _translators(start.recipe, collate), recipe.corpus)
    objective.to(collate.device)
    if isinstance(scorer.source, TransformerSource) and has_bf16(collate.device):
        scorer.source.transformer.use_bf16()
    _record(recipe, run)
    _check_rows(run, mixture)

    validation = Validation(recipe, mixture, scorer, collate)
    before = validation.figures(start.calibration) if recipe.start else {}
    if recipe.start and recipe.anchor:
        needed = recipe.anchor * recipe.optimisation.epochs * len(mixture.epoch(0))
        mixture.anchors = anchors(min(round(needed), _MOST_ANCHORS), scorer, collate)
    # With one epoch there is nothing to choose between.
    choosing = mixture.validation and recipe.optimisation.epochs > 1
    fit(
        objective,
        lru_cache(maxsize=1)(partial(_epoch, recipe, mixture, collate)),
        validation.rating if choosing else None,
        recipe.optimisation,
        recipe.seed,
        run / _CHECKPOINT,
    )
    if recipe.reason_rows:
        fit_reasons(start.recipe, mixture, scorer, collate)
    calibration, after = validation.settle(start.calibration)
    scores = {f"start_{name}": value for name, value in before.items()} | after
    trained = _holding(replace(start, calibration=calibration, scores=scores), origin, scorer)
    with replacing(run / RUN_MODEL) as folder:
        trained.write(folder)
        trained.seal(folder)
    return trained


def _origin(recipe: Recipe, data: Path, run: Path, teachers: Sequence[Path]) -> Artefact:
    """What training starts from, which may be a first stage that is trained now."""
    if not recipe.first:
        return Artefact.starting(recipe, data)
    _record(recipe, run)
    if not (run / _FIRST / RUN_MODEL).exists():
        train(recipe.first, data, run / _FIRST, teachers)
    return Artefact.open(run / _FIRST).going_on_with(recipe)


def _record(recipe: Recipe, run: Path) -> None:
    with replacing(run / RUN_RECIPE) as temporary:
        temporary.write_text(recipe.model_dump_json(indent=2), encoding="utf-8")


def _translators(recipe: Recipe, collate: Collator) -> Translators | None:
    widths = {name: scale.width for name, scale in collate.standardisers.items()}
    if not (widths and any(recipe.optimisation.losses[name] for name in TRANSLATION_LOSSES)):
        return None
    return Translators(recipe.network.width, recipe.targets, widths)


def _epoch(recipe: Recipe, mixture: Mixture, collate: Collator, number: int) -> Epoch:
    rng = random.Random(f"{recipe.seed} {number}")

    def examples(row: Row) -> list[Example]:
        if rng.random() < recipe.twins:
            return [collate.example(row), collate.example(augment(row, rng, _TWIN_BOLDNESS))]
        return [collate.example(augment(row, rng) if recipe.augment else row)]

    groups = [examples(row) for row in mixture.epoch(number)]
    longest = [max((example.ids for example in group), key=len) for group in groups]
    batches = by_length(longest, recipe.optimisation.batch_size)
    rng.shuffle(batches)
    return [partial(collate, [groups[index] for index in batch]) for batch in batches]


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


def _teach(teachers: tuple[Path, ...], beside: Path, name: str, rows: Sequence[Row]) -> None:
    teach(_teacher(teachers, name), rows, beside / "teacher-scores")


@cache
def _teacher(teachers: tuple[Path, ...], name: str) -> mctn.Model:
    given = {Bundle.open(path).manifest.name: path for path in teachers}
    return mctn.load(given.get(name, name))


def _holding(artefact: Artefact, origin: Artefact, scorer: Scorer) -> Artefact:
    """With what the scorer learnt, and without the frozen weights that can be fetched again."""
    frozen = {name for name, weight in scorer.named_parameters() if not weight.requires_grad}
    learnt = {n: w.cpu().contiguous() for n, w in scorer.state_dict().items() if n not in frozen}
    transformer = artefact.recipe.network.transformer
    if transformer and transformer.adapter_layers and origin.is_adapter:
        return replace(artefact, weights=origin.weights | learnt, subwords=None)
    return replace(artefact, weights=artefact.weights | learnt)
