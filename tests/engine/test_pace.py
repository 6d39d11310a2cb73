import itertools

import pytest

from mctn.engine.pace import Pace

GPU = Pace(fixed=1e-3, per_token=1e-6)
CPU = Pace(fixed=2e-5, per_token=1e-4)


@pytest.mark.parametrize(("start", "truth"), [(CPU, GPU), (GPU, CPU)])
def test_calls_of_mixed_sizes_teach_the_cost_of_both(start, truth):
    pace = Pace(start.fixed, start.per_token)
    for tokens in itertools.islice(itertools.cycle([5, 20, 5000]), 900):
        pace.learn(tokens, truth.seconds(tokens))
    for tokens in (20, 100_000):
        assert pace.seconds(tokens) == pytest.approx(truth.seconds(tokens), rel=0.1)


def test_many_small_calls_do_not_make_a_large_job_look_slow():
    pace = Pace(GPU.fixed, GPU.per_token)
    for noise in itertools.islice(itertools.cycle([0.8, 1.3, 1.0]), 3000):
        pace.learn(10, GPU.seconds(10) * noise)
    assert pace.seconds(100_000) < 1.5 * GPU.seconds(100_000)


def test_one_pause_of_the_process_is_not_taken_for_its_speed():
    pace = Pace(CPU.fixed, CPU.per_token)
    pace.learn(10, 60.0)
    assert pace.seconds(1000) < 2 * CPU.seconds(1000)


@pytest.mark.parametrize("truth", [CPU, GPU])
def test_the_first_measure_tells_the_two_parts_apart(truth, monkeypatch):
    monkeypatch.setattr("timeit.repeat", lambda run, **_: [run()])
    monkeypatch.setattr("timeit.timeit", lambda run, **_: run())
    pace = Pace.measure(lambda copies: truth.seconds(16 * copies), tokens=16)
    assert pace.tokens_in(0.05) == pytest.approx(truth.tokens_in(0.05), rel=0.1)
