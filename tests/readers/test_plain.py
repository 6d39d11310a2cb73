import io
import zipfile

import docx
import pytest
from readers.reading import read, said, saved

from mctn import InputError

CALL = [("Ann Lee", "How is it?"), ("Bob", "It is bad."), ("Ann Lee", "I see.")]
TITLES = [
    "",
    "Weekly call-20270104_143001-Meeting Recording\nJanuary 4, 2027, 2:30PM\n25m 3s\n"
    "Ann Lee started transcription\n",
    "Weekly call\nMon, Jan 04, 2027 2:30PM • 25:03\nSUMMARY KEYWORDS\nkettle, order, awful, leak\n"
    "SPEAKERS\nAnn Lee, Bob\n\n",
    "Sync: Ann / Bob - Transcript\n",
    "ann. Re kettles-20270104_143001-Meeting Recording\nJanuary 4, 2027, 2:30 p.m.\n"
    "de Vries, Jan started transcription\n",
    "Date: 4 January\nTranscribed by: Kim\nInterviewer: Ann Lee\nInterviewee: Bob Ray\n",
    "# Interview 3: kettles\n**Interviewer:** Ann Lee\n**Date:** 4 January 2027\n---\n",
    "Notes\nBob said that it was bad.\n📖 Transcript\nJan 4, 2027\nWeekly call - Transcript\n",
]
FOOTER = (
    "Ann Lee stopped transcription\n### Transcription ended after 00:00:25\n"
    "*This editable transcript was computer generated and might contain errors.*"
)


@pytest.mark.parametrize("title", TITLES, ids=range(len(TITLES)))
@pytest.mark.parametrize(
    "layout",
    [
        "{name}: {text}\n",
        "{name}:\n{text}\n\n",
        "**{name}**: {text}\n",
        "{name}  0:0{n}  \n{text}\n\n",
        "{name} 0:0{n}\n{text}\n",
        "{name}   0:0{n} {text}\n",
        "{name}\n0:0{n}\n{text}\n",
        "[{name}] 00:00:0{n}\n{text}\n\n",
        "[00:00:0{n}] **{name}:** {text}\n\n",
        "**[00:00:0{n}] {name}:**\n{text}\n\n",
        "00:00:0{n} {name}: {text}\n",
        "00:00:0{n}\n{name}: {text}\n",
        "### 00:00:0{n} {{#00:00:0{n}}}\n**{name}:** {text}\n",
        "00:00:0{n} {name}\n{text}\n",
        "[00:00:0{n}.000] - {name}\n{text}\n",
        "0:0{n} | {name}\n{text}\n",
        "{name}: 00:0{n}\n{text}\n",
        "{name}:\t00:0{n}\t{text}\n",
        "{name} (00:0{n}):\n{text}\n",
        "{name}: [00:00:0{n}] {text}\n",
        "{name} [00:0{n}]: {text}\n",
        "[00:0{n}.000 --> 00:09.000] {name}: {text}\n",
    ],
)
def test_heads_titles_and_footers(title, layout):
    turns = (layout.format(name=name, text=text, n=n) for n, (name, text) in enumerate(CALL))
    segments = read(title + "".join(turns) + FOOTER).segments
    assert [(s.speaker, s.text) for s in segments] == CALL
    assert [s.start for s in segments] == ([0, 1, 2] if "{n}" in layout else [None] * 3)


@pytest.mark.parametrize(
    "line",
    [
        "Note: it was broken.",
        "10:30 is too late for me.",
        "I waited until 10:30",
        "Big Meeting 10:30",
        "Here is the thing: it leaks.",
        "The problem is: it leaks.",
        "See https://example.com/a for it.",
        "My manager left the meeting.",
        "I left the meeting",
        "And [the nurse] was rude.",
        "It was transcribed by a fool.",
        "I was [not] pleased (to be frank).",
    ],
)
def test_speech_that_looks_like_a_head(line):
    call = f"Ann: Hello.\nBob: Listen.\n{line}\nAnn: Oh.\nBob: Yes."
    assert said(call)[2] == ("Bob", line)
    assert said(line) == [(None, line)]
    assert said(f"Ann  0:01\nHello.\n{line}\n\nBob  0:04\nOh.")[1] == ("Ann", line)


def test_speech_above_the_first_head_is_kept():
    assert said("It was awful.\nAnn: Why?\nBob: It leaks.")[0] == (None, "It was awful.")


