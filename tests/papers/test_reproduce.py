import hashlib
import json
import pickle
import shutil

import numpy as np
import pytest
import tokenizers
import torch
from safetensors.torch import save_file

from mctn.bundle import checksum
from mctn.cli import main
from mctn_training.papers.experiment import RECIPES, read_experiment
from mctn_training.papers.figures import missing, noisy
from mctn_training.papers.folds import Example, make_folds
from mctn_training.papers.networks.predictor import Predictor, prediction_error
from mctn_training.papers.results import Result, best_test_accuracy, sign_test, validation_measures
from mctn_training.papers.runs import Runs, in_even_batches, predict, truth
from mctn_training.papers.segments import read_segments
from mctn_training.papers.study import read_study
from mctn_training.papers.texts import utterance_vectors
from mctn_training.recipe import TransformerSettings


def reproduce(paper, data, out, *changes, options=("--quick",)):
    sets = [part for change in changes for part in ("--set", change)]
    return main(["reproduce", str(paper), "--data", str(data), "--out", str(out), *options, *sets])


@pytest.mark.parametrize(
    ("paper", "changes", "pictures"),
    [
        ("mctn", [], 2),
        ("transmodality", ["data.text=glove"], 0),
        ("transmodality-search", ["data.text=glove"], 0),
    ],
)
def test_a_whole_paper_is_reported(corpora, tmp_path, paper, changes, pictures):
    assert reproduce(paper, corpora, tmp_path, *changes) == 0
    report = (tmp_path / f"{paper}-quick.md").read_text(encoding="utf-8")
    study = read_study(paper)
    assert all(f"| {row.name} |" in report for section in study.section for row in section.rows)
    assert "mean nothing" in report and all(text in report for text in study.differences)
    records = json.loads((tmp_path / f"{paper}-quick.json").read_text())
    assert {record["recipe"]["optimisation"]["epochs"] for record in records} == {1}
    assert len(list(tmp_path.glob("*.png"))) == pictures


def test_each_table_names_its_recipes_and_its_seeds(corpora, tmp_path):
    assert reproduce("mctn-search", corpora, tmp_path, options=("--quick", "--seeds", "2")) == 0
    report = (tmp_path / "mctn-search-quick.md").read_text(encoding="utf-8")
    first, second = (line for line in report.splitlines() if line.startswith("Rows start from"))
    assert "`mctn-mosi`, `mctn-mosi-authors`, with `model.dropout=0.4`" in first
    assert first.endswith("Seeds: 1.") and second.endswith("Seeds: 2.")
    records = json.loads((tmp_path / "mctn-search-quick.json").read_text())
    assert [len(record["error"]) for record in (records[0], records[-1])] == [1, 2]


def test_a_recipe_learns_from_a_researchers_own_file(corpora, tmp_path):
    shutil.copy(corpora / "mosi/aligned_valid.pkl", tmp_path / "mine.pkl")
    glove = f"data.glove={corpora / 'glove/glove.840B.300d.txt'}"
    changes = [glove, "data.folds=2", "optimisation.epochs=12", "optimisation.learning_rate=0.02"]
    options = ("--seeds", "2")
    assert reproduce("mctn-misa", tmp_path / "mine.pkl", tmp_path, *changes, options=options) == 0
    (record,) = json.loads((tmp_path / "mctn-misa.json").read_text())
    assert record["accuracy"] == [1, 1]
    assert record["mae"][0] != record["mae"][1]


def test_a_stopped_study_trains_only_what_it_lacks_and_ends_the_same(corpora, tmp_path):
    experiment = read_experiment("mctn-mosi", ["optimisation.epochs=2"])
    (kept,), (lost,) = Runs(corpora, tmp_path, 2).of(experiment)
    written, outputs = kept.path.stat().st_mtime_ns, lost.outputs().clone()
    lost.path.unlink()
    Runs(corpora, tmp_path, 2).of(experiment)
    assert kept.path.stat().st_mtime_ns == written
    assert torch.equal(lost.outputs(), outputs)
    torch.testing.assert_close(predict(lost.network(), lost.fold.test), outputs)


