import re
import shlex
from pathlib import Path

import pytest

import mctn
from mctn.cli import main

GUIDE = Path(__file__).parents[2] / "docs/training.md"


@pytest.mark.parametrize("start", ["base", "fast"])
def test_the_documented_steps_teach_a_shipped_model_new_jargon(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = {"amber": "negative", "silver": "positive", "monday": "neutral"}
    things = ["ticket", "order", "account", "line", "case", "claim", "parcel", "job"]
    rows = [
        f"{frame.format(thing, word)},{label},{len(word)} {len(thing)},1 {len(label)} 3"
        for word, label in labels.items()
        for thing in things
        for frame in ("the {} went {}", "my {} is {}", "that {} came back {}")
    ]
    Path("reviews.csv").write_text("\n".join(["text,label,audio,video", *rows]))
    steps = re.search(r"<!-- finetune -->\n```sh\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    for line in steps[1].splitlines():
        arguments = shlex.split(line)[1:]
        assert main(arguments + ["--set", f"start={start}"] * (arguments[0] == "train")) == 0

    unseen = [f"your booking went {word}" for word in ("amber", "silver")]
    before, after = (mctn.load(model).predict(unseen) for model in (start, "bundles/mine"))
    assert after[0].score < 0 < after[1].score
    assert after[1].score - after[0].score > before[1].score - before[0].score + 0.5
