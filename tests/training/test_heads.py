"""The class head, the early exits, targets and reasons, from training to serving."""

import json
from dataclasses import replace
from itertools import product

import pytest
import torch

import mctn
from mctn.bundle import SHIPPED, TEXT_GRAPH
from mctn.cli import main
from mctn.engine.graph import Graph
from mctn.schema import LABELS
from mctn_training.artefact import Artefact
from mctn_training.batches import Collator
from mctn_training.corpora import read_corpus
from mctn_training.errors import TrainingError
from mctn_training.export import export
from mctn_training.rows import Mark
from mctn_training.train import train

SENTENCES = ["the film was awful", "my trip is today", "this food is really great"]


@pytest.fixture(scope="module")
def run(tmp_path_factory, tiny_data, tiny_recipe, tiny_transformer):
    """Each sentence's subject is its target."""

    def marked(row):
        subject = row.text.split()[3 if row.text.startswith("i ") else 1]
        start = row.text.index(subject)
        return replace(row, marks=(Mark(start, start + len(subject), row.true_class),))

    recipe = tiny_recipe(
        tiny_transformer,
        "network = {profile = 'written-1', class_head = true, targets = true}",
        "network.spotter_layers = [0, 2]",
        "network.transformer.exit_layers = [0, 1]",
        "optimisation = {epochs = 16, patience = 1000}",
        "reason_rows = 200",
    )
    folder = tmp_path_factory.mktemp("heads") / "run"
    rows = [marked(row) for row in read_corpus("talk.csv", tiny_data)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "mctn_training.mixture.read_corpus", lambda *_: [r for r in rows if r.split == "train"]
        )
        train(recipe, tiny_data, folder)
    return folder


def served(run, folder, exit_limits):
    artefact = Artefact.open(run)
    artefact.weights["exits.limits"] = torch.tensor(exit_limits)
    artefact.write(folder)
    artefact.seal(folder)
    export(folder, folder)
    return mctn.load(folder, "cpu")


def test_the_first_sure_exit_answers_whether_or_not_details_are_asked_for(run, tmp_path):
    scores = []
    never, always = -torch.inf, torch.inf
    for number, limits in enumerate(product([never, always], repeat=2)):
        model = served(run, tmp_path / str(number), limits)
        plain, detailed = model.predict(SENTENCES), model.predict(SENTENCES, include=model.details)
        assert [p.label for p in plain] == list(LABELS)
        assert [p.score for p in plain] == [p.score for p in detailed]
        assert [[(t.text, t.label) for t in p.targets] for p in detailed] == [
            [target] for target in zip(["film", "trip", "food"], LABELS, strict=True)
        ]
        assert detailed[0].reasons
        scores.append([p.score for p in plain])
    neither, second, first, both = scores
    assert neither != second != first != neither
    assert both == first


def test_the_served_tags_are_those_that_were_trained(run, tmp_path):
    served(run, tmp_path / "bundle", [0.0, 0.0])
    artefact = Artefact.open(tmp_path / "bundle")
    scorer, collate = artefact.scorer(), Collator(artefact.profile(), {}, torch.device("cpu"))
    encodings = [collate.encoding(text) for text in SENTENCES]
    outputs = Graph(tmp_path / "bundle" / TEXT_GRAPH, "cpu", 1).run(encodings)
    for encoding, (*_, details) in zip(encodings, outputs, strict=True):
        trained = scorer.tag(scorer.states(collate.pad([encoding])))[0].detach().numpy()
        assert details["targets"][: len(encoding)] == pytest.approx(trained, abs=1e-3)


@pytest.mark.parametrize(
    "change",
    [
        "network.transformer.exit_layers = [1, 0]",
        "network.transformer.exit_layers = [2]",
        "network.spotter_layers = [3]",
    ],
)
def test_a_head_on_a_layer_that_cannot_have_it_is_refused(tiny_recipe, tiny_transformer, change):
    heads = "network = {profile = 'written-1', class_head = true, targets = true}"
    with pytest.raises(TrainingError, match="_layers"):
        tiny_recipe(tiny_transformer, heads, change)


def test_evaluate_takes_named_columns_and_shows_its_errors(tmp_path, capsys):
    table = tmp_path / "checked.jsonl"
    rows = [("I loved it", "negative"), ("It was awful", "negative")]
    records = [{"said": said, "verdict": verdict, "label": "x"} for said, verdict in rows]
    table.write_text("\n".join(map(json.dumps, records)))
    columns = ["--text-column", "said", "--label-column", "Verdict"]
    assert main(["evaluate", str(SHIPPED / "fast"), "--file", str(table), "--json", *columns]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["confusion"]["negative"] == {"negative": 1, "neutral": 0, "positive": 1}
    assert [error["text"] for error in found["worst"]] == ["I loved it"]


def test_evaluate_shows_accents_but_no_terminal_commands(tmp_path, capsys):
    table = tmp_path / "checked.jsonl"
    table.write_text(json.dumps({"text": "I loved the café\x1b[2J", "label": "negative"}))
    assert main(["evaluate", "fast", "--file", str(table)]) == 0
    assert r"I loved the café\x1b[2J" in capsys.readouterr().out