def test_other_data_or_settings_never_reuse_a_run(corpora, tmp_path):
    def path(data, *changes):
        experiment = read_experiment("mctn-mosi", ["optimisation.epochs=1", *changes])
        return Runs(data, tmp_path / "out", 1).of(experiment)[0][0].path

    copy = shutil.copytree(corpora, tmp_path / "copy")
    assert path(copy) == path(corpora) != path(corpora, "model.width=8")
    labels = copy / "mosi/label.csv"
    labels.write_text(labels.read_text().replace(",2,train", ",3,train"))
    assert path(copy) != path(corpora)


def test_a_run_from_before_the_later_settings_is_found_under_its_old_name(corpora, tmp_path):
    def run(*changes):
        experiment = read_experiment("transmodality-mosi", ["optimisation.epochs=1", *changes])
        return Runs(corpora, tmp_path, 1).of(experiment)[0][0]

    later = ["model.expansion=4", "model.layer_dropout=0.1", "even_batches=true"]
    plain, *others = run(), *map(run, later)
    settings = plain.experiment.model_dump(include={"model", "optimisation"})
    del settings["model"]["expansion"], settings["model"]["layer_dropout"]
    identity = json.dumps([settings, "utterances", plain.fold.fingerprint, 0])
    assert plain.path.stem == hashlib.sha256(identity.encode()).hexdigest()[:16]
    assert len({plain.path, *(other.path for other in others)}) == 4


@pytest.mark.parametrize("recipe", ["mctn-mosi", "transmodality-mosi"])
def test_watching_the_test_split_changes_nothing_that_is_kept(corpora, tmp_path, recipe):
    experiment = read_experiment(recipe, ["optimisation.epochs=5"])
    runs = Runs(corpora, tmp_path, 1)
    (plain,), (watched,) = (runs.with_seed(experiment, 0, split) for split in (None, "test"))
    assert torch.equal(watched.outputs(), plain.outputs())
    epochs = watched.outputs_by_epoch()
    assert len(epochs) == 5 and any(torch.equal(outputs, plain.outputs()) for outputs in epochs)
    said = epochs >= 0 if epochs.ndim == 2 else epochs.argmax(dim=2)
    right = said == (truth(plain.fold.test) > 0)
    assert best_test_accuracy([watched]) == right.double().mean(dim=1).max()


def test_the_diagnosis_stands_beside_the_result_and_is_labelled(corpora, tmp_path):
    def report(*options):
        options = ("--seeds", "2", *options)
        assert reproduce("mctn-mosi-cv", corpora, tmp_path, "data.folds=2", options=options) == 0
        (record,) = json.loads((tmp_path / "mctn-mosi-cv.json").read_text())
        return record, (tmp_path / "mctn-mosi-cv.md").read_text(encoding="utf-8")

    (plain, plain_page), (record, page) = report(), report("--diagnose")
    peaks = record.pop("best_test_accuracy")
    assert record == plain and np.greater_equal(peaks, record["accuracy"]).all()
    assert f"| {100 * max(peaks):.1f} |\n" in page
    assert "are not results" in page and "iagnosis" not in plain_page


def test_a_search_scores_the_kept_weights_on_the_validation_split(corpora, tmp_path):
    experiment = read_experiment("mctn-mosi", ["optimisation.learning_rate=0.2"])
    (run,) = Runs(corpora, tmp_path, 1).with_seed(experiment, 0, "valid")
    found, outputs = validation_measures(run), predict(run.network(), run.fold.valid)
    assert found["error"] == pytest.approx(float(prediction_error(outputs, truth(run.fold.valid))))
    torch.testing.assert_close(run.outputs_by_epoch()[found["epoch"] - 1], outputs)


