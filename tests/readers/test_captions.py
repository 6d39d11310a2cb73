from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from readers.reading import read, said

from mctn import InputError


def vtt(*cues):
    timed = (f"00:{2 * n:02}.000 --> 00:{2 * n + 2:02}.000\n{cue}\n" for n, cue in enumerate(cues))
    return "\n".join(["WEBVTT\n", *timed])


def srt(*cues):
    return "\n".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 2:02},000\n{cue}\n"
        for n, cue in enumerate(cues)
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            vtt("<v.loud Ann &amp; Co>Fish &amp; <b>chips</b> &lt;3"),
            [("Ann & Co", "Fish & chips <3")],
        ),
        (vtt("<v A>Fine.</v> <v B>Bad.</v>"), [("A", "Fine."), ("B", "Bad.")]),
        (
            vtt("<v Ann>Bob: is that you?", "Who knows."),
            [("Ann", "Bob: is that you?"), (None, "Who knows.")],
        ),
        (
            vtt("[SPEAKER_00]: Hi.", "[SPEAKER_01]: Go."),
            [("SPEAKER_00", "Hi."), ("SPEAKER_01", "Go.")],
        ),
        (
            vtt("Ann Lee (she/her): Hi.", "bob’s iPhone: Note: it broke.", "Ng, Wei: At 10:30."),
            [
                ("Ann Lee (she/her)", "Hi."),
                ("bob’s iPhone", "Note: it broke."),
                ("Ng, Wei", "At 10:30."),
            ],
        ),
        (vtt("It broke.", "Note: it was new."), [(None, "It broke."), (None, "Note: it was new.")]),
        (
            vtt("Ann: Hi.", "My iPhone: Oh.", "Ann: Why?", "Bob: well."),
            [("Ann", "Hi."), ("My iPhone", "Oh."), ("Ann", "Why?"), ("Bob", "well.")],
        ),
        (vtt("<u>It</u> leaks.", "It leaks.", "It <u>leaks.</u>"), [(None, "It leaks.")]),
        (vtt("it<00:00.500><c> [clears</c><00:01.000><c> throat] leaks</c>"), [(None, "it leaks")]),
        (vtt("No.", "No.", "No."), [(None, "No.")] * 3),
        (vtt("[Music]", "♪ la la ♪", "It is (laughs) bad."), [(None, "It is bad.")]),
        (
            vtt("&gt;&gt; i love it", "&gt;&gt; i hate it"),
            [(None, "i love it"), (None, "i hate it")],
        ),
        (vtt("NOTE that it broke."), [(None, "NOTE that it broke.")]),
        (vtt("It costs", "42", "pounds."), [(None, "It costs 42 pounds.")]),
        (
            srt("{\\an8}<i>Speaker 1: It is", "<font color=red>bad.</font>"),
            [("Speaker 1", "It is bad.")],
        ),
        (srt("it is", "it is\nnot", "not\ngood"), [(None, "it is not good")]),
        (srt("One.", "Two.").replace("\n\n", "\n"), [(None, "One."), (None, "Two.")]),
        (srt("One.", "Two.").replace("\n", "\n\n"), [(None, "One."), (None, "Two.")]),
        ('WEBVTT\n\n1 "Ann" (55)\n00:01.000 --> 00:02.000\nHi.', [("Ann", "Hi.")]),
        (
            srt("(Ann Lee)\nI am not", "(Ann Lee)\nhappy.\n(bob (he/him))\nWhy?\n-", "()\nOh."),
            [("Ann Lee", "I am not happy."), ("bob (he/him)", "Why?"), (None, "Oh.")],
        ),
        (
            srt("(Ann)\nHi.\n\n(Bob)\nIt is\n(laughs)", "bad.", "(Ann)\nOh."),
            [("Ann", "Hi."), ("Bob", "It is bad."), ("Ann", "Oh.")],
        ),
        (srt("(Laughter)\nOne.", "(Music)\nTwo."), [(None, "One."), (None, "Two.")]),
    ],
)
def test_cues(source, expected):
    assert said(source) == expected


@pytest.mark.parametrize("head", ["WEBVTT\n\n{}\n<v Ann>", "Weekly call\n{}\nAnn\n"])
def test_older_teams_times_have_no_leading_zeros(head):
    (segment,) = read(head.format("0:0:4.0 --> 0:1:2.90") + "Hi there.").segments
    assert (segment.speaker, segment.start, segment.end) == ("Ann", 4, 62.09)


