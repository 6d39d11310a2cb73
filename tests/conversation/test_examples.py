"""The examples in the manual, run as they are printed."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from serving import MCTN

ROOT = Path(__file__).parents[2]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_the_library_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(examples("library.md", "python")), names)
    assert names["prediction"].targets
    assert names["reviews"]["score"].isna().tolist() == [False, True, False]


def test_the_live_example_raises_one_alert(capsys):
    exec(examples("transcripts.md", "python")[0], {})
    assert capsys.readouterr().out.count("Alert:") == 1


def test_a_recording_becomes_a_report(tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    if not (shutil.which("espeak-ng") and shutil.which("ffmpeg")):
        pytest.skip("espeak-ng and ffmpeg are not both installed")
    monkeypatch.chdir(tmp_path)
    Path("recordings").mkdir()
    words = "The table arrived broken, and the service was terrible."
    voice = ["espeak-ng", "-v", "en-us", "-s", "140", "-w", "recordings/call.wav"]
    subprocess.run([*voice, words], check=True)
    exec(examples("transcripts.md", "python")[1], {})
    subprocess.run([*MCTN, *examples("transcripts.md", "sh")[-1].split()[1:]], check=True)
    assert "service was terrible" in Path("report.html").read_text(encoding="utf-8")
