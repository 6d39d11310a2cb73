"""Excel workbooks and Parquet, as outputs."""

import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TYPED = {
    "id": [1, None],
    "price": [1.5, 2.25],
    "gift": [True, False],
    "bought": [datetime(2026, 3, 4, 10, 30), datetime(2026, 3, 5)],
    "review": ["I loved it", "I hated it"],
}


def read_workbook(name):
    header, *rows = openpyxl.load_workbook(name).active.values
    return {column: [row[at] for row in rows] for at, column in enumerate(header)}


def write_workbook(name, columns):
    book = openpyxl.Workbook()
    for row in [list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    book.save(name)


@pytest.mark.parametrize("source", ["in.xlsx", "in.parquet"])
@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])
def test_the_other_columns_keep_their_types(mctn_predict, source, output):
    write_workbook("in.xlsx", TYPED)
    pq.write_table(pa.table(TYPED), "in.parquet")
    assert mctn_predict("--file", source, "--output", output).status == 0
    read = read_workbook(output) if output == "out.xlsx" else pq.read_table(output).to_pydict()
    for name, cells in TYPED.items():
        assert [(type(cell), cell) for cell in read[name]] == [(type(c), c) for c in cells]
    assert (read["label"], read["error"]) == (["positive", "negative"], [None, None])
    assert read["score"][0] > 0 > read["score"][1]


def test_parquet_keeps_its_whole_schema(mctn_predict):
    table = pa.table(
        {
            "review": pa.array(["I loved it", None], pa.large_string()),
            "stars": pa.array([5, None], pa.int8()),
            "ratio": pa.array([float("inf"), 0.1], pa.float32()),
            "price": pa.array([Decimal("1.10"), None], pa.decimal128(9, 2)),
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Europe/Paris")),
            "shop": pa.array(["a", "a"]).dictionary_encode(),
            "tags": [[{"name": "x", "day": date(2026, 3, 4)}], []],
            "extra": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32())),
            "photo": [b"\xff\x00", None],
            "nothing": [None, None],
        }
    )
    pq.write_table(table, "in.parquet")
    for ending in ("parquet", "xlsx", "csv", "jsonl", "html"):
        assert mctn_predict("--file", "in.parquet", "--output", f"out.{ending}").status == 0
    assert pq.read_table("out.parquet").select(table.column_names) == pq.read_table("in.parquet")


def test_text_stays_text_in_a_workbook(mctn_predict, write_csv):
    cells = ["=1+1", "{=A1}", "@SUM(A1)", "007", "http://a.example", "<r><f>1</f></r>", "#N/A"]
    write_csv([["=head", "text"], *([cell, "It is fine"] for cell in cells)])
    mctn_predict("--file", "in.csv", "--output", "out.xlsx")
    written = openpyxl.load_workbook("out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in written] == [
        (c, "s") for c in ["=head", *cells]
    ]
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")


def test_what_excel_would_change_is_written_as_text(mctn_predict):
    columns = {"id": [2**62], "at": [datetime(2026, 3, 4, tzinfo=UTC)], "born": [date(1850, 1, 2)]}
    pq.write_table(pa.table(columns | {"text": ["I loved it"]}), "in.parquet")
    mctn_predict("--file", "in.parquet", "--output", "out.xlsx")
    read = read_workbook("out.xlsx")
    assert [read[name] for name in columns] == [[str(cell)] for (cell,) in columns.values()]


@pytest.mark.parametrize("cell", ["0" * 40_000, "😀" * 20_000], ids=["plain", "wide"])
def test_a_cell_too_long_for_excel_is_refused_and_not_cut(mctn_predict, write_csv, cell):
    write_csv([["text", "photo"], ["I loved it", cell]])
    run = mctn_predict("--file", "in.csv", "--output", "out.xlsx")
    assert (run.status, "Row 2 does not fit in Excel" in run.err) == (1, True)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_column_of_mixed_types_is_text_in_parquet(mctn_predict):
    Path("in.jsonl").write_text(
        '{"text": "good", "n": 1, "any": 1, "big": 9007199254740993}\n'
        '{"text": "bad \\ud83d", "n": 0.50, "any": ["x"]}\n'
    )
    mctn_predict("--file", "in.jsonl", "--output", "out.parquet")
    read = pq.read_table("out.parquet").to_pydict()
    assert (read["n"], read["any"], read["big"]) == ([1, 0.5], ["1", '["x"]'], [2**53 + 1, None])


def test_a_row_for_each_call_keeps_types_too(mctn_predict):
    turns = {"call_id": [7, 7], "speaker": ["Agent", "Customer"], "text": ["Hello.", "I hate it."]}
    own = {"day": date(2026, 3, 4), "at": datetime(2026, 3, 4, tzinfo=UTC), "paid": Decimal("1.50")}
    pq.write_table(pa.table(turns | {name: [one] * 2 for name, one in own.items()}), "in.parquet")
    mctn_predict("--file", "in.parquet", "--by", "file", "--output", "out.parquet")
    (row,) = pq.read_table("out.parquet").to_pylist()
    assert (own | {"call_id": 7, "rank": 1}).items() <= row.items()
    mctn_predict("--file", "in.parquet", "--by", "segment", "--output", "out.parquet")
    assert pq.read_schema("out.parquet").field("start").type == pa.float64()
