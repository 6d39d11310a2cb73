import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mctn
from mctn.bundle import SHIPPED
from mctn.calibration import Calibration

WORDS = ["the", "service", "was", "not", "great", "awful", "but", "I", "didn't", "😡", "qzx", "."]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=90).map(" ".join)
FILLER = "The meeting is on Tuesday in room four. We will go through the agenda first. "


@pytest.fixture(scope="module", params=["fast", "base"])
def model(request):
    return request.getfixturevalue(request.param)


def test_a_str_gives_one_prediction_and_a_list_gives_a_list(model):
    assert model.predict("I loved it").label == "positive"
    assert [p.label for p in model.predict(["I loved it", "It was awful"])] == [
        "positive",
        "negative",
    ]
    assert model.predict([]) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "empty_input"),
        (" ?! ", "empty_input"),
        ("\ud83d", "empty_input"),
        ("Это был ужасный фильм", "not_english"),
        ("La película no me gustó nada porque era muy larga", "not_english"),
    ],
)
def test_nothing_to_judge_raises_alone_and_is_marked_in_a_list(model, text, code):
    with pytest.raises(mctn.InputError):
        model.predict(text)
    refused, scored = model.predict([text, "wonderful"])
    assert (refused.score, refused.label, refused.error.code) == (None, None, code)
    assert scored.label == "positive"


@settings(max_examples=25)
@given(st.lists(TEXTS, min_size=2, max_size=6))
def test_a_result_does_not_depend_on_its_batch(model, texts):
    alone = [model.predict([text])[0].score for text in texts]
    assert [p.score for p in model.predict(texts)] == pytest.approx(alone, abs=1e-3)


@settings(max_examples=50)
@given(st.text(st.characters(exclude_categories=()), max_size=300))
def test_any_text_gets_a_result_or_a_reason(model, text):
    (prediction,) = model.predict([text])
    assert prediction.error or -3 <= prediction.score <= 3


@pytest.mark.parametrize("at", [0, 20, 40])
def test_every_part_of_a_long_text_counts(model, at):
    def text(opinion):
        return FILLER * at + opinion + FILLER * (40 - at)

    angry = model.predict(text("This is a disgrace, I hate it and I am furious. "))
    glad = model.predict(text("This is wonderful, I love it and I am delighted. "))
    plain = model.predict(text(""))
    assert angry.score < -0.2
    assert angry.score + 0.1 < plain.score < glad.score - 0.1


@given(st.floats(-9, 9), st.floats(0.05, 2), st.floats(0.05, 2))
def test_the_label_is_the_likeliest_class_and_agrees_with_the_sign(score, threshold, temperature):
    prediction = Calibration(threshold, temperature).predict(score)
    shares = prediction.probabilities
    assert sum(shares.values()) == pytest.approx(1)
    assert min(shares.values()) >= 0
    assert shares[prediction.label] == max(shares.values())
    assert prediction.score * {"negative": -1, "neutral": 0, "positive": 1}[prediction.label] >= 0


@pytest.fixture
def vectors():
    return np.random.default_rng(0).normal(0, 0.3, (7, 300))


def test_zero_rows_are_padding_at_the_ends_and_unknown_words_inside(fast, vectors):
    score = fast.predict_glove(vectors).score
    assert fast.predict_glove(np.pad(vectors, ((3, 5), (0, 0)))).score == pytest.approx(score)
    assert fast.predict_glove(vectors.astype("float16")).score == pytest.approx(score, abs=0.01)
    assert fast.predict_glove(np.insert(vectors, 3, 0, axis=0)).score != pytest.approx(score)


def test_a_list_of_sequences_marks_the_empty_ones(fast, vectors):
    empty, padding, scored = fast.predict_glove([[], np.zeros((4, 300)), vectors.tolist()])
    assert empty.error.code == padding.error.code == "empty_input"
    assert scored.score == pytest.approx(fast.predict_glove(vectors).score, abs=1e-3)


@pytest.mark.parametrize(
    ("sequence", "cause"),
    [
        (np.ones((3, 50)), r"\(words, 300\), not \(3, 50\)"),
        ([[0.1] * 300, [0.1] * 299], "differ in length"),
        ([[0.1] * 300, [float("nan")] * 300], "row 1"),
        (np.full((1, 300), 1e39), "row 0"),
        ([["a"] * 300], "numbers"),
    ],
)
def test_a_malformed_sequence_names_the_cause(fast, sequence, cause):
    with pytest.raises(mctn.InputError, match=cause):
        fast.predict_glove(sequence)


def test_a_sentence_and_its_real_glove_vectors_agree(fast, data):
    from mctn_training.vectors import read_glove

    glove = read_glove(data / "glove/glove.840B.300d.subset.txt.gz")
    for sentence in ("it was not a good film", "i really really loved it", "see you on monday"):
        rows = glove.vectors[[glove.words.index(word) for word in sentence.split()]]
        assert fast.predict_glove(rows).score == pytest.approx(
            fast.predict(sentence).score, abs=0.05
        )


def test_a_damaged_or_newer_bundle_is_refused_by_name(tmp_path):
    bundle = shutil.copytree(SHIPPED / "fast", tmp_path / "mine")
    (bundle / "words.txt").write_text("changed")
    with pytest.raises(mctn.BundleError, match=r"mine is damaged: words\.txt"):
        mctn.load(bundle)
    (bundle / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(mctn.BundleError, match="mine has format 99"):
        mctn.load(bundle)
    with pytest.raises(mctn.BundleError, match="not a shipped model"):
        mctn.load("huge")


def test_serving_never_imports_torch():
    code = "import sys, mctn.cli; mctn.load().predict('hi'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