def test_a_field_in_a_call_does_not_make_a_title_of_it():
    call = "Channel 1: It is awful\nDate: 4 May\nChannel 2: I see"
    assert said(call) == [
        ("Channel 1", "It is awful"),
        ("Channel 1", "Date: 4 May"),
        ("Channel 2", "I see"),
    ]


def test_people_who_speak_once_below_a_long_title():
    call = "Call\nAttendees\nAnn, Bob\nTranscript\nAnn Lee: Hi.\n00:05:00\nBob's Phone: bad"
    assert said(call) == [("Ann Lee", "Hi."), ("Bob's Phone", "bad")]


@pytest.mark.parametrize("layout", ["[{}] {}", "{} - {}"])
def test_a_role_needs_no_colon(layout):
    call = [("Agent", "Hi."), ("Speaker 2", "Oh.")]
    assert said("\n".join(layout.format(*turn) for turn in call)) == call


@pytest.mark.parametrize(
    "layout",
    [
        "{name}\n{text}\n\n",
        "{name} - {text}\n",
        "[{name}] {text}\n",
        "[{name}]\n{text}\n",
        "{n}. {name}: {text}\n",
        "0{n}\t{name}:\t{text}\n",
        "[2027-01-04 10:25:0{n}] {name}: {text}\n",
        "{name}: {text} #00:00:0{n}-2#\n",
        "{name}:{text}\n",
        "{name}: {text} ",
        "{name}: {text}\\n",
        "{name}: {text}<br>",
    ],
)
def test_rarer_heads(layout):
    call = [*CALL, ("Bob", "5 days late.")]
    turns = (layout.format(name=name, text=text, n=n) for n, (name, text) in enumerate(call, 1))
    assert said("".join(turns)) == call


def test_questions_and_answers_with_full_stops():
    assert said("Q. How is it?\nA. It is bad.") == [("Q", "How is it?"), ("A", "It is bad.")]


@pytest.mark.parametrize(
    "text",
    [
        "Great\nAwful\nGreat\nAwful\nit leaks",
        "Delivery - late.\nKettle - broken.\nIt leaks.",
        "Good.\nA. Smith sold it.\nIt leaks.",
    ],
)
def test_prose_that_looks_like_rarer_heads(text):
    speakers, texts = zip(*said(text), strict=True)
    assert (set(speakers), " ".join(texts).split()) == ({None}, text.split())


@pytest.mark.parametrize(
    "name", ["Tom Price", "IT Support", "Front Desk Phone", "Bob [Acme]", "Best", "You"]
)
def test_names_made_of_other_words(name):
    call = [("Ann", "Hi."), (name, "Oh."), ("Ann", "Why?"), (name, "Bad.")]
    assert said("\n".join(map(": ".join, call))) == call


def test_a_wrapped_line_with_a_colon_is_not_a_turn():
    call = "I: Why?\nP1: The nurse\nsaid to\nMary: get out.\nI: Oh.\nP1: Yes."
    assert said(call)[1] == ("P1", "The nurse said to Mary: get out.")


def test_a_call_on_one_line():
    assert said("Agent: Hello. Customer: It leaks Agent: Oh.") == [
        ("Agent", "Hello."),
        ("Customer", "It leaks"),
        ("Agent", "Oh."),
    ]


def test_one_speaker_in_two_spellings():
    assert {name for name, _ in said("Zoé: Hi.\nZOE\u0301: Hello.\nBob: Yes.")} == {"Zoé", "Bob"}


def test_times_of_day_run_past_midnight():
    segments = read("[Ann] 23:59:58\nHi.\n\n[Bob] 00:00:03\nHello.").segments
    assert [segment.start for segment in segments] == [0, 5]


def test_a_teams_document():
    document = docx.Document()
    document.add_heading("Weekly call")
    for n, (name, text) in enumerate(CALL):
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.tab_stops.add_tab_stop(100)
        for run in ("\n", name[:2], f"{name[2:]}   ", f"0:0{n}", f"\n{text}"):
            paragraph.add_run(run)
    assert said(saved(document)) == CALL
    assert read(saved(document)).format == "docx"


@pytest.mark.parametrize("header", [[], [("Speaker", "Text")]])
def test_a_document_with_a_table(header):
    document = docx.Document()
    table = document.add_table(0, 2)
    for row in header + CALL:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    table.cell(len(header) + 1, 1).add_paragraph("It leaks.")
    assert said(saved(document)) == [*CALL[:2], ("Bob", "It leaks."), CALL[2]]


def archive(xml):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        opened.writestr("word/document.xml", xml)
    return file.getvalue()


