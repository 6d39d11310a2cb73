import random

from hypothesis import given
from hypothesis import strategies as st

from mctn.text.profiles import ANSWER_WORDS
from mctn_training.augment import augment
from mctn_training.rows import NEGATIVE, POSITIVE, Mark, Row

seeds = st.integers().map(random.Random)


@given(seeds)
def test_a_variant_keeps_the_opinion(rng):
    text = augment(Row("He was not bad."), rng, boldness=3).text.lower()
    assert text.rindex("not") < text.rindex("bad")


@given(seeds)
def test_targets_move_with_their_words(rng):
    row = Row(
        "She liked the app, but not the fee.",
        marks=(Mark(14, 17, POSITIVE), Mark(31, 34, NEGATIVE)),
    )
    variant = augment(row, rng, boldness=3)
    found = [(variant.text[start:end], label) for start, end, label in variant.marks]
    assert found == [("app", POSITIVE), ("fee", NEGATIVE)]


@given(seeds)
def test_an_answer_stays_short_enough_to_keep_its_question(rng):
    row = Row("No, I am not.", question="Are you happy?")
    assert len(augment(row, rng, boldness=3).text.split()) <= ANSWER_WORDS
