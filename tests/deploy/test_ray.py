"""The Ray Data job, on the private cluster that it starts."""

import os
import subprocess
import sys

import pytest

TEXTS = ["I loved it", "never again", None, "", "Das war wirklich nicht gut und ich bin müde"]


@pytest.fixture
def parquet(package):
    package("ray")
    import pyarrow.parquet

    return pyarrow.parquet


@pytest.fixture
def job(root, parquet, tmp_path):
    import pyarrow

    (tmp_path / "in").mkdir()
    for part in range(3):
        ids = [f"{part}{row:03}" for row in range(500)]
        table = pyarrow.table({"id": ids, "review": TEXTS * 100, "score": [5] * 500})
        parquet.write_table(table, tmp_path / f"in/{part}.parquet")
    variables = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}

    def run(*options):
        script = [sys.executable, root / "deploy/ray/score.py", tmp_path / "in", tmp_path / "out"]
        return subprocess.run(
            [*script, *options], env=variables, capture_output=True, text=True, timeout=300
        )

    return run


def test_every_row_keeps_its_columns_and_gets_the_librarys_answer(job, parquet, fast, tmp_path):
    result = job("--column", "review", "--model", "fast")
    assert result.returncode == 0, result.stderr
    assert "never again" not in result.stdout + result.stderr
    rows = parquet.read_table(tmp_path / "out").to_pylist()
    assert len(rows) == len({row["id"] for row in rows}) == 1500
    expected = dict(zip(TEXTS, fast.predict([text or "" for text in TEXTS]), strict=True))
    for row in rows:
        prediction = expected[row["review"]]
        assert row["review"] == TEXTS[int(row["id"]) % 5]
        assert (row["score"], row["model_version"]) == (5, fast.version)
        assert row["mctn_score"] == pytest.approx(prediction.score, abs=1e-3)
        assert row["label"] == prediction.label
        assert row["error"] == (prediction.error and prediction.error.code)


def test_an_unknown_model_is_named_before_a_cluster_starts(job, tmp_path):
    result = job("--model", "nonesuch")
    assert result.returncode == 1
    assert result.stderr.startswith("nonesuch is not a shipped model")
    assert not (tmp_path / "out").exists()