@pytest.mark.parametrize("filename", ["captions.sbv", None])
def test_sbv(filename):
    source = (
        "0:00:01.500,0:00:03.000\n>> ANN: Well, I am\nnot\n\n0:00:03.000,0:00:04.250\nhappy.\n\n"
        "0:00:05.000,0:00:06.000\n>> BOB: I[br]see.\n"
    )
    transcript = read(source, name=filename)
    assert (transcript.format, transcript.skipped) == ("sbv", {})
    assert [(s.speaker, s.text, s.start, s.end) for s in transcript.segments] == [
        ("ANN", "Well, I am not happy.", 1.5, 4.25),
        ("BOB", "I see.", 5, 6),
    ]


def test_older_teams_name_lines():
    cues = ["ann lee\nHow many?", "Bob\n42", "ann lee", "ann lee\nOh.", "Bob\nYes."]
    source = "".join(f"0:0:{9 * n}.0 --> 0:0:{9 * n + 1}.0\n{cue}\n" for n, cue in enumerate(cues))
    assert said(source) == [
        ("ann lee", "How many?"),
        ("Bob", "42"),
        ("ann lee", "Oh."),
        ("Bob", "Yes."),
    ]


def test_a_sentence_in_the_place_of_a_header_or_a_cue_name_is_counted():
    source = vtt("One.").replace("WEBVTT\n\n", "WEBVTT\nIt leaks.\n\nIt broke.\n")
    assert read(source).skipped == {"headers": 2}


def test_a_line_said_twice_in_rolling_captions_counts_twice():
    line = "no<00:00.500><c> way</c>"
    source = vtt(f" \n{line}", "no way\n ", f"no way\n{line.replace(':00.', ':04.')}")
    assert " ".join(text for _, text in said(source)) == "no way no way"


def test_what_is_skipped_is_counted():
    source = vtt("[Applause] Hi.", "") + "\nNOTE not said\n"
    assert read(source).skipped == {"annotations": 1, "empty": 1, "headers": 1}


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (vtt("One.", "Two.").replace("02.000 -->", "02.000 ->"), 6),
        (vtt("One.", "Two.").replace("00.000 -->", "00.000 --"), 3),
        (vtt("One.", "Two.").replace("--> 00:04.000", "--> soon"), 6),
        (vtt("One.", "Two.").replace("00:02.000 -->", "00:xx.000 -->"), 6),
        (vtt("One.") + "\nWords with no times.\n", 6),
        ("WEBVTT\n\nWords with no times.\n", 3),
        ("0:00:01.000,0:00:02.000\nOne.\n\n0:00:02.000,soon\nTwo.\n", 4),
        (srt("One.", "Two.").replace("00:00:02,000 --> 00:00:04,000\n", ""), 5),
        (srt("One.", "Two.").replace("00:00:00,000 --> 00:00:02,000\n", ""), 1),
    ],
)
def test_a_broken_cue_is_reported_with_its_line(source, line):
    with pytest.raises(InputError, match=f"^Line {line} "):
        read(source)


@pytest.mark.parametrize("names", [("c1", "c2"), ("Intro", "Outro"), ("Slide 1", "Slide 2")])
def test_a_cues_own_name_is_no_speaker(names):
    source = "WEBVTT\n" + "".join(f"\n{name}\n00:01.000 --> 00:02.000\nHi.\n" for name in names)
    assert said(source) == [(None, "Hi.")] * 2


def test_a_control_character_does_not_make_captions_binary():
    assert said(vtt("It is\x07 bad.").encode()) == [(None, "It is\x07 bad.")]


@pytest.mark.parametrize("line", range(1, 31))
def test_losing_any_line_of_captions_loses_no_other_speech(line):
    lines = (Path(__file__).parent / "call" / "zoom.vtt").read_text().splitlines()
    del lines[line]
    spoken = Counter(" ".join(text.partition(": ")[2] for text in lines).split())
    with suppress(InputError):
        turns = read("\n".join(lines)).turns
        assert not spoken - Counter(word for turn in turns for word in turn.text.split())


def test_a_cue_that_is_written_twice_counts_once():
    call = read("WEBVTT\n" + "\n00:01.000 --> 00:02.000\n<c.colorFEFEFE>Hi.</c>\n" * 2)
    assert ([turn.text for turn in call.turns], call.skipped) == (["Hi."], {"repeats": 1})


@pytest.mark.parametrize(("label", "name"), [("- [Ann]", "Ann"), ("(speaker 0)", "speaker 0")])
def test_a_speaker_in_brackets(label, name):
    source = srt(f"{label} Hi.", "[Music] Oh.", "[Music] Yes.", f"{label} It is.")
    assert said(source) == [(name, text) for text in ("Hi.", "Oh.", "Yes.", "It is.")]
