"""One line of the results: our repeats and a rival's."""

from dataclasses import dataclass, field
from statistics import median


@dataclass
class Figure:
    measure: str
    unit: str
    ours: list[float]
    rival: str = ""
    theirs: list[float] = field(default_factory=list)
    # The rival's name in the chart, if it is drawn there.
    bar: str = ""

    @property
    def ratio(self):
        return median(self.ours) / median(self.theirs)