def test_tracked_changes_read_as_accepted():
    runs = "<w:r><w:t>It is </w:t></w:r><w:ins><w:r><w:t>not </w:t></w:r></w:ins>"
    runs += "<w:del><w:r><w:delText>so </w:delText></w:r></w:del><w:r><w:t>good.</w:t></w:r>"
    assert said(archive(f"<w:p>{runs}</w:p>")) == [(None, "It is not good.")]


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: archive(" " * 50 * 2**20), "too_large"),
        (lambda: archive('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "broken_file"),
        (lambda: archive("<a>"), "broken_file"),
        (lambda: archive("<a/>")[:40], "broken_file"),
    ],
)
def test_bad_documents(make, code):
    with pytest.raises(InputError) as caught:
        read(make(), name="call.docx")
    assert caught.value.code == code


@pytest.mark.parametrize(
    "text",
    [
        "Disappointing: I expected more",
        "Overpriced: Not worth it. Flimsy: It broke.",
        "Overpriced: Not worth it.\nBattery: Poor.\nGreat kettle: Boils fast.",
        "Status: absolutely furious\nThe parcel was soaked.",
        "It was [rude and unhelpful] (WORST SERVICE EVER) (terrible noise) [damaged phone] [0/10]",
    ],
)
def test_a_reviewers_headings_and_asides_are_speech(text):
    call = read(text)
    assert [(turn.speaker, turn.text) for turn in call.turns] == [(None, text)]
    assert not call.skipped


@pytest.mark.parametrize(
    "note",
    [
        "[door opens]",
        "[keyboard clicking]",
        "[CUSTOMER NAME]",
        "[inaudible 00:01:02]",
        "[ __ ]",
        "[speaking Thai]",
    ],
)
def test_a_transcribers_notes_are_not(note):
    assert said(f"It was {note} bad {note}.") == [(None, "It was bad.")]


@pytest.mark.parametrize("words", ["TERRIBLE SERVICE", "Total Shambles", "Nonsense", "1234"])
@pytest.mark.parametrize(
    "top", ["", "Call ID: 7\nDate: 4 May\nAgent: Maya Singh\nCustomer: Jo Doe\n"]
)
def test_an_opening_turn_is_no_part_of_the_title(top, words):
    call = f"{top}Agent: Hello\nCustomer: {words}\nOrder number: 1\nAgent: Oh.\nCustomer: Bye."
    assert [turn.text for turn in read(call).turns][:2] == ["Hello", f"{words}\nOrder number: 1"]


@pytest.mark.parametrize(
    "top",
    [
        "ORAL HISTORY\nInterviewee: Bob Ray (BR)\nDate of Interview: 9 March\nCollection: Docks\n"
        "Length of tape: 45 minutes\nThe tapes are kept in the library.\n"
        "Abstract: Ray describes his terrible childhood in the docks.\n",
        "PREFACE\nThis interview has not been checked. The museum holds the rights.\n",
        "📝 Notes\nSummary\nWe agreed.\nRisk Review: It was awful (00:01:05).\nAnn: will call.\n"
        "[Ann] Call back: Do it today.\n📖 Transcript\nJun 16, 2026\n",
    ],
)
def test_covers_prefaces_and_summaries_are_not_speech(top):
    call = read(top + "Ann: Why?\nBob: It leaks.\nAnn: Oh.\nBob: Yes.")
    assert [turn.text for turn in call.turns] == ["Why?", "It leaks.", "Oh.", "Yes."]
    assert call.skipped == {"headers": len(top.splitlines())}


def test_an_earnings_call_with_a_roster_and_people_who_speak_once():
    call = (
        "Tern, Inc. (NASDAQ:TRNF) Q4 Earnings Call January 28, 2027 5:00 PM ET\n"
        "Company Participants\nIdris Vane – Chief Executive Officer\n"
        "Conference Call Participants\nAl Ng - B. Heron & Co.\nOperator\nGood day.\n"
        "Idris Vane\nThanks.\nQuestion-and-Answer Session\nQ - Al Ng\nWhy?\nA - Idris Vane\nFuel.\n"
        "Sam J. Roe, Jr.\nAnd me?\n"
    )
    assert said(call) == [
        ("Operator", "Good day."),
        ("Idris Vane", "Thanks."),
        ("Al Ng", "Why?"),
        ("Idris Vane", "Fuel."),
        ("Sam J. Roe, Jr.", "And me?"),
    ]


