import pytest

from mctn import InputError
from mctn.conversation import predict_transcript, read_transcript, summarise

PLAIN = [("The order number is on the box.", 0.2), ("It came on Monday.", -0.2)]
COMPLAINT = ("Your service is awful.", -2.2)
PRAISE = ("This one works really well.", 2.2)


@pytest.fixture
def roll_up(fast):
    """One speaker's result, from sentences with the scores given."""

    def run(sentences):
        transcript = read_transcript([{"text": text, "speaker": "A"} for text, _ in sentences])
        predictions = [fast.calibration.predict(score) for _, score in sentences]
        result = summarise(transcript, predictions, fast)
        assert result.score == result.speakers[0].score
        return result.speakers[0]

    return run


@pytest.mark.parametrize(
    ("sentences", "label"),
    [
        (PLAIN * 100 + [COMPLAINT] * 2, "negative"),
        (PLAIN * 4 + [COMPLAINT], "negative"),
        (PLAIN * 20 + [("I've sent a code to your phone.", -2.0)], "neutral"),
        (PLAIN * 20 + [PRAISE] * 2, "positive"),
        (PLAIN * 20 + [("That is a bit odd.", -1.1)], "neutral"),
        ([COMPLAINT] + [("Thank you so much, Ann, have a great day!", 2.8)] * 3, "negative"),
        (
            PLAIN * 2
            + [("Thanks for calling Acme, this is Ann.", 2), ("I'm sorry to hear that.", -2)],
            "neutral",
        ),
        (PLAIN * 2 + [("Thanks for nothing, you useless lot.", -2.5)], "negative"),
        ([("Yeah.", 1.5), ("Okay, I see.", 1)], "neutral"),
    ],
)
def test_verdicts_that_a_support_lead_would_give(roll_up, sentences, label):
    assert roll_up(sentences).label == label


def test_yeah_and_okay_carry_no_weight(roll_up):
    sentences = [*PLAIN, COMPLAINT, PRAISE]
    assert roll_up(sentences + [("Yeah, okay.", 2), ("Mm-hmm", -1)] * 50) == roll_up(sentences)


def test_shares_change_and_moments(roll_up):
    speaker = roll_up([COMPLAINT, ("I hate this thing.", -3), *PLAIN, PRAISE, PRAISE])
    assert speaker.shares == pytest.approx(
        {"negative": 8 / 29, "neutral": 11 / 29, "positive": 10 / 29}
    )
    assert (speaker.opening, speaker.closing) == pytest.approx((-2.6, 2.2), abs=0.2)
    assert speaker.change == speaker.closing - speaker.opening
    assert [moment["segment"] for moment in speaker.moments] == [1, 0, 4, 5]


def test_a_list_gives_one_segment_for_each_turn(fast):
    turns = [
        {"text": "I am not", "speaker": "A", "start": 5, "end": 6},
        {"text": "happy. It leaks. [Music]", "speaker": "A", "start": 1},
        {"text": "", "speaker": "B"},
    ]
    answer = predict_transcript(fast, turns).as_dict()
    for turn, segment in zip(turns, answer["segments"], strict=True):
        assert turn.items() <= segment.items()
    assert answer["segments"][2]["error"]["code"] == "empty_input"
    assert answer["speakers"][1]["score"] is None


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([], "no speech"),
        ([{"text": "..."}], "no words"),
        ([{"text": "这个水壶太糟糕了"}], "English"),
        ([{"text": "a"}, {"speaker": "B"}], r"transcript\[1\]\.text"),
        ([{"text": "a", "start": float("nan")}], r"transcript\[0\]\.start"),
    ],
)
def test_bad_lists(fast, turns, message):
    with pytest.raises(InputError, match=message):
        predict_transcript(fast, turns)
