"""The packaged sentences: model-written and model-labelled, for what no public corpus covers."""

from collections.abc import Iterator
from pathlib import Path

from mctn_training.rows import Row, Split, hold_out

_FOLDER = Path(__file__).parent.parent / "written"


def written(*topics: str) -> Iterator[Row]:
    """The sentences of some files, or else of all those in the top folder."""
    for topic in topics or ["*"]:
        for split, (score, text) in written_table(topic):
            yield Row(text, split, score=float(score))


def written_table(topic: str) -> Iterator[tuple[Split, list[str]]]:
    """Each line's split and cells."""
    for path in sorted(_FOLDER.glob(f"{topic}.tsv")):
        _header, *lines = path.read_text(encoding="utf-8").splitlines()
        for number, line in enumerate(lines):
            # Neighbouring lines are often minimal pairs, so whole blocks are held out. Add lines
            # only at the end: moving one would put rows that models trained on into validation.
            yield hold_out(f"{path.stem} {number // 12}", 0.08), line.split("\t")
