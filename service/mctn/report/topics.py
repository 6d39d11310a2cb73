"""What people praise and complain about, across all their calls or rows."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mctn.conversation.sentences import sentence_spans
from mctn.conversation.topics import Topics
from mctn.report.entries import Entry
from mctn.report.figures import figures_of
from mctn.report.shapes import Figures, ReportTopic
from mctn.schema import LABELS, Target

TOPIC_COLUMNS = ("topic", *Figures.__struct_fields__, "complaint", "praise")

# The most that is quoted on each side of a target.
_CONTEXT = 120


class _Mention(NamedTuple):
    row: int
    segment: int
    text: str
    target: Target

    def quote(self) -> str:
        """The target's sentence, or as much of it as is near."""
        start = max(0, self.target.offset - _CONTEXT)
        end = self.target.offset + self.target.length + _CONTEXT
        near, at = self.text[start:end], self.target.offset - start
        first, last = next((s for s in sentence_spans(near) if at < s[1]), (0, len(near)))
        words = near[first:last]
        if first == 0 < start:
            words = "…" + words.split(" ", 1)[-1]
        if last >= len(near.rstrip()) and end < len(self.text):
            words = words.rsplit(" ", 1)[0] + "…"
        return words


def topics_of(entries: Iterable[Entry]) -> list[ReportTopic]:
    """The topics of the entries, most mentioned first."""
    topics = Topics()
    mentions: list[_Mention] = []
    for row, entry in enumerate(entries):
        for mention in _mentions_in(entry, row):
            topics.add([mention.target], mention.text, len(mentions))
            mentions.append(mention)
    return [_topic(one.topic, [mentions[at] for at in one.segments]) for one in topics.ranked()]


def topic_rows(topics: Iterable[ReportTopic]) -> list[dict[str, Any]]:
    """Topics as a table."""
    return [{name: getattr(topic, name) for name in TOPIC_COLUMNS} for topic in topics]


def _mentions_in(entry: Entry, row: int) -> Iterator[_Mention]:
    """What an agent mentions is no customer's opinion."""
    if entry.detail is None:
        return
    agents = {at for at, one in enumerate(entry.detail.speakers) if one.role == "agent"}
    for at, segment in enumerate(entry.detail.segments):
        if segment.targets and segment.speaker not in agents:
            text = segment.text or entry.row["text"]
            for offset, length, score, label in segment.targets:
                target = Target(text[offset : offset + length], offset, length, score, label)
                yield _Mention(row, at, text, target)


def _topic(name: str, mentions: list[_Mention]) -> ReportTopic:
    mentions.sort(key=lambda one: (LABELS.index(one.target.label), one.target.score))
    labels = [one.target.label for one in mentions]
    return ReportTopic(
        **figures_of([one.target.score for one in mentions], labels),
        topic=name,
        complaint=mentions[0].quote() if "negative" in labels else None,
        praise=mentions[-1].quote() if "positive" in labels else None,
        mentions=[(one.row, one.segment, one.target.score) for one in mentions],
    )
