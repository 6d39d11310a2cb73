"""Generated calls come out of every layout as they went in, and mangled files fail cleanly."""

import csv
import io
import json
import random
from dataclasses import astuple
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.reading import saved

from mctn import InputError
from mctn.readers import is_transcript_json, read_call, text_size

NAMES = ["Nora Quill", "Idris Vane", "Zoé van Dijk", "Speaker 3", "Customer", "Pia O'Neil-Marsh"]
SPEECH = [
    *("The kettle leaks.", "Why is that?", "it was fine I suppose", "TERRIBLE SERVICE", "No."),
    *("It was [absolutely terrible].", "Disappointing: I expected more.", "Come at 10:30 please."),
    *("Note: it was new.", "Well - it broke.", "It cost $3.50, not 2*3.", "Café “bleu” was shut."),
    *("See https://example.com/a now.", "I left the meeting.", "5 days late!", "Oh, the date?"),
]
RULE = "-" * 40


class Layout(NamedTuple):
    turn: str
    title: str = ""
    footer: str = ""
    # How many lines of each turn are not speech.
    furniture: int = 0


LAYOUTS = {
    "colon": Layout("{name}: {text}\n", "Call report\nDate: 4 May\nCall ID: 7\n"),
    "colon above": Layout("**{name}:**\n{text}\n\n", "# Interview 3\n"),
    "stamp and colon": Layout("[00:{clock}] {name}: {text}\n"),
    "colon and stamp": Layout("{name}: [00:{clock}] {text}\n"),
    "bracketed time": Layout("{name} ({clock}): {text}\n"),
    "meet": Layout(
        "00:{clock}\n{name}: {text}\n", "Summary\nWe met.\n📖 Transcript\nMar 9, 2027\n"
    ),
    "otter": Layout(
        "{name}  {clock}\n{text}\n\n", "SPEAKERS\nNora, Idris\n", "Transcribed by otter.ai"
    ),
    "web page": Layout("{name}\n{clock}\n{text}\n"),
    "zoom captions": Layout("[{name}] 10:{clock}\n{text}\n\n"),
    "zoom web": Layout("{name} 00:{clock} {text}\n"),
    "fireflies": Layout("{name}: {clock}\n{text}\n"),
    "fathom": Layout(
        "@{clock} - {name}\n  {text}\n\n", "Review - May 9\nVIEW RECORDING - 3 mins\n"
    ),
    "zoom chat": Layout("10:{clock} From {name} to Everyone:\n\t{text}\n"),
    "older zoom chat": Layout("10:{clock}\t From  {name} : {text}\n"),
    "zoom recording chat": Layout("00:{clock}\t{name}:\t{text}\n"),
    "android": Layout("3/9/27, 9:{n:02} PM - {name}: {text}\n", "3/9/27, 8:00 PM - You added Al\n"),
    "iphone": Layout("[13.09.27, 21:{clock}] {name}: {text}\n"),
    "whatsapp web": Layout("[21:{n:02}, 3/9/2027] {name}: {text}\n"),
    "reuters": Layout(
        f"{RULE}\n{{name}},  Tern, Inc. - CEO    [{{n}}]\n{RULE}\n{{text}}\n\n",
        "Q1 2027 Tern Earnings Call\nCorporate Participants\n * Al Ng\n   Tern, Inc. - CFO\n",
        "Disclaimer\nWe reserve the right to be wrong.\n",
        furniture=2,
    ),
    "name and title": Layout(
        "{name} -- Chief Executive\n{text}\n",
        "Tern (NYSE:TRNF)\nPrepared Remarks:\n",
        "Duration: 9 minutes\nCall participants:\nAl Ng -- Analyst\nMore TRNF analysis\n",
    ),
    "podcast": Layout("{name} (00:{clock}) {text}\n", "---\ntitle: We hate it.\n---\n"),
    "copied zoom chat": Layout("From {name} to Everyone:  10:{n:02} AM\n{text}\n"),
    "spanish zoom chat": Layout("10:{clock} De {name} para Todos:\n\t{text}\n"),
    "dotted times": Layout("13/09/27 09.{n:02} - {name}: {text}\n"),
    "named month": Layout("Jan 5, 2015, 1:{n:02} PM - {name}: {text}\n"),
    "older iphone": Layout(
        "3/6/18, 1:{clock} PM: {name}: {text}\n", "3/6/18, 1:00:00 PM: Al left\n"
    ),
    "telegram": Layout("{name}, [13.09.2027 21:{n:02}]\n{text}\n\n"),
    "name alone": Layout("{name}\n{text}\n"),
    "brackets": Layout("[{name}] {text}\n"),
    "dash": Layout("{name} - {text}\n"),
    "dash and tab": Layout("{name}-\t{text}\n"),
    "numbered": Layout("{n}. {name}: {text}\n"),
    "teams vtt": Layout(
        "00:{clock}.000 --> 00:{clock}.900\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"
    ),
    "named cues": Layout("{name}\n00:{clock}.000 --> 00:{clock}.900\n{text}\n\n", "WEBVTT\n\n"),
    "srt": Layout("{n}\n00:{clock},000 --> 00:{clock},900\n{name}: {text}\n\n"),
}


