"""One line of the results: our repeats, a rival's, and the goal for their ratio."""

from dataclasses import dataclass, field
from statistics import median


@dataclass
class Figure:
    measure: str
    unit: str
    ours: list[float]
    rival: str = ""
    theirs: list[float] = field(default_factory=list)
    # Bounds on ours ÷ theirs, or with no rival on ours itself.
    at_least: float | None = None
    at_most: float | None = None
    # The rival's name in the chart, if it is drawn there.
    bar: str = ""

    @property
    def outcome(self):
        return median(self.ours) / (median(self.theirs) if self.theirs else 1)

    @property
    def met(self):
        """None where there is no goal."""
        if self.at_least is not None:
            return self.outcome >= self.at_least
        return None if self.at_most is None else self.outcome <= self.at_most
