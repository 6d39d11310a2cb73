import pytest

from mctn import InputError
from mctn.conversation.focus import focus
from mctn.conversation.rollup import roll_up

PLAIN = [("A: The order number is on the box.", 0.1), ("A: It came on Monday.", -0.1)]
COMPLAINT = ("A: Your service is awful.", -2.25)
PRAISE = ("A: This one works really well.", 2.25)


def test_shares_change_and_moments(summed_up):
    lines = [COMPLAINT, ("A: I hate this thing.", -3), *PLAIN, PRAISE, PRAISE]
    call = summed_up(lines)
    (speaker,) = call.speakers
    expected = roll_up([score for _, score in lines], [4, 4, 7, 4, 5, 5])
    assert call.score == speaker.score == pytest.approx(expected, abs=1e-4)
    assert (speaker.words, speaker.coverage) == (29, 1)
    assert speaker.shares == {"negative": 8 / 29, "neutral": 11 / 29, "positive": 10 / 29}
    assert speaker.opening < -1 < 1 < speaker.closing
    assert speaker.change == speaker.closing - speaker.opening
    assert [moment.segment for moment in speaker.moments] == [1, 0, 4, 5]
    assert speaker.moments[0]["text"] == speaker.moments[0].text == "I hate this thing."


def test_moments_are_three_of_each_sign_and_favour_whole_sentences(summed_up):
    call = summed_up([("A: Awful.", -2.5), *[COMPLAINT] * 4, *[PRAISE] * 4])
    assert [moment.segment for moment in call.speakers[0].moments] == [1, 2, 3, 5, 6, 7]


def test_only_the_model_says_what_a_courtesy_is_worth(summed_up):
    thanks = summed_up([*PLAIN, ("A: Thanks for calling me.", -2.25)])
    assert thanks.score == summed_up([*PLAIN, COMPLAINT]).score


def test_each_speaker_is_summed_up_on_their_own_words(summed_up):
    cheer = ("B: What a lovely day it is.", 2)
    together = summed_up([COMPLAINT, cheer, *PLAIN, cheer, COMPLAINT]).speakers[0]
    alone = summed_up([COMPLAINT, *PLAIN, COMPLAINT]).speakers[0]
    assert (together.score, together.change) == (alone.score, alone.change)


def test_a_list_gives_one_segment_for_each_turn(fast):
    turns = [
        {"text": "I am not", "speaker": "A", "start": 5, "end": 6},
        {"text": "happy. It leaks. [Music]", "speaker": "A", "start": 1},
        {"text": "", "speaker": "B"},
    ]
    answer = fast.predict_transcript(turns).as_dict()
    for turn, segment in zip(turns, answer["segments"], strict=True):
        assert turn.items() <= segment.items()
    assert answer["segments"][2]["error"]["code"] == "empty_input"
    assert answer["speakers"][1]["score"] is None
    assert answer["coverage"] == 1


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([], "no speech"),
        ([{"text": " "}], "no words"),
        ([{"text": "a"}, {"speaker": "B"}], r"transcript\[1\]\.text"),
        ([{"text": "a", "start": float("nan")}], r"transcript\[0\]\.start"),
    ],
)
def test_bad_lists(fast, turns, message):
    with pytest.raises(InputError, match=message):
        fast.predict_transcript(turns)


CALL = [
    ("Maya: That is terrible, and I hate it.", -3),
    ("Tom: The first one was wonderful.", 2.5),
    ("Tom: This one is really bad.", -2.25),
    ("Tom: And nobody ever calls me back.", -2),
    ("Tom: I am cancelling my order.", -2),
]


def test_a_call_is_ranked_by_its_customer(summed_up):
    speaker, is_customer, ending, quote = focus(summed_up(CALL, customer="Tom"))
    assert (speaker.speaker, is_customer, ending.label) == ("Tom", True, "negative")
    assert quote.text == "This one is really bad."


def test_without_roles_it_is_ranked_by_the_lowest_speaker_and_says_so(summed_up):
    speaker, is_customer, ending, _ = focus(summed_up(CALL))
    assert (speaker.speaker, is_customer, ending.score) == ("Maya", False, speaker.score)