def test_fathoms_own_notes_are_taken_out_of_a_turn():
    note = "ACTION ITEM: Fix it - WATCH: https://fathom.video/share/a?timestamp=1.5"
    call = f"0:00 - Ann Lee (Acme)\n  It leaks.\n  {note}  Badly.\n0:12 - jdoe\n  Oh.\n"
    assert said(call) == [
        ("Ann Lee (Acme)", "It leaks."),
        ("Ann Lee (Acme)", "Badly."),
        ("jdoe", "Oh."),
    ]


def test_timed_captions_with_no_speakers_gain_none():
    turns = read("[00:01] New York\nis big\n[00:03] and it is\nloud\n[00:05] so we left").turns
    assert [(turn.speaker, turn.start) for turn in turns] == [(None, 1), (None, 3), (None, 5)]


def test_a_time_may_be_all_that_someone_says():
    assert said("Ann  0:01\nWhen?\nBob  0:04\n10:30") == [("Ann", "When?"), ("Bob", "10:30")]


@pytest.mark.parametrize(("short", "same"), [("NQ", True), ("QUILL", True), ("Nora", False)])
def test_a_name_is_shortened_after_it_is_given_in_full(short, same):
    speakers = [name for name, _ in said(f"Nora Quill: Hi.\nBob: Oh.\n{short}: Why?\nBob: No.")]
    assert (speakers[0] == speakers[2]) == same


def test_an_iphones_chat():
    call = read(
        "[09/03/2027, 9:05:10\u202fPM] Team: \u200eMessages and calls are end-to-end encrypted.\n"
        "[09/03/2027, 9:06:10\u202fPM] Ann: it is not\nPresentation\n"
        "\u200e[09/03/2027, 9:07:10\u202fPM] Ann: look at this \u200eimage omitted\n"
        "[13/03/2027, 9:06:10\u202fPM] \u202a+44 7700 900123\u202c: ok <This message was edited>\n"
    )
    assert [(turn.speaker, turn.text, turn.start) for turn in call.turns] == [
        ("Ann", "it is not\nPresentation", 0),
        ("Ann", "look at this", 60),
        ("+44 7700 900123", "ok", 4 * 86400),
    ]
    assert all(turn.separate for turn in call.turns)
    assert (call.date.date().isoformat(), call.skipped) == ("2027-03-09", {"notices": 3})


def test_zooms_quotes_and_reactions_are_not_the_senders_words():
    call = read(
        '10:00:00 From  Ann  to  Bob(Direct Message) : it is "awful"\n'
        '10:00:05 From Bob To Everyone:\n\tReplying to "it is "awful""\n\t\n\tWhy?\n'
        '10:00:09 From Bob to Hosts and panelists:\n\tReacted to it is "aw... with "😱"\n'
    )
    assert [(turn.speaker, turn.text) for turn in call.turns] == [
        ("Ann", 'it is "awful"'),
        ("Bob", "Why?"),
    ]
    assert call.skipped == {"quotes": 2}


def test_a_roster_above_turns_with_colons():
    call = (
        "Tern Freight (NASDAQ: TRNF) Q3 Earnings Call\nCompany Participants\nIdris Vane - CEO\n"
        "Al Ng - Heron & Co.\nOperator: Good day.\nIdris Vane: Thanks.\nAl Ng: Why?\n"
    )
    assert said(call) == [("Operator", "Good day."), ("Idris Vane", "Thanks."), ("Al Ng", "Why?")]


@pytest.mark.parametrize("stamp", ["[2027-01-0{} 10:00]", "2027-01-0{}T10:00:00Z"])
def test_dated_lines_with_no_speakers_are_separate_messages(stamp):
    segments = read(f"{stamp.format(4)} it is not\n{stamp.format(5)} good now").segments
    assert [(s.text, s.start) for s in segments] == [("it is not", 0), ("good now", 86400)]


def test_speech_with_no_speaker_below_a_cover_is_kept_to_its_end():
    speech = "I rang twice.\nThe line was dead\nNobody came."
    call = read(f"Date: 4 May\nCall ID: 7\n{speech}\nAgent: Sorry.")
    assert ([turn.text for turn in call.turns], call.skipped) == (
        [speech, "Sorry."],
        {"headers": 2},
    )


@pytest.mark.parametrize("people", [("The Chairman", "Mr. Vane"), ("CHAIR QUILL", "IDRIS VANE")])
def test_a_hearing_has_a_full_stop_after_each_name(people):
    members = "".join(f"MEMBER {n}, Ohio\n" for n in range(9))
    cover = f"[Senate Hearing 1-2]\nCOMMITTEE ON SHIPS\n{members}It met at noon.\n"
    call = list(zip(people * 2, ["Why?", "Fuel.", "I see.", "Thanks."], strict=True))
    turns = "".join(f"    {name}. {text}\n" for name, text in call)
    assert said(f"{cover}STATEMENT OF HON. NORA QUILL\n{turns}[Whereupon, it ended.]") == call


