"""Workbooks and Parquet, and the advice for files that cannot be read."""

import gzip
import io
import zipfile
from datetime import datetime, time

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.reading import read, said, saved

from mctn import InputError
from mctn.readers import ColumnError, open_source, open_table, text_size


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def archive(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        for name, content in parts.items():
            opened.writestr(name, content)
    return file.getvalue()


def test_a_sheet_keeps_its_types_and_its_empty_rows_but_not_its_title():
    day = datetime(2027, 3, 9)
    rows = [
        ["March"],
        [],
        ["id", "day", "Review"],
        [1, day, "Awful"],
        [],
        [2.5, None, True],
        [None],
    ]
    with open_source(workbook(Sheet=rows)) as table:
        assert (table.format, table.header) == ("xlsx", ["id", "day", "Review"])
        assert [(row.number, row.cells) for row in table.rows()] == [
            (4, [1, day, "Awful"]),
            (5, [None] * 3),
            (6, [2.5, None, True]),
        ]


def test_times_that_excel_has_made_its_own():
    rows = [["speaker", "start", "text"], ["A", time(0, 1, 5), "Hi."]]
    assert read(workbook(Call=rows)).segments[0].start == 65


def test_the_sheet_with_text_is_read_and_two_are_a_question():
    march, april = [["comment"], ["Awful"]], [["comment"], ["Lovely"]]
    totals = [["month", "count"], ["March", 1]]
    assert said(workbook(Totals=totals, March=march)) == [(None, "Awful")]
    both = workbook(March=march, April=april)
    with pytest.raises(ColumnError) as caught:
        read(both)
    assert caught.value.candidates == ("March!comment", "April!comment")
    assert said(both, columns={"text": "April!comment"}) == [(None, "Lovely")]


@pytest.mark.parametrize(
    "make",
    [
        lambda: archive(**{"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": " " * 30 * 2**20}),
        lambda: workbook(Sheet=[["text"], *[["long " * 6000]] * 800]),
    ],
)
def test_a_workbook_that_expands_too_far_is_refused(make):
    with pytest.raises(InputError, match="expands") as caught:
        read(make())
    assert caught.value.code == "too_large"


def test_parquet_keeps_its_types_and_may_have_a_call_in_each_row():
    turns = [{"role": "user", "content": "It broke"}, {"role": "assistant", "content": "Oh"}]
    with open_source(parquet(id=[7, 8], messages=[turns, turns], tags=[["a"], None])) as table:
        assert (table.holds, table.schema.field("id").type) == ("calls", pa.int64())
        first, second = table.calls()
    assert (first.name, first.fields["tags"], second.fields["tags"]) == ("7", ["a"], None)
    assert [turn.speaker for turn in second.read().turns] == ["user", "assistant"]


@pytest.mark.parametrize(
    "content",
    [
        workbook(Sheet=[["text", "score"], ["Awful", -2]]),
        parquet(text=["Awful"], score=[-2]),
        b'{"text": "Awful", "score": -2}\n',
    ],
    ids=["xlsx", "parquet", "jsonl"],
)
def test_any_table_can_be_read_as_text_with_no_roles(tmp_path, content):
    path = tmp_path / "labelled.jsonl"
    path.write_bytes(content)
    with open_table(path) as grid:
        assert (grid.header, [cells for _, cells in grid]) == (["text", "score"], [["Awful", "-2"]])


def test_a_document_whose_table_has_merged_cells_and_a_second_table():
    document = docx.Document()
    tables = [
        [("Speaker", "", "Text"), ("Ann", "☹", "It leaks."), ("Bob", "", "Oh dear me.")],
        [("Ann", "", "It still does.")],
        [("Confidence", "Count", "Share"), ("High", "9", "90%")],
    ]
    for rows in tables:
        document.add_paragraph("Part")
        table = document.add_table(0, 3)
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    document.tables[0].cell(0, 1).merge(document.tables[0].cell(0, 2))
    assert said(saved(document)) == [
        ("Ann", "It leaks."),
        ("Bob", "Oh dear me."),
        ("Ann", "It still does."),
    ]
    assert read(saved(document)).skipped == {"headers": 5}


@pytest.mark.parametrize(
    "make",
    [
        lambda line: archive(**{"word/document.xml": f"<w:p><w:t>{line}</w:t></w:p>" * 20_000}),
        lambda line: parquet(text=[line] * 20_000),
        lambda line: parquet(turns=[[{"text": line}]] * 20_000),
    ],
)
def test_the_amount_of_text_is_known_before_it_is_read(make):
    line = "Agent: The kettle arrived on Monday."
    content = make(line)
    assert 20 * len(content) < 20_000 * len(line)
    assert text_size(content) == pytest.approx(20_000 * len(line), rel=0.2)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\x81\x00", "PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "image"),
        (b"RIFF\x24\0\0\0WAVEfmt \x10\0\0\0", "audio.*transcribe"),
        (b"ID3\x04\0\0\0\0\0\0", "audio.*transcribe"),
        (b"\xff\xfb\x90\x64\0\0\0\0", "audio.*transcribe"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video.*transcribe"),
        (b"{\\rtf1\\ansi Hi}", r"\.rtf"),
        (b"<!DOCTYPE html><p>Hi", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "older Word or Excel.*password"),
        (gzip.compress(b"text\nHi"), "Unpack"),
        (archive(**{"chat.txt": "Hi"}), "Unpack"),
        (parquet(text=["Hi"])[:-9], "Parquet file is damaged"),
        (workbook(Sheet=[["text"]])[:-99], "workbook is damaged"),
        (bytes(range(9)) * 9, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_advice_fits_the_file(content, advice):
    with pytest.raises(InputError, match=advice) as caught:
        read(content, name="call.txt")
    assert "UTF-8" not in caught.value.message


def test_parquet_whose_footer_gives_a_column_the_wrong_type_does_not_end_the_process():
    content, text_type, double_type = parquet(text=["Hi"]), b"\x15\x0c", b"\x15\x0a"
    damaged = content.replace(text_type, double_type)
    assert text_size(damaged) > 0
    with pytest.raises(InputError, match="damaged"):
        read(damaged)
