"""The class head, the early exit, targets and reasons, from training to serving."""

import json
from dataclasses import replace

import pytest
import torch

import mctn
from mctn.bundle import SHIPPED
from mctn.cli import main
from mctn.schema import LABELS
from mctn_training.artefact import Artefact
from mctn_training.corpora import read_corpus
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
        "network.transformer.exit_layer = 1",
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


def served(run, folder, exit_limit):
    artefact = Artefact.open(run)
    artefact.weights["exit.limit"] = torch.tensor([exit_limit])
    artefact.write(folder)
    artefact.seal(folder)
    export(folder, folder)
    return mctn.load(folder, "cpu")


def test_the_exit_answers_when_it_is_sure_whether_or_not_details_are_asked_for(run, tmp_path):
    scores = []
    for name, limit in (("late", -torch.inf), ("early", torch.inf)):
        model = served(run, tmp_path / name, limit)
        plain, detailed = model.predict(SENTENCES), model.predict(SENTENCES, include=model.details)
        assert [p.label for p in plain] == list(LABELS)
        assert [p.score for p in plain] == [p.score for p in detailed]
        assert [[(t.text, t.label) for t in p.targets] for p in detailed] == [
            [target] for target in zip(["film", "trip", "food"], LABELS, strict=True)
        ]
        assert detailed[0].reasons
        scores.append([p.score for p in plain])
    assert scores[0] != scores[1]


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
