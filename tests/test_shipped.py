"""What the shipped models must keep getting right."""

from pathlib import Path

import pytest

import mctn
from mctn_training.evaluate import evaluate_file


def test_base_is_the_default():
    assert mctn.load().name == "base"


def test_fast_beats_the_paper_on_mosis_test_fold(fast, data):
    figures = evaluate_file(fast, data / "mosi/label.csv")
    assert figures["rows"] == 686
    assert figures["acc2_has0"] >= 0.81
    assert figures["mae"] <= 0.85
    assert figures["correlation"] >= 0.74


@pytest.mark.parametrize("name", ["fast", "base"])
def test_sentences_that_other_tools_misjudge(name, request):
    figures = evaluate_file(request.getfixturevalue(name), Path(__file__).with_name("phrases.csv"))
    assert figures["acc3"] >= {"fast": 0.8, "base": 0.9}[name]
