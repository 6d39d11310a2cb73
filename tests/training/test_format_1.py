"""What users stored with release 0.1.0. Everything in format_1/ was made by commit d07caf7."""

import io
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

import mctn
from mctn_training.corpora import is_own
from mctn_training.export import export
from mctn_training.recipe import read_recipe
from mctn_training.train import train

STORED = Path(__file__).with_name("format_1")
ANSWERS = json.loads((STORED / "answers.json").read_text())


def assert_answers_as_released(bundle, name, tolerance=2e-3):
    texts = ANSWERS[name]
    predictions = mctn.load(bundle, "cpu").predict(list(texts))
    for prediction, (score, label) in zip(predictions, texts.values(), strict=True):
        assert (prediction.score, prediction.label) == (pytest.approx(score, abs=tolerance), label)


# Integer kernels round differently from one CPU to another.
@pytest.mark.parametrize(("name", "tolerance"), [("words", 2e-3), ("transformer", 0.05)])
def test_a_bundle_answers_as_it_did_and_exports_again(name, tolerance, tmp_path):
    assert_answers_as_released(STORED / name, name, tolerance)
    export(STORED / name, tmp_path / "again")
    assert_answers_as_released(tmp_path / "again", name, tolerance)


@pytest.mark.parametrize(("name", "tolerance"), [("fast", 2e-3), ("base", 0.05)])
def test_a_copy_of_a_released_model_answers_as_it_did(name, tolerance, tmp_path):
    command = ["git", "archive", f"d07caf7:models/mctn_models/{name}"]
    archive = subprocess.run(command, capture_output=True, cwd=STORED.parents[2], check=False)
    if archive.returncode:
        pytest.skip("This checkout does not have the release in its history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    assert_answers_as_released(tmp_path, name, tolerance)


def test_a_finished_run_exports(tmp_path):
    export(STORED / "run", tmp_path / "bundle")
    assert_answers_as_released(tmp_path / "bundle", "words")


def test_a_stopped_run_resumes(tiny_data, tmp_path):
    run = shutil.copytree(STORED / "stopped-run", tmp_path / "run")
    resumed = train(read_recipe(STORED / "recipes/tiny.toml"), tiny_data, run)
    assert resumed.scores["validation_correlation/mean"] > 0.9


@pytest.mark.parametrize("recipe", ["finetune", STORED / "recipes/finetune.toml"])
@pytest.mark.parametrize("start", ["words", "transformer", "run"])
def test_fine_tuning_starts_from_a_bundle_or_a_run(start, recipe, tiny_data, tmp_path):
    changes = [f"start = '{STORED / start}'", "optimisation.epochs = 1"]
    train(read_recipe(recipe, changes), tiny_data / "talk.csv", tmp_path / "run")
    export(tmp_path / "run", tmp_path / "bundle")
    predictions = mctn.load(tmp_path / "bundle").predict(["my trip is awful", "my trip is great"])
    assert [prediction.label for prediction in predictions] == ["negative", "positive"]


@pytest.mark.parametrize("name", ["fast", "large-first", "large-second"])
def test_a_recipe_keeps_its_corpora_and_its_way_of_reading_text(name):
    recipe = read_recipe(STORED / f"recipes/{name}.toml")
    assert (recipe.network.profile, recipe.network.class_head) == ("words-1", False)
    assert not any(is_own(corpus.name) for corpus in recipe.corpus)