@pytest.mark.parametrize(
    "text",
    [
        "NO REFUND. They refused.\nNO REFUND. Again.\nMr. Vane. He was rude.",
        "Title: Broke in a week\nThe lid came off.",
        "Nora Quill\nChief Engineer\nShe was rude.",
    ],
)
def test_a_complaint_that_looks_like_a_transcript_keeps_its_words(text):
    assert [(turn.speaker, turn.text) for turn in read(text).turns] == [(None, text)]


@pytest.mark.parametrize(
    "top",
    [
        "Participants: Ann, Bob\nAnn - Chief Executive\nBob - Analyst\n",
        "Host: Ann Lee\nGuest: Bob Ray\nEpisode: 12\n",
        "Interview with Bob\nConducted by Ann\nHe had a miserable childhood.\n",
        "the awful launch - April 16\n",
    ],
)
def test_more_that_stands_above_a_call(top):
    call = [("Ann", "Why?"), ("Bob", "It leaks."), ("Ann", "Oh."), ("Bob", "Yes.")]
    assert said(top + "\n".join(map(": ".join, call))) == call


def test_an_interviewers_greeting_is_not_a_name_on_a_cover():
    assert said("Interviewer: Thanks For Coming\nParticipant: Oh.")[0][1] == "Thanks For Coming"


@pytest.mark.parametrize(
    ("message", "left"),
    [
        ('A réagi à "it is awful" avec 👍', []),
        ('Removed a 👍 from "it is awful"', []),
        ('Antwort auf "it is awful"\n\nWhy?', ["Why?"]),
        ('Replying to "it is awful" I like "this"', ['I like "this"']),
        ("Fine\n\tCy Day:👍", ["Fine"]),
        ("Reacted to it with anger", ["Reacted to it with anger"]),
    ],
)
def test_zooms_other_quotes(message, left):
    assert [turn.text for turn in read(f"00:01:00\tAnn:\t{message}").turns] == left


@pytest.mark.parametrize(
    "attachment",
    [
        "<Médias omis>",
        "IMG-20270309-WA0012.jpg (archivo adjunto)",
        "awful.pdf • \u200e3 pages \u200edocument omitted",
        "location: https://maps.example.com/?q=1,2",
    ],
)
def test_whatsapps_attachments_are_notices(attachment):
    call = read(f"3/9/27, 21:05 - Ann: {attachment}")
    assert (call.turns, call.skipped) == ([], {"notices": 1})


def test_dated_notes_are_no_chat_because_one_has_a_colon():
    notes = ["it broke", "Note: it is bad", "it is worse"]
    log = "".join(f"2027-01-04 10:0{n} - {note}\n" for n, note in enumerate(notes))
    assert said(log) == [(None, note) for note in notes]


@pytest.mark.parametrize("wrap", ["{}", 'sender,body\nAnn,"{}"'])
def test_the_email_that_a_reply_quotes_is_not_scored(wrap):
    call = read(wrap.format("Thanks.\n\nOn Monday, Bob wrote:\n> It is awful.\n> Fix it.\n"))
    assert ([s.text for s in call.segments], call.skipped) == (["Thanks."], {"quotes": 1})


@pytest.mark.parametrize(("second", "segments"), [("09:14", 1), ("17:40", 2)])
def test_turns_that_start_far_apart_are_not_joined(second, segments):
    log = f"[09:12] Customer: you billed me twice and\n[{second}] Customer: thank you"
    assert len(said(log)) == segments


def test_a_job_title_below_a_name_is_no_speaker_and_small_print_is_no_speech():
    call = [("Idris Vane", "We did well."), ("Al Ng", "Why?"), ("Idris Vane", "Fuel.")]
    turns = "".join(f"{name}\nCEO & Director\n{text}\n" for name, text in call)
    assert said(f"{turns}© 2027 Tern.\nWe may be wrong.") == call


def test_a_sentence_runs_on_past_a_time_that_meet_gives_for_many_turns():
    minute = "Ann: We went through the whole of the order together.\nBob: Yes.\n" * 9
    call = f"00:00:00\n{minute}Ann: It is not\n00:01:30\nAnn: good."
    assert said(call)[-1] == ("Ann", "It is not good.")