def test_a_search_reports_the_same_whatever_the_test_labels_are(corpora, tmp_path):
    def report(data):
        assert reproduce("mctn-search", data, tmp_path / "out") == 0
        return [
            (tmp_path / f"out/mctn-search-quick.{kind}").read_bytes() for kind in ("md", "json")
        ]

    copy = shutil.copytree(corpora, tmp_path / "copy")
    labels = copy / "mosi/label.csv"
    labels.write_text(labels.read_text().replace(",2,test", ",-1,test"))
    assert labels.read_text() != (corpora / "mosi/label.csv").read_text()
    assert report(copy) == report(corpora)


def test_even_batches_hold_about_equally_many_utterances():
    videos = [Example({}, torch.zeros(utterances)) for utterances in [1] * 6 + [3, 3, 6]]
    batches = in_even_batches(videos, 3)
    assert [[len(video.truth) for video in batch] for batch in batches] == [[1] * 6, [3, 3], [6]]


def test_folds_hold_each_video_out_once_and_scale_by_the_rest(corpora, tmp_path):
    settings = read_experiment("mctn-mosi-cv").data
    segments = read_segments(settings, corpora, tmp_path)
    for segment in segments:
        segment.score = float(segment.video[1:])
    folds = make_folds(segments, settings)
    held_out = [{float(row.truth) for row in fold.test} for fold in folds]
    assert sorted(video for videos in held_out for video in videos) == list(range(6))
    for fold, videos in zip(folds, held_out, strict=True):
        assert videos.isdisjoint(float(row.truth) for row in fold.train)
        assert torch.cat([row.features["V"] for row in fold.train]).mean(dim=0).abs().max() < 1e-5


def test_features_can_be_left_as_given_with_gaps_as_zero(corpora, tmp_path):
    settings = read_experiment(
        "transmodality-meld", ["data={text='glove', standardise=false}"]
    ).data
    (fold,) = make_folds(read_segments(settings, corpora, tmp_path), settings)
    assert [row.features["A"].tolist()[:2] for row in fold.test] == [
        [[1, 0], [0, 0]],
        [[0, 0], [3, 4]],
    ]


def test_ict_mmmo_is_positive_above_three_and_a_half_stars(corpora, tmp_path):
    segments = read_segments(read_experiment("mctn-mmmo-cv").data, corpora, tmp_path)
    assert [segment.label for segment in segments[:3]] == [0, 0, 1]


@pytest.mark.parametrize(
    ("recipe", "changes", "message"),
    [
        ("mctm", [], "not a study (mctn, mctn-search, transmodality, transmodality-search)"),
        ("mctn-mmsa", [], "aligned_50.pkl does not exist"),
        ("mctn-mmsa", ["data.path=mosi/aligned_valid.pkl"], "not in the mmsa layout"),
        ("mctn-mmsa", ["data.path=mosi/label.csv"], "was not loaded"),
        ("mctn-mosi", ["model.variant=double"], "needs video for validation and test"),
        ("mctn-mosi", ["model.variant=bc-lstm"], "utterances"),
        ("mctn-mosi", ["model.modalities=T"], "needs a source and targets"),
        ("mctn-mosi", ["data.glove=none.txt"], "none.txt"),
        ("mctn-youtube", ["data.path=youtube"], "Set data.folds"),
        ("mctn-youtube-cv", ["data.task=regression"], "no scores"),
        ("transmodality-mosi", ["data.folds=5"], "leak"),
        ("mctn-search", ["data.layout=mosi-poria"], "needs a validation split"),
    ],
)
def test_a_mistake_is_named(corpora, tmp_path, capsys, recipe, changes, message):
    assert reproduce(recipe, corpora, tmp_path, *changes) == 1
    assert message in capsys.readouterr().err


