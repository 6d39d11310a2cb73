"""Which column has each role, and whether a table's rows are texts or calls."""

import json
import pickle

import pytest
from readers.reading import read, said

from mctn.readers import ColumnError, ExactNumber, Frame, open_source

ANGRY, PLEASED = "Cold food and rude staff", "A lovely place to eat"
REPLIES = "Sorry to hear that Ann", "Thanks for coming in Bob"


def table(header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows])


def opened(source, **columns):
    with open_source(source, name="a.csv", columns=columns) as found:
        return found


@pytest.mark.parametrize(
    ("header", "other"),
    [
        ("verified_reviews,feedback", (0, 1)),
        ("review,Management Response", REPLIES),
        ("content,replyContent", REPLIES),
        ("text,comment", REPLIES),
        ("response,question", ("How was your visit today?", "What did you make of it?")),
        ("Review Description,comments", (12, 3)),
        ("review_description,review_title", ("Never going back", "Worth the trip")),
        ("review,clean_review", (ANGRY.lower(), PLEASED.lower())),
        ("Q3,Q2_4_TEXT", ("", "")),
        ("What could we do better?,How likely are you to come again?", (2, 9)),
    ],
)
def test_the_text_is_chosen_by_its_name_and_its_contents(header, other):
    source = table(f"id,{header}", (1, 2), (ANGRY, PLEASED), other)
    assert opened(source).columns == {"text": header.split(",")[0]}


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("owner_reply_text,Opinion", REPLIES),
        ("response,review_description", REPLIES),
        ("shop_message,title", REPLIES),
        ("comment,review_content", REPLIES),
        ("review_title,description", ("Never going back", "Worth the trip")),
        ("text,details", ("negative", "negative")),
        ("feedback,details", ("Negative", "Positive")),
        ("Any comments?,What went wrong?", REPLIES),
    ],
)
def test_two_columns_that_could_be_the_text_are_a_question(header, named):
    with pytest.raises(ColumnError) as caught:
        opened(table(f"id,{header}", (1, 2), named, (ANGRY, PLEASED)))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.role) == ("ambiguous_columns", "text")
    assert error.candidates == (*header.split(","), "id")


@pytest.mark.parametrize(
    "first",
    [
        "Ann Smith,My card 4111 1111 1111 1111 was charged twice",
        "Ann Smith,Why was I charged twice?",
        "Ann Smith,The kettle was charged twice",
        "7,ann@example.com charged twice",
        "review,They charged my card twice",
    ],
)
def test_a_first_row_that_is_no_header_is_never_repeated(first):
    source = f"{first}\n{first.split(',')[0]},It was late again today\n"
    with pytest.raises(ColumnError) as caught:
        opened(source)
    assert "charged" not in f"{caught.value} {caught.value.candidates}"
    assert "Smith" not in f"{caught.value} {caught.value.candidates}"


def test_a_column_with_no_name_is_named_by_its_place_and_loses_no_row():
    source = table(f"Ann Smith,{ANGRY}", ["Bob"], [PLEASED])
    texts = said(source, name="a.csv", columns={"text": "column 2"})
    assert texts == [(None, ANGRY), (None, PLEASED)]


@pytest.mark.parametrize(
    ("top", "skipped"),
    [
        ('Q1,Q2,Q3\nAge?,Town?,Comments\n"{""ImportId"":""QID1""}",,', 2),
        ("StartDate,ResponseId,Q3\nStart Date,Response ID,What was so terrible?", 1),
        ("Q1,Q2,Q3\nAge?,Town?,What was so terrible?", 1),
        ("V1,V2,Q3\nResponseID,ResponseSet,What was so terrible?", 1),
        ("Respondent ID,Collector ID,Why was that?\n,,Response", 1),
    ],
)
def test_a_surveys_extra_header_rows_are_not_answers(top, skipped):
    call = read(f"{top}\n1,2,{ANGRY}\n", name="a.csv")
    assert ([s.text for s in call.segments], call.skipped) == ([ANGRY], {"headers": skipped})


@pytest.mark.parametrize(
    ("header", "cells", "holds"),
    [
        ("ticket_id,text", ["1", "2", "3"], "texts"),
        ("ticket_id,comment", ["1", "1", "2"], "texts"),
        ("name,text", ["Kettle", "Kettle", "Toaster"], "texts"),
        ("name,stars,text", ["Kettle,1", "Toaster,2", "Kettle,3"], "texts"),
        ("ticket_id,channel,text", ["1,email", "2,chat", "3,email"], "texts"),
        ("user_type,review", ["new", "old", "new"], "texts"),
        ("session_id,feedback", ["1", "2", "3"], "texts"),
        ("role,feedback", ["Cook", "Driver", "Cook"], "texts"),
        ("role,What did you think?", ["Student", "Teacher", "Student"], "texts"),
        ("ticket_id,name,text", ["1,Kettle", "1,Kettle", "2,Iron"], "texts"),
        ("role,comment", ["Agent", "Customer", "Agent"], "turns"),
        ("name,text", ["Ann", "Bob", "Ann"], "turns"),
        ("ticket_id,author,body", ["1,Ann", "1,Bob", "2,Cy"], "turns"),
        ("call_id,text", ["1", "1", "2"], "turns"),
        ("speaker,comment", ["Ann", "Ann", "Bob"], "turns"),
    ],
)
def test_reviews_are_told_from_calls(header, cells, holds):
    found = opened(table(header, cells, [ANGRY, PLEASED, ANGRY]))
    assert found.holds == holds
    assert holds == "turns" or "call" not in found.columns


