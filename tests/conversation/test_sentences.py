import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mctn.conversation.sentences import LONGEST_SENTENCE, segments_of, sentence_spans
from mctn.readers import Call, Turn
from mctn.text.counting import count_words


def sentences(*turns):
    return segments_of(Call("text", list(turns)))


def texts(*turns):
    return [sentence.text for sentence in sentences(*turns)]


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
        ("A ich bin nicht|B ja|A zufrieden", "A ich bin nicht zufrieden|B ja"),
        ("A 我不太|B 嗯。|A 满意。", "A 我不太满意。|B 嗯。"),
        ("A 我对这个服|A 务很不满意。|A 再见。", "A 我对这个服务很不满意。|A 再见。"),
        ("A Fine.|B ...|A Bye.", "A Fine.|A Bye."),
    ],
)
def test_joining(turns, expected, timed):
    times = [(2 * n, 2 * n + 2) if timed else () for n in range(9)]
    parts = [Turn(turn[2:], turn[0], *times[n]) for n, turn in enumerate(turns.split("|"))]
    assert "|".join(f"{s.speaker} {s.text}" for s in sentences(*parts)) == expected


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (" ", ["Dr. Lee paid 3.50 at 9 a.m. today.", "Why?"]),
        (" ", ["It opens at 9 a.m.", "Nobody came."]),
        (" ", ["it is fine.", "it is not.", "good luck."]),
        (" ", ['He said "no."', "We left."]),
        (" ", ["Then they said “Why? ”", "We left."]),
        (" ", ["It broke, leaked, etc., and so on.", "Bye."]),
        (" ", ["Great service. 🙄", "Terrible. :(", "Never again!"]),
        ("\n", ["Two things.", "- The screen is dim.", "- The fan is loud."]),
        (" ", ["Hola, Sra. Vega.", "¿Qué pasa?", "¡Fatal!"]),
        (" ", ["Quoi ?", "« Jamais ! »", "C'est nul."]),
        ("", ["这个水壶太糟糕了。", "我要退款！", "可以吗？", "iPhone 15很好。"]),
        ("", ["とても遅いです。", "「もう嫌だ。」", "返金してください。"]),
        (" ", ["هل أنت راضٍ؟", "لا، الخدمة سيئة.", "شكرا"]),
        (" ", ["सेवा बहुत खराब है।", "मुझे पैसे वापस चाहिए।"]),
        (" ", ["배송이 너무 늦어요.", "환불해 주세요."]),
        (" ", ["i ordered the kettle last week and it came on monday",
               "but the lid was cracked and i am really not happy with it",
               "so i would like my money back as soon as you can"]),
        (" ", ["ฉันสั่งกาต้มน้ำเมื่อสัปดาห์ที่แล้วและของมาถึงเมื่อวันจันทร์ที่ผ่านมานี้เอง",
               "แต่ฝาแตกและฉันไม่พอใจอย่างมากกับบริการของร้านนี้เลยจริงๆนะคะ"]),
    ],
)  # fmt: skip
def test_a_text_and_a_turn_are_cut_in_the_same_places(space, expected):
    text = space.join(expected)
    assert [text[start:end] for start, end in sentence_spans(text)] == expected
    assert texts(Turn(text)) == expected


def test_a_long_silence_ends_even_an_unfinished_sentence():
    assert len(sentences(Turn("it is not", "A", 0, 1), Turn("great", "A", 60, 61))) == 2


@pytest.mark.parametrize("separate", [(True, True), (True, False), (False, True)])
def test_a_message_is_split_but_never_joined(separate):
    first = Turn("It leaks. I am not", "A", separate=separate[0])
    second = Turn("happy to wait.", "A", separate=separate[1])
    assert texts(first, second) == ["It leaks.", "I am not", "happy to wait."]


def test_words_share_their_turns_time():
    first, second = sentences(Turn("It leaks. I want a refund.", "A", 10, 16))
    assert (first.start, first.end, second.start, second.end) == (10, 12, 12, 16)


def test_a_caller_with_a_limit_is_spared_the_rest():
    assert len(segments_of(Call("text", [Turn("Why? " * 1000)]), most=7)) == 7


def test_an_endless_sentence_takes_little_more_memory_than_its_words():
    text = "and then we waited for the bus\n" * 1000
    tracemalloc.start()
    found = texts(Turn(text))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert " ".join(found).split() == text.split()
    assert peak < 20 * len(text)


PARTS = [
    "i ",
    "not ",
    "Good. ",
    "why? ",
    "Dr. ",
    "so, ",
    "... ",
    "\n",
    "糟糕",
    "。",
    "แย่",
    "😡",
    "“",
]


@settings(max_examples=200)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PARTS), max_size=300).map("".join)))
def test_spans_hold_every_character_but_spaces_once_and_in_order(text):
    spans = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(spans).split()) == "".join(text.split())
    assert all(0 < count_words(span) <= LONGEST_SENTENCE for span in spans)


WORDS = ["i", "not", "happy", "yeah", "Good.", "why?", "and", "Dr.", "so,", "well...", "the"]
TURNS = st.tuples(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=90).map(" ".join),
    st.sampled_from("AB"),
    st.integers(0, 5),
    st.booleans(),
)


@settings(max_examples=150)
@given(st.lists(TURNS, min_size=1, max_size=6))
def test_each_speaker_keeps_every_word_once_and_in_order(drawn):
    turns, time = [], 0
    for text, speaker, pause, separate in drawn:
        turns.append(Turn(text, speaker, time, time + 4, separate=separate))
        time += 4 + pause
    found = sentences(*turns)
    for speaker in "AB":
        spoken = " ".join(turn.text for turn in turns if turn.speaker == speaker)
        assert " ".join(one.text for one in found if one.speaker == speaker) == spoken
    assert [one.start for one in found] == sorted(one.start for one in found)
    assert all(one.start <= one.end for one in found)
