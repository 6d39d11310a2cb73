import pytest
from hypothesis import given
from hypothesis import strategies as st

from mctn.conversation.rollup import roll_up, verdict


def label(scores, words=8):
    return verdict(roll_up(scores, [words] * len(scores))).label


@given(st.lists(st.tuples(st.floats(-3, 3), st.integers(1, 60)), min_size=1, max_size=40))
def test_a_roll_up_never_goes_beyond_its_sentences(sentences):
    scores, words = zip(*sentences, strict=True)
    assert min(0, *scores) - 1e-9 <= roll_up(scores, words) <= max(0, *scores) + 1e-9


@given(st.floats(-3, 3))
def test_one_sentence_keeps_its_score(score):
    assert roll_up([score], [1]) == pytest.approx(score)


def test_how_a_call_ends_counts():
    assert roll_up([-2, 0, 0, 2], [8] * 4) > roll_up([2, 0, 0, -2], [8] * 4)


def test_a_reported_problem_is_not_an_unhappy_call_but_complaints_are():
    assert label([-1, 0, 0, 0, 0]) == "neutral"
    assert label([-1, 0, -2, 0, 0, -2, 0, 1]) == "negative"
    assert label([0] * 30 + [-2.5, 0, -2.5] + [0] * 10) == "negative"


def test_a_long_meeting_with_a_few_opinions_is_neutral():
    assert label([0, 0, 0, -1, 0, 0, 1, 0, 0, 0] * 30 + [-2]) == "neutral"
