import csv
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from mctn.bulk import workers
from mctn.cli import main, predict


@dataclass
class Run:
    status: int
    out: str
    err: str

    def rows(self, name="out.csv"):
        with Path(name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))


@pytest.fixture
def mctn_predict(fast, tmp_path, monkeypatch, capsys):
    """Run `mctn predict` in an empty folder, in this process, on the model already loaded."""
    monkeypatch.chdir(tmp_path)
    for module in (workers, predict):
        monkeypatch.setattr(module, "load", lambda *_: fast)

    def run(*arguments):
        status = main(["predict", "--model", "fast", *map(str, arguments)])
        return Run(status, *capsys.readouterr())

    return run
