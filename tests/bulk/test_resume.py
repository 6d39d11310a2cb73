import csv
import os
import pty
import subprocess
import sys
import termios
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from serving import MCTN, wait_until

from mctn.bulk import batches
from mctn.bulk.output import OutputFile, work_files
from mctn.bulk.tally import Tally
from mctn.errors import MctnError

ARGUMENTS = ("--file", "in.csv", "--output", "out.csv")


def write(rows, word="good"):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n},so {word} {n}\n" for n in range(rows)))


@pytest.fixture
def interrupted(mctn_predict, monkeypatch):
    """A run of five batches that was stopped in the third, and the batches run since."""
    monkeypatch.setattr(batches, "BATCH_ROWS", 10)
    write(45)
    ran, run = [], batches.RowBatch.run

    def counted(batch, model):
        ran.append(batch)
        if len(ran) == 3 and not Path("stopped").exists():
            Path("stopped").touch()
            raise KeyboardInterrupt
        return run(batch, model)

    monkeypatch.setattr(batches.RowBatch, "run", counted)
    assert mctn_predict(*ARGUMENTS).status == 130
    assert not Path("out.csv").exists()
    ran.clear()
    return ran


def test_a_run_resumes_past_half_written_work(mctn_predict, interrupted):
    for path in work_files(Path("out.csv"))[:2]:
        path.write_bytes(path.read_bytes() + b"[12, half a li")
    run = mctn_predict(*ARGUMENTS)
    assert len(interrupted) == 3
    assert [row["id"] for row in run.rows()] == [str(n) for n in range(45)]
    assert "45 rows" in run.err


def test_a_changed_input_starts_again(mctn_predict, interrupted):
    write(45, "poor")
    assert {row["text"].split()[1] for row in mctn_predict(*ARGUMENTS).rows()} == {"poor"}


def on_each_batch(monkeypatch, action):
    """Make batches small, and call `action` with the number of each before it runs."""
    monkeypatch.setattr(batches, "BATCH_ROWS", 10)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1000)
    numbers = count(1)
    for kind in (batches.RowBatch, batches.ItemBatch):

        def run(batch, model, run=kind.run):
            action(next(numbers))
            return run(batch, model)

        monkeypatch.setattr(kind, "run", run)


def write_calls(calls, word="good"):
    turns = (
        f"{call},team {call % 3},{speaker},It was so {word} on day {call}.\n"
        for call in range(calls)
        for speaker in ("Agent", "Customer")
    )
    Path("in.csv").write_text("call_id,team,speaker,text\n" + "".join(turns))


@pytest.mark.parametrize(
    "options",
    [
        ("--output", "out.csv", "--by", "file"),
        ("--output", "out.csv", "--group-by", "team"),
        ("--output", "out.html"),
        ("--output", "out.parquet"),
        ("--output", "out.parquet", "--by", "speaker"),
    ],
    ids=" ".join,
)
def test_an_output_that_is_made_at_the_end_resumes_too(mctn_predict, monkeypatch, options):
    def stop_the_third(number):
        if number == 3:
            raise KeyboardInterrupt

    on_each_batch(monkeypatch, stop_the_third)
    write_calls(40)
    assert mctn_predict("--file", "in.csv", *options).status == 130
    assert "Resuming after" in mctn_predict("--file", "in.csv", *options).err
    resumed = Path(options[1]).read_bytes()
    assert "Resuming" not in mctn_predict("--file", "in.csv", *options).err
    assert resumed == Path(options[1]).read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", options[1]]


@pytest.mark.parametrize("calls_left", [0, 100, 500, 600])
@pytest.mark.parametrize("arguments", [("in.csv",), ("in.csv", "--by", "file"), (".",)], ids=str)
def test_an_input_that_changes_meanwhile_gives_no_output(
    mctn_predict, monkeypatch, arguments, calls_left
):
    on_each_batch(monkeypatch, lambda number: number == 2 and write_calls(calls_left, "poor"))
    write_calls(500)
    run = mctn_predict("--output", "out.csv", "--file", *arguments)
    assert run.status == 1
    assert "in.csv changed while it was being scored" in run.err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_workers_that_are_spawned_as_on_windows_give_the_same_output(mctn_predict):
    write_calls(2500)
    spawning = "import multiprocessing, mctn.cli; multiprocessing.set_start_method('spawn')"
    command = [sys.executable, "-c", f"{spawning}; mctn.cli.main()", "predict", "--model", "fast"]
    subprocess.run([*command, "--workers", "2", *ARGUMENTS, "--by", "file"], check=True)
    with Path("out.csv").open(newline="") as file:
        spawned = list(csv.DictReader(file))
    assert spawned == mctn_predict(*ARGUMENTS, "--by", "file").rows()


def test_two_runs_cannot_share_an_output(tmp_path, monkeypatch):
    monkeypatch.setattr("mctn.bulk.output._LOCK_SECONDS", 0.1)
    first = OutputFile(tmp_path / "out.csv", "a", "head\n", None)
    with pytest.raises(MctnError, match="Another run"):
        OutputFile(tmp_path / "out.csv", "b", "other\n", None)
    first.append("row\n", Tally())
    first.complete()
    first.publish()
    assert (tmp_path / "out.csv").read_text() == "head\nrow\n"


def test_killed_workers_resume_with_a_progress_bar(mctn_predict):
    write(16_000)
    command = [*MCTN, "predict", "--model", "fast", "--workers", "2", *ARGUMENTS]
    _, journal, _ = work_files(Path("out.csv"))
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > 1, 120)
        process.kill()
        # The pipe ends only when the workers, which share it, have gone too.
        process.communicate(timeout=30)
    assert not Path("out.csv").exists()

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown = b""
    with subprocess.Popen(command, stderr=terminal) as process, suppress(OSError):
        os.close(terminal)
        while block := os.read(screen, 4096):
            shown += block
    os.close(screen)
    assert b"Resuming after" in shown
    assert b"100%|" in shown
    resumed = Path("out.csv").read_bytes()
    mctn_predict(*ARGUMENTS)
    assert resumed == Path("out.csv").read_bytes()
