import json
import subprocess
from pathlib import Path

import pytest
from serving import MCTN

from mctn.pipeline import list_answer, single_answer


def test_a_readable_table(mctn_predict):
    header, good, bad = mctn_predict("I loved it", "I hated it\x1b[2J\x9b\u202e").out.splitlines()
    assert header.split() == ["score", "label", "text"]
    assert good.split(maxsplit=2)[1:] == ["positive", "I loved it"]
    assert bad.endswith(r"I hated it\x1b[2J\x9b\u202e")


def test_json_is_the_http_answer(mctn_predict, fast):
    assert (
        json.loads(mctn_predict("--json", "good").out)
        == single_answer(fast.predict("good"), fast).as_dict()
    )
    several = mctn_predict("--json", "good", "")
    assert json.loads(several.out) == list_answer(fast.predict(["good", ""]), fast).as_dict()
    assert several.status == 0


def test_nothing_to_judge_fails(mctn_predict):
    run = mctn_predict("--json", " ")
    assert (run.status, json.loads(run.out)["error"]["code"]) == (1, "empty_input")


def test_texts_to_a_file(mctn_predict):
    rows = mctn_predict("I loved it", "I hated it", "--output", "out.csv").rows()
    assert [(row["text"], row["label"]) for row in rows] == [
        ("I loved it", "positive"),
        ("I hated it", "negative"),
    ]


def test_a_files_name_is_not_scored_as_text(mctn_predict, capsys):
    Path("call.vtt").touch()
    with pytest.raises(SystemExit):
        mctn_predict("call.vtt")
    assert "--file" in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [[], ["--file", "-"]])
def test_standard_input(arguments):
    command = [*MCTN, "predict", "--model", "fast", "--json", *arguments]
    run = subprocess.run(command, input=b"speaker;text\nAnn;I hate it.\n", capture_output=True)
    assert json.loads(run.stdout)["speakers"][0]["speaker"] == "Ann"
