"""Several sentences as one message, since people seldom send a single one."""

import random
from collections.abc import Iterator, Sequence

from mctn_training.rows import Row

_COUNT = 30_000
# What redaction leaves in place of a private detail.
_MASKS = ["#NAME#", "#NUMBER#", "#EMAIL#", "#URL#", "#ADDRESS#", "#ORG#", "[REDACTED]", "[PII]"]
_MASKS += ["[NAME]", "<PHONE_NUMBER>", "XXXX", "#ORDER_ID#"]


def joined(sources: Sequence[Sequence[Row]]) -> Iterator[Row]:
    """Plain sentences around at most one with a feeling, whose score the message then has."""
    rng = random.Random(0)
    usable = [
        [r for r in rows if r.split == "train" and len(r.text.split()) <= 18] for rows in sources
    ]
    pools = [([r for r in rows if not r.score], [r for r in rows if r.score]) for rows in usable]
    for _ in range(_COUNT):
        plain, felt = rng.choice(pools)
        parts = rng.sample(plain, rng.choice([1, 1, 2]))
        main = rng.choice(felt if rng.random() < 0.45 else plain)
        parts.insert(rng.randint(0, len(parts)), main)
        texts = [row.text.rstrip(".") if rng.random() < 0.3 else row.text for row in parts]
        if rng.random() < 0.25:
            texts.insert(rng.randint(0, len(texts)), rng.choice(_MASKS))
        yield Row(" ".join(texts), score=main.score, parts=tuple(row.text for row in parts))
