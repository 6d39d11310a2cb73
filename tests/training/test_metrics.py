import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from mctn.calibration import Calibration
from mctn_training.calibration import calibrate
from mctn_training.metrics import calibration_error, f1, score_metrics
from mctn_training.networks.objective import class_log_probabilities

SCALES = st.floats(0.1, 2)


def test_zero_labels_count_as_positive_or_not_at_all():
    figures = score_metrics(np.array([-0.2, 1.0, -2.4, 0.4]), np.array([0.0, 2.0, -2.0, -1.0]))
    assert figures["acc2_has0"] == 2 / 4
    assert figures["acc2_non0"] == 2 / 3
    assert figures["acc7"] == 2 / 4
    assert figures["mae"] == pytest.approx(0.75)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1), st.booleans())
def test_f1_is_scikit_learns(pairs, weighted):
    predicted, truth = zip(*pairs, strict=True)
    expected = f1_score(truth, predicted, average="weighted" if weighted else "macro")
    assert f1(predicted, truth, weighted=weighted) == pytest.approx(expected)


def test_calibration_error_is_the_gap_in_each_bin():
    confidence, correct = np.array([0.95, 0.95, 0.55, 0.55]), np.array([True, False, True, True])
    assert calibration_error(confidence, correct) == pytest.approx(0.45)


@given(st.floats(-3, 3), st.floats(-6, 6), SCALES, SCALES, st.none() | SCALES)
def test_training_and_serving_give_the_same_probabilities(
    score, neutrality, threshold, temperature, blur
):
    served = Calibration(threshold, temperature, blur).predict(score, neutrality).probabilities
    scale = [value and torch.tensor(value) for value in (threshold, temperature, blur)]
    trained = class_log_probabilities(torch.tensor([[score, neutrality]]), *scale).exp()
    assert trained[0].tolist() == pytest.approx(list(served.values()), abs=1e-4)


def test_calibration_recovers_the_scale_that_made_the_labels():
    rng, true = np.random.default_rng(0), Calibration(0.9, 0.3)
    scores = rng.uniform(-3, 3, 4000).tolist()
    classes = [rng.choice(3, p=list(true.predict(s).probabilities.values())) for s in scores]
    found = calibrate(
        torch.tensor([[score, 0] for score in scores]), classes, Calibration(0.5, 0.6)
    )
    assert (found.threshold, found.temperature) == pytest.approx((0.9, 0.3), abs=0.06)
