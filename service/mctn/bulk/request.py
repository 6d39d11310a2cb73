"""What a command asks for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mctn.errors import InputError
from mctn.report.files import OUTPUT_STYLES
from mctn.report.groups import TOPIC


@dataclass(frozen=True)
class Request:
    """The options that decide what is written."""

    output: Path | None = None
    json: bool = False
    by: Literal["segment", "speaker", "file"] | None = None
    group_by: str | None = None
    customer: str | None = None
    include: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.output and self.output.suffix.lower() not in OUTPUT_STYLES:
            endings = ", ".join(OUTPUT_STYLES)
            raise InputError("bad_output", f"The output must end in one of {endings}.")

    @property
    def style(self) -> str:
        """One of the `OUTPUT_STYLES`, or "readable" for the terminal."""
        if self.output is None:
            return "json" if self.json else "readable"
        return OUTPUT_STYLES[self.output.suffix.lower()]

    @property
    def is_ranked(self) -> bool:
        """Whether the output needs every call or row before any of it can be written."""
        return self.style == "html" or self.by == "file" or self.group_by is not None

    @property
    def has_topics(self) -> bool:
        """Whether the output needs each sentence and its targets."""
        return self.style == "html" or self.group_by == TOPIC
