import shutil
from copy import copy

import numpy as np
import onnx
import pytest
import torch
from safetensors.numpy import load_file

import mctn
from mctn_training.artefact import Artefact
from mctn_training.errors import TrainingError
from mctn_training.export import export, export_adapter
from mctn_training.export.parts import Parts
from mctn_training.train import train
from mctn_training.weights import dequantise, quantise

SENTENCES = ["the film was awful", "my trip is today", "this food is really great"]
LABELS = ["negative", "neutral", "positive"]


def labels(bundle):
    return [prediction.label for prediction in mctn.load(bundle).predict(SENTENCES)]


def test_a_trained_model_exports_and_predicts(tiny_bundle):
    assert labels(tiny_bundle) == LABELS


def test_the_graphs_take_no_audio_or_video_and_hold_no_decoder(tiny_bundle):
    inputs = {
        path.name: [i.name for i in onnx.load(path, load_external_data=False).graph.input]
        for path in tiny_bundle.glob("*.onnx")
    }
    assert inputs == {"text.onnx": ["ids", "lengths"], "glove.onnx": ["vectors", "lengths"]}
    weights = load_file(tiny_bundle / "weights.safetensors")
    assert {name.split(".")[0] for name in weights} == {"source", "first", "second", "head"}
    assert weights["first.rnn.weight_ih_l0"].dtype == np.int8


@pytest.mark.parametrize("sentence", ["the film was awful", "my um song is really really good ."])
def test_text_and_its_own_vectors_agree(tiny_bundle, tiny_vectors, sentence):
    model = mctn.load(tiny_bundle)
    from_vectors = model.predict_glove([tiny_vectors[word] for word in sentence.split()])
    assert from_vectors.score == pytest.approx(model.predict(sentence).score, abs=0.05)


def test_a_graph_that_disagrees_with_torch_is_not_written(tiny_run, tmp_path, monkeypatch):
    gru = Parts.gru

    def without_lengths(parts, *arguments, **options):
        parts = copy(parts)
        parts.lengths = ""
        return gru(parts, *arguments, **options)

    monkeypatch.setattr(Parts, "gru", without_lengths)
    with pytest.raises(TrainingError, match="differs from torch"):
        export(tiny_run, tmp_path / "bundle")
    assert not list(tmp_path.iterdir())


def test_export_replaces_only_a_bundles_own_files(tiny_run, tiny_bundle, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TrainingError, match="not a bundle"):
        export(tiny_run, tmp_path)
    shutil.copytree(tiny_bundle, tmp_path, dirs_exist_ok=True)
    export(tiny_run, tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert labels(tmp_path) == LABELS


def test_a_transformer_exports_and_its_bundle_trains_on(
    tiny_data, tiny_recipe, tiny_transformer, tmp_path
):
    train(tiny_recipe(tiny_transformer), tiny_data, tmp_path / "run")
    export(tmp_path / "run", tmp_path / "bundle")
    assert labels(tmp_path / "bundle") == LABELS
    changes = [f"start={tmp_path / 'bundle'}", "optimisation.epochs=1"]
    train(tiny_recipe(*changes, "optimisation.learning_rate=1e-4"), tiny_data, tmp_path / "again")
    export(tmp_path / "again", tmp_path / "tuned")
    assert labels(tmp_path / "tuned") == LABELS
    assert mctn.load(tmp_path / "tuned").version != mctn.load(tmp_path / "bundle").version


def test_an_adapter_ships_small_and_merges_into_an_ordinary_bundle(
    tiny_data, tiny_recipe, tiny_transformer, tmp_path
):
    recipe = tiny_recipe(tiny_transformer, "network.transformer.adapter_layers=1")
    train(recipe, tiny_data, tmp_path / "run")
    export_adapter(tmp_path / "run", tmp_path / "adapter")
    weights = Artefact.open(tmp_path / "adapter").weights
    assert {name.split(".")[-1] for name in weights if ".transformer." in name} == {"down", "up"}
    assert torch.count_nonzero(weights["source.transformer.layers.1.qkv.up"])
    with pytest.raises(mctn.BundleError, match="mctn export"):
        mctn.load(tmp_path / "adapter")
    export(tmp_path / "adapter", tmp_path / "bundle")
    assert labels(tmp_path / "bundle") == LABELS


def test_an_opening_token_comes_before_the_text(tiny_data, tiny_recipe, tiny_transformer):
    recipe = tiny_recipe(tiny_transformer, "network.transformer.opening = 'the'")
    profile = Artefact.starting(recipe, tiny_data).complete().profile()
    assert profile.lead("good", None)[1:] == profile.ids("the", ["the"])


def test_pretrained_weights_with_another_hash_are_refused(tiny_data, tiny_recipe, tiny_transformer):
    recipe = tiny_recipe(tiny_transformer, "network.transformer.sha256.'model.safetensors' = '0'")
    with pytest.raises(TrainingError, match="SHA-256"):
        Artefact.starting(recipe, tiny_data).complete()


def test_rounding_keeps_a_change_smaller_than_one_step():
    torch.manual_seed(0)
    shipped = dequantise(quantise({"w": torch.randn(200, 200)}))["w"]
    change = 0.002 * torch.randn(200, 200).sign()
    kept = dequantise(quantise({"w": shipped + change}))["w"] - shipped
    assert (kept * change).sum() / change.square().sum() == pytest.approx(1, abs=0.1)


def test_weights_that_were_never_rounded_go_to_the_nearest_step():
    torch.manual_seed(0)
    weight = torch.randn(200, 200)
    stored = quantise({"w": weight})
    steps_off = (dequantise(stored)["w"] - weight).abs() / stored["w.scale"][:, None]
    assert steps_off.max() <= 0.5001
