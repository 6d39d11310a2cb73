"""What a run has done so far, and what the user should be told of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mctn.errors import InputError
from mctn.report.entries import Result
from mctn.report.items import Item
from mctn.schema import Prediction, TranscriptResult


@dataclass
class Tally:
    """Counts, and a note on each problem. It goes into the journal, so that a run can resume."""

    calls: int = 0
    rows: int = 0
    unscored: int = 0
    # Why the first row that has no score has none.
    cause: str = ""
    without_customer: int = 0
    # Whether any call has the speaker that --customer names.
    has_customer: bool = False
    failed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # Each way in which columns were read, and the first table that was read so.
    tables: dict[str, str] = field(default_factory=dict)

    def count(self, item: Item, result: Result) -> None:
        """Count a call, a plain row, or a file that was left out."""
        if item.table:
            self.tables.setdefault(describe_columns(item.table.columns), item.source)
        if isinstance(result, InputError):
            notes = self.skipped if item.is_stray(result) else self.failed
            notes.append(f"{item.place}: {result}")
        elif isinstance(result, TranscriptResult):
            self.calls += 1
            self.without_customer += all(one.role != "customer" for one in result.speakers)
        else:
            self.count_rows([result])

    def count_rows(self, predictions: Sequence[Prediction]) -> None:
        """Count plain rows."""
        errors = [prediction.error for prediction in predictions if prediction.error]
        self.rows += len(predictions) - len(errors)
        self.unscored += len(errors)
        if errors and not self.cause:
            self.cause = errors[0].message

    def add(self, other: "Tally") -> list[str]:
        """Count what another has, and give the notes that are new."""
        tables = {way: name for way, name in other.tables.items() if way not in self.tables}
        self.calls += other.calls
        self.rows += other.rows
        self.unscored += other.unscored
        self.cause = self.cause or other.cause
        self.without_customer += other.without_customer
        self.has_customer |= other.has_customer
        self.failed += other.failed
        self.skipped += other.skipped
        self.tables |= tables
        read = [f"{name}: {way}" for way, name in tables.items()]
        return [*read, *(f"skipped {note}" for note in other.skipped), *other.failed]

    def scored(self) -> str:
        """Such as "3 calls", "1 row" or "3 calls and 1 row"."""
        counts = {"call": self.calls, "row": self.rows}
        named = [f"{n:,} {unit}{'' if n == 1 else 's'}" for unit, n in counts.items() if n]
        return " and ".join(named) or "nothing"

    def summary(self) -> str:
        """All the counts, as a sentence."""
        others = {
            f"without a score (the first: {self.cause.removesuffix('.')})": self.unscored,
            "failed": len(self.failed),
            "skipped": len(self.skipped),
        }
        parts = [f"{count:,} {what}" for what, count in others.items() if count]
        return f"Scored {'; '.join([self.scored(), *parts])}."


def describe_columns(columns: Mapping[str, str]) -> str:
    """Which column was read for each role."""
    return "read " + ", ".join(f'"{name}" as the {role}' for role, name in columns.items()) + "."
