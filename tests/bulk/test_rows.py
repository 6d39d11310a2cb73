import json
from pathlib import Path

import pytest

CELLS = {
    "=1+1": "'=1+1",
    "@SUM(A1)": "'@SUM(A1)",
    "-2+3": "'-2+3",
    "+great": "'+great",
    "\tx": "'\tx",
    **{cell: cell for cell in ("-1.5", "+3", "-1,5", "-1e-3", "007", " a ", 'a\r"b"\n', "'a", "é")},
}


def test_every_row_and_column_is_kept(mctn_predict, write_csv, fast):
    texts = ["I loved it", "", "这个水壶太糟糕了", "Pros: none\nCons: it is awful"]
    write_csv([["id", "Review", "score"], *([n, text, 5] for n, text in enumerate(texts))])
    run = mctn_predict("--file", "in.csv", "--output", "out.csv")
    rows = run.rows()
    assert list(rows[0]) == [
        *("id", "Review", "score", "mctn_score", "label"),
        *("p_negative", "p_neutral", "p_positive", "error"),
    ]
    assert [(row["Review"], row["score"]) for row in rows] == [(text, "5") for text in texts]
    for row, expected in zip(rows, fast.predict(texts), strict=True):
        assert (row["label"], row["error"]) == (expected.label or "", str(expected.error or ""))
        assert float(row["mctn_score"] or 0) == pytest.approx(expected.score or 0, abs=1e-3)
    assert run.status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_only_formulas_change_and_only_in_csv(mctn_predict, write_csv):
    write_csv([["=head", "text"], *([cell, "fine"] for cell in CELLS)])
    as_csv = mctn_predict("--file", "in.csv", "--output", "out.csv").rows()
    assert [row["'=head"] for row in as_csv] == list(CELLS.values())
    as_json = mctn_predict("--file", "in.csv", "--output", "out.jsonl").rows("out.jsonl")
    assert [row["=head"] for row in as_json] == list(CELLS)


def test_json_lines_are_exact_and_a_bad_line_is_a_row(mctn_predict):
    record = {"id": 2**70, "text": "I loved it \ud83d", "label": 1, "tags": [{"a": None}]}
    Path("in.jsonl").write_text(f'{json.dumps(record)}\n{{"text": "cut\n{{"late": 1}}\n')
    run = mctn_predict("--file", "in.jsonl", "--output", "out.jsonl")
    good, bad, empty = run.rows("out.jsonl")
    assert record.items() <= good.items()
    assert good["mctn_label"] == "positive"
    assert bad["unreadable"] == '{"text": "cut'
    assert bad["error"]["message"].startswith("Line 2 ")
    assert (empty["late"], empty["score"]) == (1, None)
    assert mctn_predict("--file", "in.jsonl", "--output", "out.csv").rows()[2]["late"] == "1"


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("id;text\n1;good\n;\n3;bad\n;\n;\n", ["good", "", "bad"]),
        ("id;text\n1;good\n\n3;bad\n\n", ["good", "bad"]),
        ("text\n\ngood\n\n\nbad\n\n\n", ["", "good", "", "", "bad"]),
        ("text\r\ngood\r\n\r\nbad\r\n", ["good", "", "bad"]),
        ('text\ngood\n""\n', ["good", ""]),
    ],
)
def test_empty_rows_keep_their_place_except_below_the_data(mctn_predict, content, texts):
    Path("in.csv").write_bytes(content.encode())
    rows = mctn_predict("--file", "in.csv", "--output", "out.csv").rows()
    assert [(row["text"], bool(row["error"])) for row in rows] == [(t, not t) for t in texts]


def test_a_row_with_too_many_cells_says_so(mctn_predict):
    Path("in.csv").write_text("id,text\n1,not bad, not good\n2,great\n")
    first, second = mctn_predict("--file", "in.csv", "--output", "out.csv").rows()
    assert (first["text"], first["score"]) == ("not bad, not good", "")
    assert "Line 2" in first["error"]
    assert second["label"] == "positive"


@pytest.mark.parametrize("fault", [b'2,"open\n3,good\n', b"2,\xff\n"])
def test_a_broken_table_leaves_the_old_output(mctn_predict, fault):
    Path("in.csv").write_bytes(("id,text\n" + f"1,{'é' * 20}\n" * 2100).encode() + fault)
    Path("out.csv").write_text("old")
    run = mctn_predict("--file", "in.csv", "--output", "out.csv")
    assert (run.status, Path("out.csv").read_text()) == (1, "old")
    assert "in.csv: Line 2102 " in run.err
    assert len(list(Path().iterdir())) == 2


@pytest.mark.parametrize("output", ["in.csv", "./in.csv", "link.csv", "twin.csv"])
@pytest.mark.parametrize("source", ["in.csv", "."])
def test_the_input_is_never_replaced(mctn_predict, source, output):
    Path("in.csv").write_text("text\ngood\n")
    Path("link.csv").symlink_to("in.csv")
    Path("twin.csv").hardlink_to("in.csv")
    assert mctn_predict("--file", source, "--output", output).status == 1
    assert Path(output).read_text() == "text\ngood\n"


@pytest.mark.parametrize(
    "number", ["1e999", "-1E-999", "0.12345678901234567890123", "12345678901234567890.5", "1.5"]
)
def test_json_numbers_stay_as_they_were_written(mctn_predict, number):
    own = f'{{"text": "good", "n": {number}, "deep": [{{"n": {number}}}], "s": "{number}"'
    Path("in.jsonl").write_text(own + "}\n")
    mctn_predict("--file", "in.jsonl", "--output", "out.jsonl")
    assert Path("out.jsonl").read_text().startswith(own + ', "score": ')
    (row,) = mctn_predict("--file", "in.jsonl", "--output", "out.csv").rows()
    assert (row["n"], row["deep"]) == (number, f'[{{"n": {number}}}]')


@pytest.mark.parametrize("options", [(), ("--by", "file"), ("--json",), ("--group-by", "id")])
def test_it_says_which_columns_it_read(mctn_predict, write_csv, options):
    write_csv([["id", "Review"], [1, "I loved it"], [2, "I hated it"]])
    assert 'in.csv: read "Review" as the text.' in mctn_predict("--file", "in.csv", *options).err


@pytest.mark.parametrize("options", [(), ("--group-by", "agent"), ("--text-column", "Review")])
def test_no_message_repeats_a_table_without_a_header(mctn_predict, write_csv, options):
    write_csv(
        [[n, f"My card 4111 1111 1111 111{n} was charged twice and I am angry"] for n in "123"]
    )
    assert "4111" not in mctn_predict("--file", "in.csv", "--output", "out.csv", *options).err