def test_the_iemocap_recipe_runs_on_its_pickle(tmp_path):
    def each(values):
        return dict.fromkeys("abc", values)

    vectors, names = each(np.eye(6)), each(list("uvwxyz"))
    content = (names, names, each(list(range(6))), *[vectors] * 3, names, {"a", "b"}, {"c"})
    (tmp_path / "IEMOCAP_features_raw.pkl").write_bytes(pickle.dumps(content, 2))
    assert reproduce("transmodality-iemocap", tmp_path, tmp_path) == 0
    assert "| Accuracy | F1 |" in (tmp_path / "transmodality-iemocap-quick.md").read_text()


@pytest.mark.parametrize("name", ["mmsa", "mmsa-unaligned", "misa", "csd", "mmmo", "youtube"])
def test_recipes_for_the_papers_files_keep_the_authors_settings(name):
    recipe = read_experiment(RECIPES / f"mctn-{name}.toml")
    assert (recipe.model.cell, recipe.model.width, recipe.model.residual) == ("lstm", 32, False)
    assert recipe.optimisation.learning_rate == 1e-4
    assert set(recipe.optimisation.losses.values()) == {0.1}


def test_the_sign_test_counts_only_disagreements():
    truth = np.ones(20)
    better, worse = (Result(np.where(np.arange(20) < n, 1, -1)[None], truth) for n in (16, 10))
    assert sign_test(better, worse) == sign_test(worse, better) == pytest.approx(2 / 2**6)
    assert sign_test(better, better) == 1


def test_damage_spares_the_text():
    example, rng = Example(dict.fromkeys("TVA", torch.ones(2, 2)), torch.ones(1)), torch.Generator()
    for damage in (noisy, missing):
        features = damage(example, 1, rng).features
        assert [letter for letter in "TVA" if (features[letter] == 1).all()] == ["T"]


def test_an_utterance_vector_is_its_own_and_is_computed_once(tmp_path):
    torch.manual_seed(0)
    shapes = {
        f"embeddings.{n}_embeddings.weight": (9, 4) for n in ("word", "position", "token_type")
    }
    layer = ["attention.self.query", "attention.self.key", "attention.self.value"]
    layer += ["attention.output.dense", "intermediate.dense", "output.dense"]
    layer += ["attention.output.LayerNorm", "output.LayerNorm"]
    for name in ["embeddings.LayerNorm", *(f"encoder.layer.0.{part}" for part in layer)]:
        shapes |= {f"{name}.weight": (4,) if "Norm" in name else (4, 4), f"{name}.bias": (4,)}
    save_file(
        {n: torch.randn(shape) for n, shape in shapes.items()}, tmp_path / "model.safetensors"
    )
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "good": 1}, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    hashes = {path.name: checksum(path) for path in tmp_path.iterdir()}
    encoder = TransformerSettings(repository=str(tmp_path), sha256=hashes, heads=2, layers=1)

    (alone,) = utterance_vectors(["good"], encoder, tmp_path)
    longer, padded = utterance_vectors(["not at all good", "good"], encoder, tmp_path)
    assert np.allclose(padded, alone, atol=1e-5) and not np.allclose(longer, alone)
    (tmp_path / "model.safetensors").write_bytes(b"")
    np.testing.assert_array_equal(utterance_vectors(["good"], encoder, tmp_path)[0], alone)


def test_a_long_run_goes_on_from_its_checkpoint(corpora, tmp_path, monkeypatch):
    experiment = read_experiment("mctn-mosi-poria", ["optimisation.epochs=4"])
    unbroken = Runs(corpora, tmp_path / "unbroken", 1).of(experiment)[0][0].outputs()
    steps = []

    def forward(network, batch, forward=Predictor.forward):
        steps.append(batch)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return forward(network, batch)

    monkeypatch.setattr("mctn_training.papers.runs._CHECKPOINTED_STEPS", 0)
    monkeypatch.setattr(Predictor, "forward", forward)
    with pytest.raises(KeyboardInterrupt):
        Runs(corpora, tmp_path, 1).of(experiment)
    assert torch.equal(Runs(corpora, tmp_path, 1).of(experiment)[0][0].outputs(), unbroken)
    assert len(steps) == 4 + 1 and not list(tmp_path.glob("models/*.checkpoint"))
