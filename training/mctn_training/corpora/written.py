"""The packaged sentences: model-written and model-labelled, for what no public corpus covers."""

from collections.abc import Iterator
from pathlib import Path

from mctn_training.rows import Row, hold_out

_FOLDER = Path(__file__).parent.parent / "written"


def written(topic: str = "*") -> Iterator[Row]:
    for path in sorted(_FOLDER.glob(f"{topic}.tsv")):
        _header, *lines = path.read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines):
            score, text = line.split("\t")
            # Neighbouring lines are often minimal pairs, so whole blocks are held out. Add lines
            # only at the end: moving one would put rows that models trained on into validation.
            split = hold_out(f"{path.stem} {number // 12}", 0.08)
            yield Row(text, split, score=float(score))
