"""--include targets,reasons, and --group-by topic."""

import json
import re
from pathlib import Path

import pytest

MIXED = "The screen is gorgeous but the battery is terrible"
PRAISE = "The food was delicious."
BOTH = ("--include", "targets,reasons")


def test_reasons_are_coloured_only_where_colour_shows(mctn_predict, monkeypatch):
    text = "😀  The \x1b[2J delivery was terrible"
    plain = mctn_predict(text, "--include", "reasons").out
    assert "\x1b" not in plain
    assert "reasons: terrible -" in plain
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = mctn_predict(text, "--include", "reasons").out
    assert "\x1b[1;31mterrible\x1b[0m" in coloured
    assert re.sub("\x1b\\[[0-9;]+m", "", coloured) == plain


def test_json_is_the_librarys_answer(mctn_predict, base):
    answer = json.loads(mctn_predict(MIXED, "--json", *BOTH, model="base").out)
    assert base.predict(MIXED, include=["targets", "reasons"]).as_dict().items() <= answer.items()


@pytest.mark.parametrize("by", [(), ("--by", "segment")])
def test_tables_gain_columns(mctn_predict, write_csv, by):
    write_csv([["id", "text"], [1, MIXED], [2, "?!"]])
    row = mctn_predict("-f", "in.csv", "-o", "out.csv", *BOTH, *by, model="base").rows()[0]
    assert re.fullmatch(r"screen \([-+]\d\.\d\d\); battery \(-\d\.\d\d\)", row["targets"])
    assert row["mixed"] in ("true", "false")
    assert "terrible (-" in row["reasons"]
    run = mctn_predict("-f", "in.csv", "-o", "out.jsonl", *BOTH, *by, model="base")
    assert run.rows("out.jsonl")[0]["targets"][1]["offset"] == MIXED.index("battery")


def test_topics_as_a_table(mctn_predict, write_csv):
    texts = ["The battery is terrible.", "The batteries are awful.", PRAISE + " I came in May."]
    write_csv([["id", "text"], *enumerate(texts)])
    run = mctn_predict("-f", "in.csv", "-o", "out.csv", "--group-by", "topic", model="base")
    battery, food = run.rows()
    assert (battery["topic"], battery["count"], battery["negative"]) == ("battery", "2", "2")
    assert (food["topic"], food["praise"], food["complaint"]) == ("food", PRAISE, "")


@pytest.mark.parametrize("options", [("--include", "targets"), ("--group-by", "topic")])
@pytest.mark.parametrize("source", ["in.csv", "."])
def test_a_model_without_targets_says_so(mctn_predict, write_csv, source, options):
    write_csv([["id", "text"], [1, MIXED]])
    run = mctn_predict("--file", source, "--output", "out.csv", *options)
    assert (run.status, "targets" in run.err, Path("out.csv").exists()) == (1, True, False)
