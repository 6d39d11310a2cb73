"""What people praise and complain about, across all their calls or rows."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mctn.conversation.topics import Topics
from mctn.report.entries import Entry
from mctn.report.figures import Scores
from mctn.report.shapes import Figures, ReportTopic
from mctn.schema import Target

TOPIC_COLUMNS = ("topic", *Figures.__struct_fields__, "complaint", "praise")

# How much is quoted on each side of a target, in a long text such as a whole review.
_CONTEXT = 120


class _Mention(NamedTuple):
    score: float
    label: str
    row: int
    segment: int
    quote: str


def topics_of(entries: Iterable[Entry]) -> list[ReportTopic]:
    """The topics of the entries, most mentioned first."""
    topics = Topics()
    mentions: list[_Mention] = []
    for row, entry in enumerate(entries):
        for segment, text, target in _targets_in(entry):
            topics.add([target], len(mentions))
            mentions.append(
                _Mention(target.score, target.label, row, segment, _around(target, text))
            )
    return [
        _topic(topic.topic, sorted(mentions[at] for at in topic.segments))
        for topic in topics.ranked()
    ]


def topic_rows(topics: Iterable[ReportTopic]) -> list[dict[str, Any]]:
    """Topics as a table."""
    return [{name: getattr(topic, name) for name in TOPIC_COLUMNS} for topic in topics]


def _targets_in(entry: Entry) -> Iterator[tuple[int, str, Target]]:
    """Each target with its segment's place and text. An agent's are no customer's opinion."""
    if entry.detail is None:
        return
    agents = {at for at, one in enumerate(entry.detail.speakers) if one.role == "agent"}
    for at, segment in enumerate(entry.detail.segments):
        if segment.targets and segment.speaker not in agents:
            text = segment.text or entry.row["text"]
            for offset, length, score, label in segment.targets:
                yield at, text, Target(text[offset : offset + length], offset, length, score, label)


def _around(target: Target, text: str) -> str:
    """The whole words near a target."""
    start, end = target.offset - _CONTEXT, target.offset + target.length + _CONTEXT
    before, after = text[max(0, start) : target.offset], text[target.offset + target.length : end]
    if start > 0:
        before = "…" + before.split(" ", 1)[-1]
    if end < len(text):
        after = after.rsplit(" ", 1)[0] + "…"
    return before + target.text + after


def _topic(name: str, mentions: list[_Mention]) -> ReportTopic:
    """`mentions` come most negative first."""
    scores = Scores()
    for mention in mentions:
        scores.add(mention.score, mention.label)
    worst, best = mentions[0], mentions[-1]
    return ReportTopic(
        **scores.figures(),
        topic=name,
        complaint=worst.quote if worst.label == "negative" else None,
        praise=best.quote if best.label == "positive" else None,
        mentions=[(mention.row, mention.segment, mention.score) for mention in mentions],
    )
