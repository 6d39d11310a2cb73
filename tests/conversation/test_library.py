"""The library with what Python programs hold: DataFrames, open files and other processes."""

import io
import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mctn
from mctn.bundle import SHIPPED

CALL = Path(__file__).parents[2] / "docs" / "example-call.vtt"
ROWS = [
    {"role": "Agent", "text": "What can I do for you?"},
    {"role": "Caller", "text": "The service is terrible."},
]


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        (pd.DataFrame({"review": ["good"]}), "Pass its column"),
        (pa.table({"review": ["good"]}), "Pass its column"),
        ({"text": "good"}, "Pass the text itself"),
        (b"good", "Pass a str"),
        (CALL, "predict_transcript"),
    ],
)
def test_what_would_be_misread_is_refused_with_advice(fast, texts, advice):
    with pytest.raises(mctn.InputError, match=advice):
        fast.predict(texts)


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_series_may_have_missing_values(fast, dtype):
    texts = pd.Series(["I loved it", None, "It was awful"], ["columns", "b", "c"], dtype)
    for predictions in (fast.predict(texts), texts.astype(object).apply(fast.predict)):
        assert [p.label for p in predictions] == ["positive", None, "negative"]
        assert "null" in list(predictions)[1].error.message
    assert pd.DataFrame(fast.predict(texts))["error"].notna().tolist() == [False, True, False]


@pytest.mark.parametrize("column", [np.array, pa.array, iter])
def test_other_columns_are_lists_too(fast, column):
    assert [p.label for p in fast.predict(column(["I loved it"]))] == ["positive"]


@pytest.mark.parametrize("include", [["reasons"], "reasons", {"reasons"}])
def test_include_is_a_list_or_a_word(fast, include):
    prediction = fast.predict("It was awful", include)
    assert (prediction.reasons[0].text, prediction.targets) == ("awful", None)


@pytest.mark.parametrize(
    ("include", "code"), [("targets", "targets_not_supported"), (["topics"], "invalid_request")]
)
def test_what_cannot_be_included_is_refused_even_for_an_empty_list(fast, include, code):
    with pytest.raises(mctn.InputError) as refusal:
        fast.predict([], include)
    assert refusal.value.code == code


def test_a_file_may_be_named_or_open(fast):
    expected = fast.predict_transcript(CALL)
    with CALL.open() as text, CALL.open("rb") as binary:
        for source in (str(CALL), text, binary, io.StringIO(CALL.read_text())):
            assert fast.predict_transcript(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).set_index("role"),
        pd.DataFrame(ROWS).assign(read=True, note=np.nan),
        {"messages": [{"role": row["role"], "content": row["text"]} for row in ROWS]},
    ],
)
def test_rows_with_a_role_keep_their_speakers(fast, source):
    speakers = fast.predict_transcript(source).speakers
    assert [(one.speaker, one.role) for one in speakers] == [
        ("Agent", "agent"),
        ("Caller", "customer"),
    ]


@pytest.mark.parametrize(
    ("speaker", "text", "columns"),
    [
        ("speaker", "content", None),
        ("Speaker", "Text", None),
        ("from", "text", None),
        ("senderType", "content", None),
        ("by", "said", {"speaker": "by", "text": "said"}),
    ],
)
def test_listed_turns_keep_their_speakers_under_other_keys(fast, speaker, text, columns):
    turns = [{speaker: row["role"], text: row["text"], "user": {"id": 1}} for row in ROWS]
    assert fast.predict_transcript(turns, columns) == fast.predict_transcript(ROWS)


def test_whispers_result_is_read_as_it_comes(fast):
    said = " It arrived broken."
    heard = {"text": said, "chunks": [{"timestamp": (np.float32(1), 3.5), "text": said}]}
    (segment,) = fast.predict_transcript(heard).segments
    assert (segment.text, segment.start, segment.end) == (said.strip(), 1, 3.5)


def test_a_numbered_speaker_can_be_the_customer(fast):
    turns = [{"speaker": number, "text": "Hello."} for number in (0, 1)]
    assert fast.predict_transcript(turns, customer=0).speakers[0].role == "customer"


CARD = "4111 1111 1111 1111"


@pytest.mark.parametrize("method", ["predict_transcript", "report"])
@pytest.mark.parametrize("rest", ["", "\nAgent: Thanks.", " and more" * 1000, "\0"])
def test_a_calls_text_in_place_of_its_path_is_not_repeated(fast, method, rest):
    text = f"Caller: My card is {CARD}{rest}"
    with pytest.raises(mctn.InputError, match="StringIO") as refusal:
        getattr(fast, method)(text)
    assert CARD not in "".join(traceback.format_exception(refusal.value)) + repr(refusal.value)


@pytest.mark.parametrize("path", ["nowhere.vtt", Path("nowhere.vtt")])
def test_a_missing_file_is_not_found(fast, path):
    with pytest.raises(FileNotFoundError):
        fast.predict_transcript(path)


def test_a_report_takes_folders_files_and_rows(fast, tmp_path):
    for name in ("a.vtt", "b.vtt"):
        shutil.copy(CALL, tmp_path / name)
    assert len(fast.report(tmp_path).rows) == 2
    assert len(fast.report([str(tmp_path), CALL, ROWS, pd.DataFrame(ROWS)]).rows) == 5
    reviews = [{"text": "I loved it", "shop": "A"}, {"text": "It was awful", "shop": "B"}]
    for source in (reviews, pd.DataFrame(reviews)):
        assert [group["shop"] for group in fast.report(source, "shop").groups] == ["B", "A"]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_pool_of_processes_can_use_a_model(start):
    model = mctn.load("fast", "cpu", threads=2)
    model.predict("Its threads are running now.")
    with multiprocessing.get_context(start).Pool(1) as pool:
        (loved, empty), (awful,) = pool.map_async(
            model.predict, [["I loved it", ""], ["It was awful"]]
        ).get(timeout=120)
    assert (loved.label, empty.error.code, awful.label) == ("positive", "empty_input", "negative")


FORKING = """
import os, signal, sys, mctn
model = mctn.load("base", "cpu", threads=2)
model.predict("Its threads are running now.")
if child := os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
signal.alarm(30)
sys.exit(model.predict("I loved it").label != "positive")
"""


def test_a_forked_child_uses_its_parents_model_and_exits():
    assert subprocess.run([sys.executable, "-c", FORKING], check=False).returncode == 0


def test_a_pickled_model_is_loaded_once_and_its_results_pickle_too(fast):
    first, second = (pickle.loads(pickle.dumps(fast)) for _ in range(2))
    assert first is second
    call = first.predict_transcript(CALL)
    assert pickle.loads(pickle.dumps(call)) == call == fast.predict_transcript(CALL)


def test_a_pickle_does_not_load_another_version(tmp_path):
    folder = shutil.copytree(SHIPPED / "fast", tmp_path / "mine")
    pickled = pickle.dumps(mctn.load(folder, "cpu"))
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["calibration"]["temperature"] *= 2
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(mctn.BundleError, match="was pickled at"):
        pickle.loads(pickled)


def test_a_folder_is_not_one_call(fast, tmp_path):
    with pytest.raises(mctn.InputError, match="report"):
        fast.predict_transcript(tmp_path)
