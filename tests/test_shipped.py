"""What the shipped models must keep getting right."""

from pathlib import Path

import pytest

import mctn
from mctn_training.corpora.own import read_labelled
from mctn_training.corpora.written import written
from mctn_training.evaluate import evaluate_file

PHRASES = Path(__file__).with_name("phrases.csv")


def test_base_is_the_default():
    assert mctn.load().name == "base"


def test_fast_beats_the_paper_on_mosis_test_fold(fast, data):
    figures = evaluate_file(fast, data / "mosi/label.csv").figures
    assert figures["rows"] == 686
    assert figures["acc2_has0"] >= 0.83
    assert figures["mae"] <= 0.72
    assert figures["correlation"] >= 0.8


@pytest.mark.parametrize("name", ["fast", "base"])
def test_sentences_that_other_tools_misjudge(name, request):
    figures = evaluate_file(request.getfixturevalue(name), PHRASES).figures
    assert figures["acc3"] >= {"fast": 0.95, "base": 0.97}[name]


def test_those_sentences_are_not_among_the_written_ones(fast):
    """Emoji are left out: there are only so many ways to write five stars."""

    def said(rows):
        return {tuple(fast.normaliser.words(row.text)) for row in rows if row.text.isascii()}

    assert not said(read_labelled(PHRASES)) & said(
        written("*", "conversation/[!aq]*", "conversation/agents")
    )
