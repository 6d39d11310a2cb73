"""Text profiles, targets and reasons, on the shipped models."""

import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctn
from mctn.schema import Utterance
from mctn.text.details import Encoding, words_of
from mctn.text.profiles import MAX_TOKENS

PARTS = [
    "the",
    "battery",
    "was",
    "isn't",
    "great",
    "AWFUL",
    "um,",
    "café",
    "cafe\u0301",
    "😍",
    "👍🏽",
]
PARTS += ["screen.", "but", "\n", "⭐ ⭐", "[SEP]", "<3 hours", "İ", "\ud83d", "“app”", "x" * 120]
texts = st.lists(st.sampled_from(PARTS), min_size=1, max_size=150).map(" ".join)
MIXED = "The screen is gorgeous but the battery is terrible"


@pytest.fixture(scope="module", params=["fast", "base"])
def model(request):
    return request.getfixturevalue(request.param)


@settings(max_examples=40)
@given(texts)
def test_each_detail_slices_its_own_text_and_leaves_the_score_alone(model, text):
    (plain,), (detailed,) = model.predict([text]), model.predict([text], include=model.details)
    assert (detailed.score, detailed.label) == (plain.score, plain.label)
    for found in [*(detailed.targets or ()), *(detailed.reasons or ())]:
        assert found.text == text[found.offset : found.offset + found.length]
        assert found.text.strip()


@settings(max_examples=40)
@given(texts)
def test_pieces_fit_a_graph_and_lose_no_letter(base, text):
    pieces = base.encode(text, ["targets"])
    if isinstance(pieces, list):
        assert all(len(piece) <= MAX_TOKENS for piece in pieces)
        read = {at for piece in pieces for span in piece.spans for at in range(*span)}
        assert {at for at, letter in enumerate(text) if letter.isalpha()} <= read


@pytest.mark.parametrize(
    "word", ["bru\u0302le\u0301e", "cafe\u0301", "mai\u0302tre", "👍🏽", "❤\ufe0f"]
)
def test_a_word_keeps_its_accents_and_an_emoji_its_tone(base, word):
    text = f"I liked the {word} a lot"
    (piece,) = base.encode(text, ["reasons"])
    assert [text[start:end] for start, end, _ in words_of(piece)] == text.split()


@pytest.mark.parametrize(
    ("text", "spans", "words"),
    [
        ("सेवा अच्छी", [(0, 4), (4, 8), (8, 10)], ["सेवा", "अच्छी"]),
        ("แย่มาก", [(0, 2), (2, 3), (3, 6)], ["แย่", "มาก"]),
    ],
)
def test_a_word_keeps_its_vowel_signs_and_tone_marks(text, spans, words):
    piece = Encoding([0] * len(spans), text, 0, spans, ["reasons"])
    assert [text[start:end] for start, end, _ in words_of(piece)] == words


@pytest.mark.parametrize("text", [MIXED, "The battery is terrible but the screen is gorgeous"])
def test_each_target_has_its_own_feeling(base, text):
    prediction = base.predict(text, include="targets")
    found = {target.text: target.label for target in prediction.targets}
    assert found == {"screen": "positive", "battery": "negative"}
    assert prediction.mixed
    assert not base.predict("The screen is gorgeous", include="targets").mixed


def test_targets_are_found_all_through_a_long_text(base):
    text = "We met on Tuesday in room four. " * 30 + MIXED
    offsets = {target.offset for target in base.predict(text, include="targets").targets}
    assert {text.index("screen"), text.index("battery")} <= offsets


def test_fast_refuses_targets(fast):
    with pytest.raises(mctn.InputError, match="does not give targets"):
        fast.predict(MIXED, include="targets")


@pytest.mark.parametrize(("word", "sign"), [("wonderful", 1), ("horrible", -1)])
def test_the_strongest_reason_is_the_opinion(model, word, sign):
    first = model.predict(f"On Monday the driver was {word} to us", include="reasons").reasons[0]
    assert first.text == word
    assert first.weight * sign > 0.5


@pytest.mark.parametrize(
    ("question", "answer", "labels"),
    [
        ("Are you happy with that?", "No.", ["negative"]),
        ("Are you happy with that?", "Yes.", ["positive"]),
        ("Any problems?", "No.", ["neutral", "positive"]),
        ("Is that the address in Leeds?", "No.", ["neutral"]),
        (None, "No.", ["neutral"]),
    ],
)
def test_a_short_answer_takes_its_meaning_from_the_question(model, question, answer, labels):
    assert model.predict(Utterance(answer, question)).label in labels


@pytest.mark.parametrize(
    "answer",
    [
        "We moved to the new office in the spring of last year.",
        "It is 我们去年春天搬了新的办公室",
    ],
)
def test_a_long_answer_speaks_for_itself(model, answer):
    assert model.encode(Utterance(answer, "Are you happy?")) == model.encode(answer)


@settings(derandomize=True, deadline=None)
@given(st.text(" \x00\x0b\x1c\u0301\u2003aeéIİΣn't.😍中[]") | st.text())
def test_subwords_that_are_remembered_by_word_are_those_of_the_whole_text(base, text):
    tokenizer = base.profile._tokenizer
    assert tokenizer.encode(text) == tokenizer._encoding(text).ids


def test_a_transformer_tells_emoji_and_punctuation_apart(base):
    encodings = [base.encode(f"It came today{ending}") for ending in ("", "!", "?", "😍", "😡")]
    assert len(set(map(repr, encodings))) == len(encodings)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here.")
def test_a_forked_child_scores_and_exits():
    code = """if True:
        import os, sys, mctn
        model = mctn.load("base", "cpu", threads=2)
        score = model.predict("I loved it").score
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        sys.exit(model.predict("I loved it").score != score)
    """
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
