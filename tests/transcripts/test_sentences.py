import json
import tracemalloc
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctn import InputError
from mctn.conversation import read_transcript
from mctn.conversation.sentences import LONGEST_PHRASE, LONGEST_SENTENCE, join_sentences
from mctn.readers.turn import Turn


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("A I am not|B Yeah.|A happy.", "A I am not happy.|B Yeah."),
        ("A i am not|B yeah|A happy", "A i am not happy|B yeah"),
        ("A i am not at all|B oh i see|A happy", "A i am not at all happy|B oh i see"),
        (
            "A It was not|B Sorry, do go on please.|A good.",
            "A It was not good.|B Sorry, do go on please.",
        ),
        ("A I am not.|A happy with it.", "A I am not. happy with it."),
        ("A I am not...|B Mm-hm.|A happy.", "A I am not... happy.|B Mm-hm."),
        ("A I am not.|B Okay.|A Happy now?", "A I am not.|B Okay.|A Happy now?"),
        (
            "A it is not|B how about the new one|A great",
            "A it is not|B how about the new one|A great",
        ),
        ("A I love it|A Delivery was awful", "A I love it|A Delivery was awful"),
        (
            "A Dr. Lee paid 3.50 at 9 a.m. today. Why?",
            "A Dr. Lee paid 3.50 at 9 a.m. today.|A Why?",
        ),
        ("A it is fine. it is not. good luck.", "A it is fine.|A it is not.|A good luck."),
        ('A He said "no." We left.', 'A He said "no."|A We left.'),
    ],
)
def test_joining(turns, expected, timed):
    times = [(2 * n, 2 * n + 2) if timed else () for n in range(9)]
    parts = [Turn(turn[2:], turn[0], *times[n]) for n, turn in enumerate(turns.split("|"))]
    assert "|".join(f"{s.speaker} {s.text}" for s in join_sentences(parts)) == expected


def test_a_long_silence_ends_even_an_unfinished_sentence():
    assert len(join_sentences([Turn("it is not", "A", 0, 1), Turn("great", "A", 60, 61)])) == 2


def test_unpunctuated_speech_is_cut_between_clauses():
    clauses = [
        "i ordered the kettle last week and it came on monday",
        "but the lid was cracked and i am really not happy with it",
        "so i would like my money back as soon as you can",
    ]
    assert [s.text for s in join_sentences([Turn(" ".join(clauses))])] == clauses


def test_an_endless_sentence_takes_little_more_memory_than_its_words():
    text = "and then we waited for the bus\n" * 1000
    tracemalloc.start()
    sentences = join_sentences([Turn(text)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert " ".join(sentence.text for sentence in sentences).split() == text.split()
    assert peak < 20 * len(text)


VOCABULARY = ["i", "not", "happy", "yeah", "Good.", "why?", "and", "Dr.", "so,", "well...", "the"]
TURNS = st.lists(
    st.tuples(
        st.lists(st.sampled_from(VOCABULARY), min_size=1, max_size=70).map(" ".join),
        st.sampled_from(["Agent", "Customer"]),
        st.integers(0, 5),
    ),
    min_size=1,
    max_size=6,
)


def write(format, turns):
    rows, time = [], 0
    for text, speaker, pause in turns:
        rows.append({"text": text, "speaker": speaker, "start": time, "end": time + 4})
        time += 4 + pause
    layouts = {
        "vtt": ("WEBVTT\n\n", "00:{start:02}.000 --> 00:{end:02}.000\n<v {speaker}>{text}\n\n"),
        "srt": ("", "1\n00:00:{start:02},000 --> 00:00:{end:02},000\n{speaker}: {text}\n\n"),
        "otter": ("", "{speaker}  0:{start:02}\n{text}\n\n"),
        "colons": ("", "{speaker}: {text}\n"),
        "csv": ("speaker,start,end,text\n", '{speaker},{start},{end},"{text}"\n'),
    }
    if format == "whisperx":
        return json.dumps({"segments": rows})
    head, layout = layouts[format]
    return head + "".join(layout.format(**row) for row in rows)


@settings(max_examples=150)
@given(TURNS, st.sampled_from(["vtt", "srt", "otter", "colons", "csv", "whisperx"]))
def test_each_speaker_keeps_every_word_once_and_in_order(turns, format):
    segments = read_transcript(write(format, turns)).segments
    for speaker in ("Agent", "Customer"):
        spoken = " ".join(text for text, who, _ in turns if who == speaker)
        assert " ".join(s.text for s in segments if s.speaker == speaker) == spoken
    assert max(len(s.text.split()) for s in segments) <= max(LONGEST_SENTENCE, LONGEST_PHRASE)
    starts = [s.start for s in segments if s.start is not None]
    assert starts == sorted(starts)
    assert all(s.start <= s.end for s in segments if s.end is not None)


EXPORTS = [path.read_bytes() for path in sorted((Path(__file__).parent / "call").iterdir())]
DAMAGE = st.sampled_from(
    [
        b"",
        b"\n",
        b"\n\n",
        b'"',
        b":",
        b"<",
        b"[",
        b"{",
        b"-->",
        b"null",
        b"\xff",
        b"\0",
        b"1e999",
        b"\\ud83d",
        b"**",
        b"\t",
    ]
)


@settings(max_examples=500)
@given(
    st.sampled_from(EXPORTS),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), DAMAGE), max_size=4),
    st.sampled_from([None, "a.vtt", "a.csv", "a.json", "a.jsonl"]),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(content, edits, filename):
    for place, length, damage in edits:
        at = int(place * len(content))
        content = content[:at] + damage + content[at + length :]
    with suppress(InputError):
        for segment in read_transcript(content, filename=filename).segments:
            assert json.dumps([segment.text, segment.start, segment.end], allow_nan=False)
            assert segment.text.encode()


@pytest.mark.parametrize("line", range(1, 31))
def test_losing_any_line_of_captions_loses_no_other_speech(line):
    lines = (Path(__file__).parent / "call" / "zoom.vtt").read_text().splitlines()
    del lines[line]
    spoken = Counter(" ".join(text.partition(": ")[2] for text in lines).split())
    with suppress(InputError):
        segments = read_transcript("\n".join(lines)).segments
        assert not spoken - Counter(word for s in segments for word in s.text.split())
