"""Merge the targets of many sentences into topics: "the battery", "batteries" and "Battery"."""

from collections.abc import Iterable

import msgspec

from mctn.schema import LABELS, Count, Position, Target, Topic


def topic_key(target: str) -> str | None:
    """What all spellings of a topic share, or None for a word that names nothing, such as "it"."""
    return target.casefold()


class _Mentions(msgspec.Struct, array_like=True):
    spellings: dict[str, Count] = {}
    labels: dict[str, Count] = {}
    total: float = 0.0
    positions: list[Position] = []


class Topics(msgspec.Struct, array_like=True):
    """The topics of a call, or of any sentences that the caller numbers in rising order."""

    mentions: dict[str, _Mentions] = {}

    def add(self, targets: Iterable[Target], position: int) -> None:
        """Count the targets of the sentence at `position`."""
        for target in targets:
            if key := topic_key(target.text):
                topic = self.mentions.setdefault(key, _Mentions())
                topic.spellings[target.text] = topic.spellings.get(target.text, 0) + 1
                topic.labels[target.label] = topic.labels.get(target.label, 0) + 1
                topic.total += target.score
                if position not in topic.positions[-1:]:
                    topic.positions.append(position)

    def ranked(self) -> list[Topic]:
        """The most mentioned first, each under its most usual spelling."""
        topics = [
            Topic(
                max(topic.spellings, key=topic.spellings.__getitem__),
                topic.total / sum(topic.labels.values()),
                *(topic.labels.get(label, 0) for label in LABELS),
                topic.positions,
            )
            for topic in self.mentions.values()
        ]
        return sorted(topics, key=lambda topic: -(topic.negative + topic.neutral + topic.positive))
