"""The shapes of a report. Their descriptions go into the OpenAPI document."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from mctn.schema import ByLabel, Count, Coverage, Label, Offset, Position, Role, Score, Shape

RowIndex = Annotated[int, Meta(ge=0, description="A place in `rows`, from 0.")]


class BriefSegment(Shape, array_like=True):
    """A sentence, as an array. A plain row has one, with a null text since the row has that.

    It is [speaker, start, end, text, score, label, error, targets, reasons]. A target is
    [offset, length, score, label], and a reason is [offset, length, weight].
    """

    speaker: Annotated[int, Meta(description="A place in `speakers`.")] | None
    start: float | None
    end: float | None
    text: str | None
    score: Score | None
    label: Label | None
    error: Annotated[str, Meta(description="The error's code.")] | None = None
    targets: list[tuple[Offset, Offset, Score, Label]] | None = None
    reasons: list[tuple[Offset, Offset, float]] | None = None


class BriefSpeaker(Shape):
    """A speaker, whose strongest moments are places in `segments`."""

    speaker: str | None
    role: Role | None
    score: Score | None
    label: Label | None
    words: Count
    coverage: Coverage
    shares: ByLabel | None
    opening: Score | None
    closing: Score | None
    change: float | None
    moments: list[Position]


class Detail(Shape):
    """What lies behind a row, in few bytes, since a page holds thousands.

    `quote` is a place in `segments`. A plain row with no targets or reasons has null for all this.
    """

    speakers: list[BriefSpeaker]
    segments: list[BriefSegment]
    quote: Position | None


class Figures(Shape):
    """Some scores: their mean, its 95% interval, and their count by label."""

    count: Count
    score: Score
    low: Score
    high: Score
    negative: Count
    neutral: Count
    positive: Count


class Group(Figures):
    """The rows that share a value. `compared` is null if chance could explain its score."""

    group: str | None
    compared: Literal["worse", "better"] | None
    rows: list[RowIndex]


class Grouping(Shape):
    """The groups of one column."""

    by: str
    groups: list[Group]


class ReportTopic(Figures):
    """A thing that people talk about. Its mentions come most negative first.

    A mention is [row, segment, score]. A report has the 200 topics that are mentioned most.
    """

    topic: str
    complaint: str | None
    praise: str | None
    mentions: list[tuple[RowIndex, Position, Score]]


class TableRead(Shape):
    """A table, and the column that was read for each role."""

    source: str
    columns: dict[str, str]
    header: list[str]


class Problem(Shape):
    """A file or a call that is not in the report, and why."""

    source: str
    call: str | None
    code: str
    message: str


class Report(Shape):
    """Calls or rows, ranked with the most negative first, and what they have in common.

    `unit` is "call" if there is any call. `summary` covers everything that has a score. `rows` and
    `groups` have the columns that docs/reports.md lists. `trend` groups the rows by date.
    """

    unit: Literal["call", "row"]
    summary: Figures | None
    rows: list[dict[str, Any]]
    fields: Annotated[list[str], Meta(description="The keys in `rows` of the input's columns.")]
    details: Annotated[list[Detail | None], Meta(description="One for each of `rows`.")]
    group_by: str | None
    groups: Annotated[list[dict[str, Any]], Meta(description="One for each value of `group_by`.")]
    groupings: Annotated[list[Grouping], Meta(description="Each column that is worth comparing.")]
    trend: Grouping | None
    topics: list[ReportTopic] | None
    columns: Annotated[dict[str, str], Meta(description="Those of the first table.")] | None
    tables: list[TableRead]
    failed: list[Problem]
    skipped: list[Problem]
    model: str
    model_version: str

    def __repr__(self) -> str:
        # A notebook would otherwise print every sentence of every call.
        counts = {
            name: len(getattr(self, name)) for name in ("rows", "groups", "failed", "skipped")
        }
        return f"<Report: {', '.join(f'{count} {name}' for name, count in counts.items())}>"
