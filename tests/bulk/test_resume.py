import os
import pty
import subprocess
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from serving import MCTN, wait_until

from mctn.bulk import batches
from mctn.bulk.batches import Tally
from mctn.bulk.output import Output, work_files
from mctn.errors import MctnError

ARGUMENTS = ("--file", "in.csv", "--output", "out.csv")


def write(count, word="good"):
    Path("in.csv").write_text("id,text\n" + "".join(f"{n},so {word} {n}\n" for n in range(count)))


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
    for path in work_files(Path("out.csv")):
        path.write_bytes(path.read_bytes() + b"[12, half a li")
    run = mctn_predict(*ARGUMENTS)
    assert len(interrupted) == 3
    assert [row["id"] for row in run.rows()] == [str(n) for n in range(45)]
    assert "45 rows" in run.err


def test_a_changed_input_starts_again(mctn_predict, interrupted):
    write(45, "poor")
    assert {row["text"].split()[1] for row in mctn_predict(*ARGUMENTS).rows()} == {"poor"}


def test_two_runs_cannot_share_an_output(tmp_path, monkeypatch):
    monkeypatch.setattr("mctn.bulk.output._LOCK_SECONDS", 0.1)
    first = Output(tmp_path / "out.csv", "a", "head\n")
    with pytest.raises(MctnError, match="Another run"):
        Output(tmp_path / "out.csv", "b", "other\n")
    first.append("row\n", Tally())
    first.finish("")
    assert (tmp_path / "out.csv").read_text() == "head\nrow\n"


def test_killed_workers_resume_with_a_progress_bar(mctn_predict):
    write(16_000)
    command = [*MCTN, "predict", "--model", "fast", "--workers", "2", *ARGUMENTS]
    _, journal = work_files(Path("out.csv"))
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