@pytest.mark.parametrize(
    ("header", "cells", "second_start"),
    [
        ("speaker,timestamp,text", ["A,2027-03-01 09:00Z", "A,2027-03-02 09:00Z"], 86400),
        ("speaker,created_at,text", ["A,13/3/2027 9:00", "A,14/3/2027 9:00"], 86400),
        ("speaker,date,time,text", ["A,2027-03-01,17:00", "A,2027-03-02,09:00"], 57600),
        ("speaker,time,text", ["A,3/1/2027 9:00", "A,3/9/2027 9:00"], None),
        ("speaker,date,text", ["A,2027-03-01", "A,2027-03-09"], None),
        ("speaker,message", ["A", "A"], None),
        ("sender,text", ["A", "A"], None),
        ("sender,time,text", ["A,0:01", "A,0:02"], 2),
        ("speaker,date,text", ["A,01-Mar-27 9:00 AM", "A,02-Mar-27 9:00 AM"], 86400),
    ],
)
def test_messages_are_never_joined(header, cells, second_start):
    texts = ["you billed me twice and", "thank you so much"]
    segments = read(table(header, cells, texts)).segments
    assert ([s.text for s in segments], segments[1].start) == (texts, second_start)


def test_roles_are_kept_as_the_file_states_them_and_notices_are_not_speech():
    call = read("speaker,role,text\nAnn,Caller,Hi.\nBot,system,Chat ended.\nDana,AGENT,Oh.")
    assert [(turn.speaker, turn.role) for turn in call.turns] == [
        ("Ann", "Caller"),
        ("Dana", "AGENT"),
    ]
    assert (call.columns["role"], call.skipped) == ("role", {"notices": 1})


@pytest.mark.parametrize("party", ["System", "Developer"])
def test_a_party_that_answers_is_no_notice(party):
    call = [("User", "Hi."), (party, "Yes?"), ("User", "Bad.")]
    assert said("\n".join(map(": ".join, call))) == call
    assert said("\n".join(map(",".join, [("role", "text"), *call]))) == call


@pytest.mark.parametrize("wrap", [lambda messages: {"messages": messages}, list])
def test_chat_messages_as_a_file_and_as_a_list(wrap):
    parts = [{"type": "text", "text": "It broke"}, {"type": "image_url", "image_url": {}}]
    messages = [
        {"role": "developer", "content": "Be wonderful."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "name": "find", "content": '{"ok": true}'},
        {"role": "assistant", "content": "Sorry"},
    ]
    call = read(wrap(messages))
    assert [(s.speaker, s.text) for s in call.segments] == [
        ("user", "It broke"),
        ("assistant", "Sorry"),
    ]
    assert call.skipped.total() == 3


def test_a_calls_own_columns_may_be_filled_on_one_row():
    source = "call_id,speaker,text,agent,n\n1,A,Hi,,1\n2,A,Hi,Lee,2\n1,B,Oh,Dana,3\n"
    with open_source(source) as found:
        assert found.constant_columns() == ["agent"]
        assert {call.name: call.fields["agent"] for call in found.calls()} == {
            "1": "Dana",
            "2": "Lee",
        }


def test_a_frame_has_missing_values_of_its_own():
    frame = Frame(["speaker", "start", "text"], [("A", float("nan"), "Hi."), (None, 2, None)])
    call = read(frame)
    assert ([(s.text, s.start) for s in call.segments], call.skipped) == (
        [("Hi.", None)],
        {"empty": 1},
    )


@pytest.mark.parametrize("number", ["1e999", "0.12345678901234567890123", "1.50", "-0", "9" * 5000])
def test_json_numbers_are_kept_as_written(number):
    with open_source(f'{{"text": "a", "n": [{number}], "m": 2.5}}', name="a.jsonl") as found:
        (row,) = found.rows()
    assert row.record == {"text": "a", "n": [number], "m": 2.5}
    assert isinstance(row.record["n"][0], ExactNumber)


def test_keys_that_nearly_no_row_uses_are_refused_and_not_padded_out():
    lines = "\n".join(json.dumps({"text": "a", f"k{n}": 1}) for n in range(3000))
    with pytest.raises(ValueError, match="very many columns"):
        read(lines)


def test_short_reviews_are_not_outweighed_by_long_replies():
    assert opened(table("content,replyContent", ("bad", "good"), REPLIES)).columns == {
        "text": "content"
    }


def test_a_prompt_alone_is_no_speech():
    assert said({"messages": [{"role": "system", "content": "Be wonderful."}]}) == []


def test_a_message_in_plain_and_formatted_parts():
    text = ["It is ", {"type": "bold", "text": "bad."}]
    assert said({"messages": [{"from": "Ann", "text": text}]}) == [("Ann", "It is bad.")]
