import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.reading import read, said

from mctn import InputError
from mctn.readers import TEXT_COLUMNS, find_column, open_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def rows(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with open_table(path) as opened:
            return opened.header, list(opened)

    return rows


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Bad, café"\n',
        "id;text\r\n1;Bad, café\r\n;\r\n",
        "id\ttext\r\r1\tBad, café\r",
        "sep=|\nid|text\n1|Bad, café\n",
        'id, text\n1, "Bad, café"\n   \n',
        'Reviews,\n,\nid,text\n1,"Bad, café",\n',
        '# Exported: today\nid,text\n1,"Bad, café"',
        "id;text\n1;Bad, café\n".encode("cp1252"),
        "id\ttext\n1\tBad, café\n".encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(table, content):
    columns, rows = table(content)
    assert (columns, [cells for _, cells in rows]) == (["id", "text"], [["1", "Bad, café"]])


def test_rows_carry_the_line_that_they_start_on(table):
    assert table('id,text\n1,"a\nb"\n\n2\n')[1] == [(2, ["1", "a\nb"]), (5, ["2", ""])]


def test_the_first_accent_may_come_late(table):
    assert table(("text\n" + "plain\n" * 20_000 + "café\n").encode("cp1252"))[1][-1][1] == ["café"]


@pytest.mark.parametrize("gap", [0, 20_000])
@pytest.mark.parametrize("word", ["café", "don’t", "😀"])
def test_a_bad_byte_in_utf8_is_reported_and_garbles_nothing(table, word, gap):
    with pytest.raises(InputError, match=rf"^Line {3 + gap} .* UTF-8"):
        table(f"text\n{word}\n".encode() + b"plain\n" * gap + b"b\xe9d\n")


def test_windows_text_that_is_partly_valid_as_utf8(table):
    text = "“The CAFÉ’s a café…” for £5"
    assert table(f"text\n{text}\n".encode("cp1252"))[1] == [(2, [text])]


def test_a_quotation_that_opens_a_cell_is_text(table):
    assert table('id,text\n1,"New" it was not\n2,"a"\n')[1] == [
        (2, ["1", '"New" it was not']),
        (3, ["2", "a"]),
    ]


def test_quotes_are_text_in_tsv_and_commas_in_one_column(table):
    rows = table('id\ttext\n1\t"a\n2\tb"\n3\t"c" d\n')[1]
    assert [cells[1] for _, cells in rows] == ['"a', 'b"', '"c" d']
    assert table("text\nBad, and late\n")[1] == [(2, ["Bad, and late"])]


@pytest.mark.parametrize("row", ['2,"open\n3,c', '2,"a" b, c', "2,a,b"])
def test_a_broken_row_is_reported_with_its_line(table, row):
    with pytest.raises(InputError, match=r"^Line 3 "):
        table(f"id,text\n1,a\n{row}\n")


@settings(max_examples=60)
@given(
    st.lists(st.text('ab é,;|"\n', max_size=8).map("x{}".format), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_csv_writes_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [[str(number), text] for number, text in enumerate(texts)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "text"], *rows])
    with open_table(path) as opened:
        assert [cells for _, cells in opened] == rows


def test_columns_are_found_however_they_are_spelled():
    assert find_column(["id", " Review Text "], TEXT_COLUMNS) == 1
    assert find_column(["startTime (s)"], ["start_time"]) == 0
    assert find_column(["id", ""], TEXT_COLUMNS) is None


@pytest.mark.parametrize(
    ("source", "times"),
    [
        ("Speaker Name,Start Time,End Time,Transcript\nA,0:01:05.5,0:01:07,Hi.", (65.5, 67)),
        ("role,start_ms,end_ms,message\nA,1500,2000,Hi.", (1.5, 2)),
        ("speaker\tstart\tend\ttext\nA\t1500\t2000\tHi.", (1.5, 2)),
        (
            "speaker,timestamp,text\nB,2027-01-04T10:00:00Z,Oh.\nA,2027-01-04T10:00:09Z,Hi.",
            (9, None),
        ),
        ("Speaker Type,time,text\nA,14:00:05,Hi.\nB,14:00:00,Oh.", (5, None)),
        ("author_role,time,body\nB,1/4/27 9:59 AM,Oh.\nA,1/4/27 10:00 AM,Hi.", (60, None)),
        ("participantId,time,text\nB,.5,Oh.\nA,00:04 - 00:06,Hi.", (4, None)),
        ('{"segments": [{"role": "A", "text": "Hi.", "start": 1}]}', (1, None)),
        ('{"segments": [{"speaker": "A", "text": "Hi.", "start": "0:01"}]}', (1, None)),
        ('{"entries": [{"speakerDisplayName": "A", "text": "Hi."}]}', (None, None)),
        ("speaker,time,text\nA,04/01/2027,Hi.", (None, None)),
        ('{"speaker": "B", "text": "Oh."}\n{"speaker": "A", "text": "Hi.", "start": 2}', (2, None)),
        ('[{"Speaker": "A", "utterance": "Hi.", "startTime": "1.5s"}]', (1.5, None)),
        (
            '{"Transcript": [{"ParticipantRole": "A", "Content": "Hi.", '
            '"BeginOffsetMillis": 500}]}',
            (0.5, None),
        ),
    ],
)
def test_turns_by_their_usual_names(source, times):
    last = read(source).segments[-1]
    assert (last.speaker, last.text, (last.start, last.end)) == ("A", "Hi.", times)


def test_a_long_call_in_a_cell():
    call = "Agent: Hi.\nCustomer: Oh.\n" * 30
    assert said(f'id,transcript,day\n1,"{call}",Monday\n') == said(call)


def test_columns_by_option():
    columns = {"text": "blurb", "speaker": "WHOM"}
    assert said("whom,text,blurb\nA,x,Hi.", columns=columns) == [("A", "Hi.")]


@pytest.mark.parametrize(
    ("header", "columns"), [("review,comment", {}), ("left,right", {}), ("id,text", {"text": "x"})]
)
def test_unclear_columns_are_listed(header, columns):
    with pytest.raises(InputError, match="'{}', '{}'".format(*header.split(","))):
        read(f"{header}\na,b\n", media_type="text/csv", columns=columns)


def test_one_authors_reviews_are_never_joined():
    source = 'author,review\nAnn,I am not\nAnn,"Q: happy?\nA: yes"'
    assert said(source) == [("Ann", "I am not"), ("Ann", "Q: happy?\nA: yes")]


def test_separate_texts_are_never_joined():
    assert said("id,review\n1,I am not\n2,happy. Yes.") == [
        (None, "I am not"),
        (None, "happy. Yes."),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("call_id,speaker,text\n1,A,Hi.\n2,A,Hi.", "more than one call"),
        ("Call Ref,speaker,text\n1,A,Hi.\n2,A,Hi.", "more than one call"),
        ("id,speaker,text\n1,A,Hi.\n1,B,Hi.\n2,A,Hi.", "more than one call"),
        ("speaker,text\nA,Hi.\nB,Oh.\nIt broke.\nA,Why?", "^Line 4 "),
        ("speaker,start,text\nA,1,Hi.\nB,soon,Hi.", "^Line 3 "),
        ('{"text": "Hi."}\n\n{"text": "cut', "^Line 3 "),
        (json.dumps([{"text": "Hi."}, 7]), "^Item 2 "),
    ],
)
def test_faults_in_a_table_of_turns(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_stray_quotes_in_tsv_swallow_no_row_and_read_no_line_more_than_twice(table, monkeypatch):
    fed = []
    reader = csv.reader
    monkeypatch.setattr(
        csv, "reader", lambda lines, **how: reader((fed.append(x) or x for x in lines), **how)
    )
    rows = table("id\ttext\n" + 'x"\t"y\n' * 2000)[1]
    assert [line for line, _ in rows] == list(range(2, 2002))
    assert len(fed) < 3 * 2000
