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

    def printed_rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def mctn_predict(request, tmp_path, monkeypatch, capsys):
    """Run `mctn predict` in an empty folder, in this process, on a model already loaded."""
    monkeypatch.chdir(tmp_path)
    for variable in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(variable, raising=False)
    for module in (workers, predict):
        monkeypatch.setattr(module, "load", lambda name, _: request.getfixturevalue(name))

    def run(*arguments, model="fast"):
        status = main(["predict", "--model", model, *map(str, arguments)])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def write_csv(mctn_predict):
    def write(rows, name="in.csv"):
        with Path(name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)

    return write
