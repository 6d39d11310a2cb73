import csv
import json
from pathlib import Path

import pytest

from mctn.bulk import batches

EXAMPLE = Path(__file__).parents[2] / "docs" / "example-call.vtt"
# Joined across calls, "I am not" and "happy" would make the second customer unhappy.
CALLS = {
    "a": [("Agent", "Which order is it?"), ("Customer", "It is terrible. I am not")],
    "b": [("Customer", "happy with it, it is wonderful."), ("Agent", "It is logged.")],
}


def as_text(turns):
    return "".join(f"{speaker}: {text}\n" for speaker, text in turns)


def folder():
    Path("calls/more").mkdir(parents=True)
    Path("calls/a.txt").write_text(as_text(CALLS["a"]))
    Path("calls/more/b.txt").write_text(as_text(CALLS["b"]))
    return "calls", [("calls/a.txt", ""), ("calls/more/b.txt", "")]


def table(rows):
    with Path("in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "in.csv", [("in.csv", "a"), ("in.csv", "b")]


def mixed_rows():
    rows = [[call, *CALLS[call][turn]] for turn in (0, 1) for call in CALLS]
    return table([["Call ID", "speaker", "text"], *rows])


def cells():
    return table([["id", "name", "transcript"], *([c, "x", as_text(t)] for c, t in CALLS.items())])


def nested():
    with Path("in.jsonl").open("w") as file:
        for call, turns in CALLS.items():
            listed = [{"role": speaker, "content": text} for speaker, text in turns]
            print(json.dumps({"call_id": call, "messages": listed}), file=file)
    return "in.jsonl", [("in.jsonl", "a"), ("in.jsonl", "b")]


@pytest.mark.parametrize("cut_up", [False, True])
@pytest.mark.parametrize("make", [folder, mixed_rows, cells, nested])
def test_calls_stay_apart(mctn_predict, monkeypatch, make, cut_up):
    if cut_up:
        monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    source, (a, b) = make()

    def rows(by, *columns):
        run = mctn_predict("--file", source, "--by", by, "--output", "out.csv")
        assert run.status == 0
        return [tuple(row[c] for c in ("source", "call", *columns)) for row in run.rows()]

    assert rows("file", "label") == [(*a, "negative"), (*b, "positive")]
    assert rows("speaker", "speaker", "label")[1:3] == [
        (*a, "Customer", "negative"),
        (*b, "Customer", "positive"),
    ]
    assert rows("segment", "text")[2:4] == [(*a, "I am not"), (*b, CALLS["b"][0][1])]


def test_a_call_in_a_cell_is_rolled_up_in_its_row(mctn_predict):
    source, _ = cells()
    rows = mctn_predict("--file", source, "--output", "out.csv").rows()
    assert [(row["id"], row["label"]) for row in rows] == [("a", "negative"), ("b", "positive")]


def test_a_dated_call_in_each_row_is_split_into_sentences(mctn_predict):
    rows = [[call, "2027-01-04 10:00", "It leaks. I hate it."] for call in "ab"]
    table([["call_id", "start_time", "transcript"], *rows])
    run = mctn_predict("--file", "in.csv", "--by", "file", "--output", "out.csv")
    assert [(row["call"], row["segments"]) for row in run.rows()] == [("a", "2"), ("b", "2")]


def test_bad_and_stray_files_do_not_stop_the_rest(mctn_predict):
    folder()
    Path("calls/0\x1b[2J.vtt").write_text("WEBVTT\n\n00:01.000 -> 00:02.000\nHi\n")
    strays = {"a.mp3": "ID3", "package.json": '{"a": 1}', "costs.csv": "a,b\n1,2", "todo.md": "Go."}
    for name, content in strays.items():
        Path("calls", name).write_text(content)
    run = mctn_predict("--file", "calls", "gone.vtt", "--by", "file", "--output", "out.csv")
    assert run.status == 1
    assert [row["label"] for row in run.rows()] == ["", "negative", "positive", ""]
    assert "Line 3" in run.rows()[0]["error"]
    assert all(f"skipped calls/{name}" in run.err for name in strays)
    assert "\x1b" not in run.err


def test_strays_alone_are_no_failure(mctn_predict):
    folder()
    Path("calls/a.mp3").touch()
    run = mctn_predict("--file", "calls")
    assert (run.status, len(run.out.splitlines())) == (0, 5)


def test_one_call(mctn_predict, fast):
    answer = json.loads(mctn_predict("--file", EXAMPLE, "--json").out)
    assert answer == fast.predict_transcript(EXAMPLE).as_dict()
    lines = [line.split() for line in mctn_predict("--file", EXAMPLE).out.splitlines()]
    assert lines[2][:2] == ["0:01", "Maya"]
    assert lines[-2][:3] == ["Tom", "Okafor", "customer"]
    assert lines[-1][::2] == ["overall", answer["label"]]


def test_many_answers_are_named_and_a_failure_keeps_its_line(mctn_predict):
    folder()
    first, missing = mctn_predict("--file", "calls/a.txt", "gone.txt", "--json").printed_rows()
    assert (first["source"], len(first["speakers"])) == ("calls/a.txt", 2)
    assert (list(missing), missing["error"]["code"]) == (
        ["source", "call", "error"],
        "unreadable_file",
    )


def test_a_pattern_that_the_shell_left_alone_is_expanded(mctn_predict):
    folder()
    rows = mctn_predict("--file", "calls/*.txt", "--by", "file", "--json").printed_rows()
    assert [row["source"] for row in rows] == ["calls/a.txt"]


OUTPUTS = [
    *((ending, "--by", by) for ending in ("csv", "jsonl") for by in ("segment", "speaker", "file")),
    *((ending, "--by", "segment") for ending in ("tsv", "xlsx", "parquet")),
    *((ending, "--group-by", "source") for ending in ("csv", "jsonl", "xlsx")),
    ("json",),
    ("html",),
]


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
def test_our_own_output_in_the_folder_is_skipped_and_listed(mctn_predict, output):
    folder()
    ending, *options = output
    for _ in range(2):
        run = mctn_predict("--file", "calls", "--output", f"calls/out.{ending}", *options)
        assert run.status == 0
    assert f"skipped calls/out.{ending}: An earlier output of mctn." in run.err
    assert "Scored 2 calls; 1 skipped." in run.err


def test_a_scored_table_is_skipped_only_if_it_was_not_named(mctn_predict):
    folder()
    mctn_predict("I loved it", "--output", "calls/scored.csv")
    assert "Scored 2 calls; 1 skipped." in mctn_predict("--file", "calls").err
    assert "I loved it" in mctn_predict("--file", "calls/scored.csv").out


def test_words_and_names_stay_text(mctn_predict):
    Path("a.json").write_text(json.dumps([{"speaker": "=A\x1b[1m", "text": "=cmd is bad\x07"}]))
    assert not {"\x1b", "\x07"} & set(mctn_predict("--file", "a.json").out)
    (row,) = mctn_predict("--file", "a.json", "--by", "segment", "--output", "out.csv").rows()
    assert (row["speaker"][:2], row["text"][:2], row["score"][0]) == ("'=", "'=", "-")
