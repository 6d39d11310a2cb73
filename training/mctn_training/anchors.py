"""Other sentences with a model's own answers, which keep it near its start while it is tuned."""

from collections.abc import Sequence

import torch

from mctn.text.details import find_targets, words_of
from mctn_training.batches import Collator, by_length
from mctn_training.corpora.written import written
from mctn_training.mixture import shuffled
from mctn_training.networks.mctn import Scorer
from mctn_training.rows import CLASSES, Mark, Row

_TOPICS = ("conversation/agents", "conversation/chats", "calls", "customers", "meetings", "reviews")


@torch.no_grad()
def anchors(count: int, scorer: Scorer, collate: Collator) -> list[Row]:
    """Up to `count` packaged sentences, judged and tagged by the scorer as it is now."""
    texts = [row.text for row in shuffled(list(written(*_TOPICS))) if row.split == "train"][:count]
    return [
        row
        for batch in by_length(texts, 64)
        for row in _answered([texts[index] for index in batch], scorer, collate)
    ]


def _answered(texts: Sequence[str], scorer: Scorer, collate: Collator) -> list[Row]:
    states = scorer.states(collate.pad([collate.example(Row(text)).ids for text in texts]))
    scores, neutralities = scorer.judge(states).T
    rows = [
        Row(text, teacher=score, teacher_neutral=neutral)
        for text, score, neutral in zip(
            texts, scores.tolist(), neutralities.sigmoid().tolist(), strict=True
        )
    ]
    if scorer.tagger:
        for row, tags in zip(rows, scorer.tag(states).cpu().numpy(), strict=True):
            targets = find_targets(row.text, words_of(collate.encoding(row.text)), tags)
            row.marks = tuple(
                Mark(t.offset, t.offset + t.length, CLASSES[t.label]) for t in targets
            )
    return rows
