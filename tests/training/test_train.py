import shutil
import subprocess
import sys
import time

import pytest
import torch

from mctn_training.artefact import Artefact
from mctn_training.batches import Collator, standardisers
from mctn_training.corpora import read_corpus
from mctn_training.errors import TrainingError
from mctn_training.loop import fit
from mctn_training.mixture import Mixture
from mctn_training.networks.mctn import Translators
from mctn_training.networks.objective import Objective
from mctn_training.recipe import RECIPES, Optimisation, read_recipe
from mctn_training.rows import Row
from mctn_training.train import train


def losses_for(recipe, data, keep=lambda row: True):
    start = Artefact.starting(recipe, data).complete()
    rows = read_corpus("talk.csv", data)
    scales = standardisers(rows, recipe.targets)
    collate = Collator(start.profile(), scales, torch.device("cpu"))
    widths = {name: scale.width for name, scale in scales.items()}
    scorer = start.scorer()
    objective = Objective(
        scorer, Translators(recipe.network.width, recipe.targets, widths), recipe.corpus
    )
    rows = list(filter(keep, rows))[::7]
    return scorer, objective(collate([[collate.example(row)] for row in rows]))


@pytest.mark.parametrize("transformer", [False, True])
@pytest.mark.parametrize("loss", ["translation", "cycle", "second_translation", "score", "label"])
def test_each_loss_reaches_the_source_encoder(
    tiny_data, tiny_recipe, tiny_transformer, transformer, loss
):
    scorer, losses = losses_for(tiny_recipe(*[tiny_transformer] * transformer), tiny_data)
    losses[loss].backward()
    lowest = scorer.source.transformer.layers[0].qkv if transformer else scorer.source.hidden
    assert lowest.weight.grad.abs().sum() > 0
    assert scorer.first.rnn.weight_ih_l0.grad.abs().sum() > 0


def test_a_loss_applies_only_where_its_target_exists(tiny_data, tiny_recipe):
    def audio_and_class_only(row):
        return set(row.features) == {"audio"} and row.score is None

    _, losses = losses_for(tiny_recipe(), tiny_data, audio_and_class_only)
    assert {name for name, loss in losses.items() if loss > 0} == {"label", "second_translation"}


def test_a_killed_run_resumes_to_the_same_weights(tiny_data, tiny_recipe, tmp_path):
    changes = ["optimisation.checkpoint_seconds=0", "optimisation.patience=9", "augment=true"]
    arguments = ["train", tiny_data / "tiny.toml", "--data", tiny_data, "--out", tmp_path / "run"]
    arguments += [f"--set={change}" for change in changes]
    command = [sys.executable, "-c", "from mctn.cli import main; main()", *arguments]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "run/checkpoint.pt").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    with pytest.raises(TrainingError, match="has not finished"):
        Artefact.open(tmp_path / "run")
    resumed = train(tiny_recipe(*changes), tiny_data, tmp_path / "run")
    unbroken = train(tiny_recipe(*changes), tiny_data, tmp_path / "unbroken")
    # Softmax ignores this bias, so only rounding error moves it.
    del resumed.weights["head.attention.bias"], unbroken.weights["head.attention.bias"]
    torch.testing.assert_close(resumed.weights, unbroken.weights, atol=1e-3, rtol=0)


def test_training_stops_early_and_keeps_the_best_epoch():
    class Drift(torch.nn.Linear):
        def forward(self, _):
            return {"loss": self.bias.sum()}

    network, ratings, seen = Drift(1, 1), iter([0.1, 0.5, 0.4, 0.3, 0.9]), []

    def validate():
        seen.append(network.bias.item())
        return next(ratings)

    history = fit(network, lambda _: [list], validate, Optimisation(epochs=5, patience=2), 0)
    assert history == [0.1, 0.5, 0.4, 0.3]
    assert network.bias.item() == seen[1] != seen[-1]


