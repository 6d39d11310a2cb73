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

    # On other text it stays close to its start, and its other heads still work.
    other = ["Your payment has been made", "My ticket is on the desk", "The line was dreadful"]
    tuned = mctn.load("bundles/mine")
    before, after = (
        model.predict(other, include=tuned.details) for model in (mctn.load(start), tuned)
    )
    assert [p.score for p in after] == pytest.approx([p.score for p in before], abs=0.6)
    assert after[2].reasons[0].text == "dreadful"
    if start == "base":
        assert [(target.text, target.label) for target in after[2].targets] == [
            ("line", "negative")
        ]
