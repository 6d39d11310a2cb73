"""Look-alikes of real files that were once misread, with the right answers in expected.csv."""

import csv
from pathlib import Path

import pytest
from readers.reading import read, said

from mctn import InputError
from mctn.readers import open_source

FOLDER = Path(__file__).parent / "misread"
with (FOLDER / "expected.csv").open(encoding="utf-8") as file:
    CASES = {case["file"]: case for case in csv.DictReader(file)}
CALLS = [name for name, case in CASES.items() if case["speakers"]]


@pytest.mark.parametrize("name", CALLS)
def test_calls(name):
    case, segments = CASES[name], read(FOLDER / name).segments
    speakers = {segment.speaker for segment in segments} - {None}
    assert len(speakers) == int(case["speakers"])
    if case["words"]:
        assert sum(len(segment.text.split()) for segment in segments) == int(case["words"])
    if case["last_end"]:
        assert segments[-1].end == pytest.approx(float(case["last_end"]), abs=0.05)
    if case["has"]:
        assert case["has"] in speakers | {segment.text for segment in segments}


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("qualtrics.csv", "Q1"),
        ("review-column.csv", "verified_reviews"),
        ("survey.xlsx", "comment"),
    ],
)
def test_tables_of_texts(name, column):
    with open_source(FOLDER / name) as table:
        assert (table.columns, table.holds) == ({"text": column}, "texts")
        assert len(list(table.rows())) == int(CASES[name]["rows"])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("error-body.json", "error message"),
        ("headerless.csv", "no header. The columns are 'column 2', 'column 1'"),
        ("interview.odt", r"\.odt.*Save it as \.docx"),
        ("reviews-with-replies.csv", "More than one.*'response', 'what_they_said'"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(InputError, match=message):
        read(FOLDER / name)


def test_a_chat_over_midnight():
    call = read(FOLDER / "whatsapp-android.txt")
    assert [segment.start / 60 for segment in call.segments] == [0, 145, 655, 660]
    assert call.skipped == {"notices": 3}


def test_no_stop_is_left_alone_by_a_note():
    texts = [text for _, text in said(FOLDER / "stray-stop.txt")]
    assert texts[1:5] == ["It was long.", "And then?", "We went home.", 'She said "it is over."']
