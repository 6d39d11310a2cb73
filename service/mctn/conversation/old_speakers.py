"""One verdict for many sentences. docs/transcripts.md explains the weights."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mctn.conversation.phrases import bare, is_backchannel, is_courtesy
from mctn.readers.turn import Turn
from mctn.schema import LABELS

# Scores this near to zero are plain talk, and those past STRONGEST count no more than it.
NEUTRAL_BAND = 0.5
STRONGEST = 2.25
PLAIN_WEIGHT = 0.1
# People are polite by default, so a complaint says more than a compliment.
COMPLAINT_FACTOR = 2
COURTESY_WEIGHT = 0.01
FULL_WORDS = 4
MOMENTS = 3


@dataclass(slots=True)
class Scored:
    """A sentence that counts: it has a score, and is more than "yeah"."""

    index: int
    segment: Turn
    score: float
    label: str
    words: int
    weight: float
    courtesy: bool


def weigh(index: int, segment: Turn, score: float, label: str) -> Scored | None:
    words = [word for word in map(bare, segment.text.split()) if word]
    if words and is_backchannel(words):
        return None
    courtesy = is_courtesy(segment.text)
    strength = max(0.0, min(abs(score), STRONGEST) - NEUTRAL_BAND)
    weight = PLAIN_WEIGHT + strength**3 * (COMPLAINT_FACTOR if score < 0 else 1)
    count = max(1, len(words))
    weight = COURTESY_WEIGHT if courtesy else weight * min(1, count / FULL_WORDS)
    return Scored(index, segment, score, label, count, weight, courtesy)


def roll_up(sentences: Sequence[Scored]) -> float:
    weights = [sentence.weight for sentence in sentences]
    # A long call always holds a misjudged sentence, so the heaviest of each sign needs a second.
    for negative in (True, False):
        side = (at for at, sentence in enumerate(sentences) if (sentence.score < 0) == negative)
        if heaviest := heapq.nlargest(2, side, key=weights.__getitem__):
            first, *rest = heaviest
            support = max([PLAIN_WEIGHT, *(weights[at] for at in rest)])
            weights[first] = min(weights[first], math.sqrt(weights[first] * support))
    weighted = sum(w * sentence.score for w, sentence in zip(weights, sentences, strict=True))
    return weighted / sum(weights) if sentences else 0.0


def shares(sentences: Sequence[Scored]) -> dict[str, float]:
    """The part of the words that were in negative, neutral and positive sentences."""
    words = dict.fromkeys(LABELS, 0)
    for sentence in sentences:
        words[sentence.label] += sentence.words
    if not sentences:
        words["neutral"] = 1
    return {label: count / sum(words.values()) for label, count in words.items()}


def trend(sentences: Sequence[Scored]) -> dict[str, float | None]:
    """The first and last thirds of what was said, apart from hello and goodbye."""
    substance = [sentence for sentence in sentences if not sentence.courtesy]
    if len(substance) < 2:
        return {"opening": None, "closing": None, "change": None}
    third = max(1, round(len(substance) / 3))
    opening, closing = roll_up(substance[:third]), roll_up(substance[-third:])
    return {"opening": opening, "closing": closing, "change": closing - opening}


def moments(sentences: Sequence[Scored]) -> list[dict[str, Any]]:
    """The strongest negative and positive sentences, strongest first."""

    def strength(sentence: Scored) -> float:
        return abs(sentence.score) * math.pow(min(1, sentence.words / FULL_WORDS), 0.25)

    ranked = sorted((s for s in sentences if not s.courtesy), key=strength, reverse=True)
    negative = [sentence for sentence in ranked if sentence.label == "negative"][:MOMENTS]
    positive = [sentence for sentence in ranked if sentence.label == "positive"][:MOMENTS]
    return [
        {
            "segment": sentence.index,
            "text": sentence.segment.text,
            "start": sentence.segment.start,
            "score": sentence.score,
            "label": sentence.label,
        }
        for sentence in sorted(negative + positive, key=strength, reverse=True)
    ]
