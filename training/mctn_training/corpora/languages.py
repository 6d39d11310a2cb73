"""Text in other languages: tweets that people labelled, and translations for a teacher to score."""

from collections.abc import Iterator
from pathlib import Path

from mctn_training.corpora.public import SPLITS, records
from mctn_training.rows import CLASSES, Row, hold_out

TWEET_LANGUAGES = ("spanish", "french", "german", "italian", "portuguese", "arabic")


def tweets(language: str, data: Path) -> Iterator[Row]:
    for record in records(data / f"languages/umsab_{language}.csv"):
        yield Row(record["text"], SPLITS[record["split"]], label=CLASSES[record["label"]])


def translations(data: Path) -> Iterator[Row]:
    for code in ("es", "fr", "de", "pt", "it"):
        for record in records(data / f"languages/pairs_{code}.csv"):
            english = record["en"]
            yield Row(record["other"], hold_out(english, 0.02), english=english, parts=(english,))