@st.composite
def calls(draw):
    """Two or three people take turns, and each speaks at least twice."""
    people = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=3, unique=True))
    order = people * 2 + draw(st.lists(st.sampled_from(people), max_size=4))
    sentences = st.lists(st.sampled_from(SPEECH), min_size=1, max_size=2).map(" ".join)
    return [(name, draw(sentences)) for name in order]


def turns_of(call):
    return [(turn.speaker, " ".join(turn.text.split())) for turn in call.turns]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@settings(max_examples=25)
@given(calls())
def test_every_line_is_speech_or_is_counted(layout, turns):
    body = "".join(
        layout.turn.format(name=name, text=text, n=n, clock=f"00:{n:02}")
        for n, (name, text) in enumerate(turns, 1)
    )
    call = read_call(layout.title + body + layout.footer)
    assert turns_of(call) == turns
    around = (layout.title + layout.footer).replace("WEBVTT\n\n", "").splitlines()
    assert call.skipped.total() == len(around) + layout.furniture * len(turns)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def as_records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return saved(workbook)


def as_parquet(rows):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(as_records(rows)), file)
    return file.getvalue()


def as_document(rows):
    document = docx.Document()
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, value in zip(table.add_row().cells, row, strict=True):
            cell.text = str(value)
    return saved(document)


TABLES = {
    "csv": as_csv,
    "json": lambda rows: json.dumps(as_records(rows), default=str),
    "jsonl": lambda rows: "\n".join(json.dumps(row, default=str) for row in as_records(rows)),
    "xlsx": as_workbook,
    "parquet": as_parquet,
    "docx": as_document,
}


def table_of(turns):
    first = datetime(2027, 3, 9, 10)
    sent = [(name, first + timedelta(seconds=n), text) for n, (name, text) in enumerate(turns)]
    return [("Speaker", "Timestamp", "Text"), *sent]


@pytest.mark.parametrize("format", TABLES)
@settings(max_examples=5)
@given(calls())
def test_every_table_format_gives_the_same_call(format, turns):
    call = read_call(TABLES[format](table_of(turns)))
    assert (call.format, turns_of(call), call.skipped) == (format, turns, {})
    assert [turn.start for turn in call.turns] == list(range(len(turns)))
    assert call.date.isoformat() == "2027-03-09T10:00:00+00:00"


SECRET = "4111222233334444"
SCRAPS = [
    *b'\0\n\t",:[]{}<>-\xff',
    *(SECRET.encode(), b"-->", b"null", b"\\ud83d", b"1e999", b"99:99", b"[]"),
]
SAMPLES = sorted(path for path in Path(__file__).parent.glob("*/*.*") if path.suffix != ".pyc")


def mangled(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at, size = rng.randrange(len(content) + 1), rng.choice([0, 1, 5, 40])
        scrap = rng.choice([*SCRAPS, b"", content[rng.randrange(len(content) + 1) :][:60]])
        content[at : at + size] = bytes([scrap]) if isinstance(scrap, int) else scrap
    return bytes(content)


def reads_or_fails_cleanly(content, name):
    assert text_size(content) >= 0
    assert is_transcript_json(content) in (True, False)
    try:
        turns = read_call(content, name=name).turns
    except InputError as error:
        assert SECRET not in error.message
    else:
        fields = [astuple(turn) for turn in turns]
        assert json.dumps(fields, allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_a_mangled_file_is_read_or_refused(path):
    rng = random.Random(path.name)
    for _ in range(20):
        reads_or_fails_cleanly(mangled(path.read_bytes(), rng), path.name)


def test_mangled_parquet_is_read_or_refused():
    rng, content = random.Random(0), as_parquet(table_of([("Ann", "Hi."), ("Bob", "Oh.")]))
    for _ in range(100):
        reads_or_fails_cleanly(mangled(content, rng), None)


def with_a_value_replaced(document, rng):
    if not isinstance(document, dict | list) or not document or rng.random() < 0.1:
        return rng.choice([None, True, -1, 1e308, float("nan"), SECRET, "", [], {}, [[]], [{}]])
    key = rng.choice(list(document) if isinstance(document, dict) else range(len(document)))
    document[key] = with_a_value_replaced(document[key], rng)
    return document


@pytest.mark.parametrize("path", [p for p in SAMPLES if p.suffix == ".json"], ids=lambda p: p.name)
def test_json_of_the_wrong_shape_is_read_or_refused(path):
    rng = random.Random(path.name)
    for _ in range(40):
        document = with_a_value_replaced(json.loads(path.read_bytes()), rng)
        reads_or_fails_cleanly(json.dumps(document).encode(), path.name)
