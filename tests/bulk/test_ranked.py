"""A quality lead's job: which calls first, and which agents."""

import json
from pathlib import Path

import pytest

ANGRY, HAPPY = "This is terrible and I am furious.", "Wonderful, I love it."
HEADER = ["call_id", "agent", "opened", "score", "turn", "speaker", "text"]
CALLS = [
    ("a", "Dana", "02/03/2026", "Customer", HAPPY),
    ("b", "=Lee", "03/03/2026", "Caller", ANGRY),
    ("c", "Dana", "17/03/2026", "Customer", "The number is four four seven."),
]


@pytest.fixture(autouse=True)
def calls(write_csv):
    rows = [
        [call, agent, day, 5, turn, *said]
        for call, agent, day, customer, words in CALLS
        for turn, said in enumerate([("Agent", "What a horrible, awful day."), (customer, words)])
    ]
    write_csv([HEADER, *rows])


def test_each_call_has_its_customer_its_quote_and_its_own_columns(mctn_predict):
    happy, angry, _ = mctn_predict("--file", "in.csv", "--by", "file", "-o", "out.csv").rows()
    assert (happy["customer_label"], happy["lowest_speaker"]) == ("positive", "Agent")
    expected = {"rank": "1", "customer_label": "negative", "ended": "negative", "quote": ANGRY}
    expected |= {"ranked_by": "customer", "coverage": "1.0", "call": "b", "call_id": "b"}
    assert expected.items() <= angry.items()
    assert (angry["agent"], angry["opened"], angry["input_score"]) == ("'=Lee", "03/03/2026", "5")
    assert not {"turn", "speaker", "text"} & set(angry)


def test_the_terminal_has_the_worst_call_first(mctn_predict):
    _, *lines = mctn_predict("--file", "in.csv", "--by", "file").out.splitlines()
    assert [line.split("in.csv, ")[1][0] for line in lines] == ["b", "c", "a"]
    assert lines[0].endswith(ANGRY)


def test_every_door_gives_the_same_rows_and_groups(mctn_predict, fast):
    report = fast.report("in.csv", group_by="agent")
    rows = mctn_predict("--file", "in.csv", "--by", "file", "--json").printed_rows()
    assert sorted(rows, key=lambda row: row["rank"]) == report.rows
    groups = mctn_predict("--file", "in.csv", "--group-by", "agent", "--json").printed_rows()
    assert groups == report.groups
    assert [(group["agent"], group["count"]) for group in groups] == [("=Lee", 1), ("Dana", 2)]


def test_weeks(mctn_predict):
    rows = mctn_predict("--file", "in.csv", "--group-by", "Opened:week", "-o", "out.csv").rows()
    assert [(r["opened"], r["count"]) for r in rows] == [("2026-03-02", "2"), ("2026-03-16", "1")]


@pytest.mark.parametrize("column", ["nonesuch", "agent:week"])
def test_a_column_that_cannot_be_grouped_leaves_no_output(mctn_predict, column):
    run = mctn_predict("--file", "in.csv", "--group-by", column, "--output", "out.csv")
    assert (run.status, "to group by" in run.err) == (1, True)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_grouping_by_what_describes_a_turn_groups_the_rows(mctn_predict):
    rows = mctn_predict("--file", "in.csv", "--group-by", "speaker", "--json").printed_rows()
    counts = {row["speaker"]: row["count"] for row in rows}
    assert counts == {"Agent": 3, "Customer": 2, "Caller": 1}


def test_tables_with_different_columns_share_one_header(mctn_predict, write_csv):
    write_csv(
        [["queue", "speaker", "text"], ["sales", "Agent", "Hi."], ["sales", "Customer", HAPPY]],
        "more.csv",
    )
    rows = mctn_predict("--file", "in.csv", "more.csv", "--by", "file", "-o", "out.csv").rows()
    assert [(row["agent"], row["queue"]) for row in rows[2:]] == [("Dana", ""), ("", "sales")]


def test_without_roles_it_says_so_until_the_customer_is_named(mctn_predict):
    Path("a.txt").write_text(f"Maya: {ANGRY}\nTom: {HAPPY}\nMaya: I see.\nTom: Yes.\n")
    unnamed = mctn_predict("--file", "a.txt", "--by", "file", "--json")
    row = json.loads(unnamed.out)
    assert (row["ranked_by"], row["customer_speaker"]) == ("lowest_speaker", "Maya")
    assert "--customer" in unnamed.err
    named = mctn_predict("--file", "a.txt", "--by", "file", "--json", "--customer", "tom")
    row = json.loads(named.out)
    assert (row["ranked_by"], row["customer_label"], named.err) == ("customer", "positive", "")
    assert mctn_predict("--file", "a.txt", "--customer", "Tim").status == 1


def test_the_report_holds_the_calls_and_the_files_that_failed(mctn_predict):
    run = mctn_predict("--file", "in.csv", "gone.vtt", "--output", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert run.status == 1
    assert all(words in page for words in (ANGRY, "gone.vtt", "opened:day"))


def test_a_column_that_the_first_json_row_lacks_can_be_grouped(mctn_predict):
    Path("in.jsonl").write_text('{"text": "I hated it"}\n{"text": "I loved it", "shop": 7}\n')
    rows = mctn_predict("--file", "in.jsonl", "--group-by", "shop", "--json").printed_rows()
    assert [(row["shop"], row["count"]) for row in rows] == [(None, 1), ("7", 1)]


def test_rows_that_all_have_no_score_say_why(mctn_predict, write_csv):
    write_csv([["id", "review"], [1, "这个水壶太糟糕了"], [2, "这个水壶太好了"]])
    run = mctn_predict("--file", "in.csv", "--output", "report.html")
    assert (run.status, "English" in run.err, Path("report.html").exists()) == (1, True, False)


def test_json_rows_say_what_scored_them(mctn_predict, fast):
    row, *_ = mctn_predict("--file", "in.csv", "--by", "file", "--json").printed_rows()
    assert (row["model"], row["model_version"]) == ("fast", fast.version)


def test_a_customer_whom_no_call_has_is_refused(mctn_predict):
    run = mctn_predict("--file", "in.csv", "--customer", "Tim", "--by", "file", "-o", "out.csv")
    assert (run.status, "fits no speaker" in run.err) == (1, True)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_rows_that_are_left_out_of_the_groups_are_counted(mctn_predict, write_csv):
    write_csv([["shop", "review"], ["a", HAPPY], ["b", ""]])
    assert "1 without a score" in mctn_predict("--file", "in.csv", "--group-by", "shop").err