def test_a_run_folder_is_never_taken_over(tiny_run, tiny_data, tiny_recipe):
    with pytest.raises(TrainingError, match="another recipe"):
        train(tiny_recipe("seed=1"), tiny_data, tiny_run)
    with pytest.raises(TrainingError, match="not empty"):
        train(tiny_recipe(), tiny_data, tiny_data)


def test_a_run_is_not_resumed_on_changed_rows(tiny_data, tiny_recipe, tmp_path):
    data, recipe = (
        shutil.copytree(tiny_data, tmp_path / "data"),
        tiny_recipe("optimisation.epochs=1"),
    )
    train(recipe, data, tmp_path / "run")
    table = data / "talk.csv"
    table.write_text(table.read_text().replace("neutral", "negative"))
    read_corpus.cache_clear()
    with pytest.raises(TrainingError, match="other rows"):
        train(recipe, data, tmp_path / "run")


def test_a_student_learns_from_cached_teacher_scores(tiny_data, tiny_recipe, tiny_bundle, tmp_path):
    recipe = tiny_recipe("corpus = [{name = 'talk.csv', weight = 0, teacher = 'tiny'}]")
    student = train(recipe, tiny_data, tmp_path / "student", [tiny_bundle])
    assert student.scores["validation_correlation/mean"] > 0.85
    assert len(list(tmp_path.glob("teacher-scores/tiny-*.sqlite"))) == 1


def test_held_out_sentences_are_not_trained_on_in_any_spelling(tmp_path, tiny_recipe):
    rows = ["I DIDNT LIKE IT,-2,train", "fine,1,train", '"I didn\'t, um, like it.",-2,test']
    (tmp_path / "talk.csv").write_text("\n".join(["text,score,split", *rows]))
    mixture = Mixture(tiny_recipe(), tmp_path, [], None)
    assert [row.text for row in mixture.epoch(0)] == ["fine"]


def test_no_composed_text_is_made_from_a_held_out_sentence(tiny_recipe, tmp_path, monkeypatch):
    rows = [
        Row("It is dull.", "test", 0),
        Row("fine"),
        Row("it is not dull", parts=("it is dull",)),
    ]
    monkeypatch.setattr("mctn_training.mixture.read_corpus", lambda *_: rows)
    mixture = Mixture(tiny_recipe(), tmp_path, [], None)
    assert [row.text for row in mixture.epoch(0)] == ["fine"]


def test_a_later_stage_goes_on_to_rows_that_the_first_did_not_see(tiny_data, tiny_recipe):
    def epoch(number, skip):
        recipe = tiny_recipe(f"corpus = [{{name = 'talk.csv', rows = 20, skip = {skip}}}]")
        return {row.text for row in Mixture(recipe, tiny_data, [], None).epoch(number)}

    assert epoch(0, skip=20) == epoch(1, skip=0)
    assert epoch(0, skip=20).isdisjoint(epoch(0, skip=0))


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.toml")))
def test_packaged_recipes_are_valid(name):
    assert read_recipe(name).corpus


def test_setting_one_loss_leaves_the_others(tiny_recipe):
    losses = tiny_recipe("optimisation.losses.cycle=0").optimisation.losses
    assert losses == Optimisation().losses | {"cycle": 0}


def test_a_misspelt_setting_is_named(tiny_recipe):
    with pytest.raises(TrainingError, match="the losses are"):
        tiny_recipe("optimisation.losses.cycel=0")
    with pytest.raises(TrainingError, match=r"optimisation\.epoch\b"):
        tiny_recipe("optimisation.epoch=2")


def test_a_first_stage_is_trained_once_and_then_gone_on_from(tiny_data, tiny_recipe, tmp_path):
    gentle = tiny_recipe("optimisation = {epochs = 1, learning_rate = 1e-6}")
    recipe = gentle.model_copy(update={"first": tiny_recipe()})
    assert train(recipe, tiny_data, tmp_path).scores["validation_correlation/mean"] > 0.85
    written = (tmp_path / "first/model/manifest.json").stat().st_mtime_ns
    train(recipe, tiny_data, tmp_path)
    assert (tmp_path / "first/model/manifest.json").stat().st_mtime_ns == written
