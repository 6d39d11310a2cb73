"""What a table's rows are: separate texts, the turns of calls, or a whole call each.

Rows are turns if there is a speaker, role or participant column, and the text is not a survey's
question. A sender, times within a recording, or a few names that take turns also make turns, unless
the text is a review, comment or feedback column. Beside a review, a role such as "Engineer" makes
no turns, and a session or a file makes no calls.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Literal

from mctn.readers.columns import (
    DATE_COLUMNS,
    NAME_COLUMNS,
    ORIGIN_COLUMNS,
    TICKET_COLUMNS,
    WHOLE_CALL_COLUMNS,
    Column,
    choose_columns,
)
from mctn.readers.names import is_role

Holds = Literal["texts", "turns", "calls"]

_REVIEW = re.compile("review|comment|feedback|tweet|complaint|verbatim")
_RATING = re.compile("rating|stars|price|product|brand|asin|sku|csat|nps")
_MESSAGE = re.compile("message|body|content")
_DATE_WITH_TIME = re.compile(r"\d:\d\d|^\d{10}")
# A place in a recording, such as 4.5 or 0:01:05.
_OFFSET = re.compile(r"\d{0,7}(?:[.,]\d+)?s?|[\[(]?\d+:[\d:.,]+[\])]?")
_VOICES = ("speaker", "participant", "spk")
_WRITERS = ("sender", "author", "user", "from")
_MOST_PEOPLE = 20
_CELLS_TRIED = 20


class Arrangement:
    """Judged from the columns' names and a sample of their cells.

    `is_call` tells whether a cell holds a conversation. It is None for a table within a cell.
    """

    def __init__(
        self, columns: list[Column], given: Mapping[str, str], is_call: Callable[[str], bool] | None
    ) -> None:
        self._columns, self._given = columns, given
        self.chosen = chosen = choose_columns(columns, given)
        text = chosen["text"]
        reviews = self._has_reviews()
        may_nest = not reviews and text.key != "words"
        in_cells = is_call is not None and may_nest and _mostly(is_call, text.values)
        self._is_rated = any(_RATING.search(column.key) for column in columns)
        self.has_turns = not reviews and self._looks_like_turns()
        if self.has_turns:
            self._settle_roles_of_turns()
        else:
            self._drop_roles_of_turns(in_cells, reviews or self._is_rated)
        self.has_messages = "end" not in chosen and self._has_messages()
        self.call_a_row = in_cells or (is_call is not None and self._is_named_as_whole_call())
        grouped = self.has_turns or self.call_a_row or "call" in chosen
        self.holds: Holds = "calls" if in_cells else "turns" if grouped else "texts"
        # A date beside the time, which shows that messages were sent on different days.
        self.day = self._spare(DATE_COLUMNS) if self.has_turns else None

    def _guessed(self, role: str, names: Iterable[str]) -> bool:
        """Whether a role's column was chosen only because it has one of these names."""
        column = self.chosen.get(role)
        return column is not None and role not in self._given and column.is_one_of(names)

    def _spare(self, names: Iterable[str]) -> Column | None:
        spare = (column for column in self._columns if column not in self.chosen.values())
        return next((column for column in spare if column.is_one_of(names)), None)

    def _speaker_is_named(self, beginnings: tuple[str, ...]) -> bool:
        return "speaker" in self.chosen and self.chosen["speaker"].key.startswith(beginnings)

    def _has_reviews(self) -> bool:
        """A review's author or sender is no speaker, unless the table or the user says so."""
        text = self.chosen["text"]
        if "speaker" in self._given or text.is_question:
            return "speaker" not in self._given
        # In a staff survey, a role is a job.
        parties = self._speaker_is_named(("role",)) and _has_role(self.chosen["speaker"].values)
        return bool(_REVIEW.search(text.key)) and not (parties or self._speaker_is_named(_VOICES))

    def _looks_like_turns(self) -> bool:
        chosen = self.chosen
        if "speaker" in chosen and not self._guessed("speaker", NAME_COLUMNS):
            return True
        if "start" in chosen and (
            "end" in chosen or _mostly(_OFFSET.fullmatch, chosen["start"].values)
        ):
            return True
        if "speaker" not in chosen or self._is_rated:
            return False
        if "call" in chosen:
            return _varies(chosen["speaker"], chosen["call"])
        return _converse(chosen["speaker"].values)

    def _settle_roles_of_turns(self) -> None:
        chosen = self.chosen
        # A column named only "id" is the call's if two speakers have the same one.
        ids = self._spare(["id"])
        if "call" not in chosen and "speaker" in chosen and ids and _varies(chosen["speaker"], ids):
            chosen["call"] = ids
        # Such a column may as well give the date of the whole call.
        if self._guessed("start", DATE_COLUMNS):
            timed = all(map(_DATE_WITH_TIME.search, chosen["start"].values))
            if not (timed and _varies(chosen["start"], chosen.get("call"))):
                del chosen["start"]

    def _drop_roles_of_turns(self, in_cells: bool, reviews: bool) -> None:
        """A review's date is no start, its product is no speaker, and its ticket is no call."""
        coincidences = {
            "start": DATE_COLUMNS,
            "speaker": ("name", "channel") if reviews else ("channel",),
            "call": () if in_cells else TICKET_COLUMNS + (ORIGIN_COLUMNS if reviews else ()),
        }
        for role, names in coincidences.items():
            if self._guessed(role, names):
                del self.chosen[role]

    def _has_messages(self) -> bool:
        """Whether the rows were written, so that no sentence runs on from one to the next."""
        text = self.chosen["text"]
        spoken = "speaker" not in self.chosen or self._speaker_is_named(_VOICES)
        written = bool(_MESSAGE.search(text.key)) or "start" not in self.chosen
        return "message" in text.key or self._speaker_is_named(_WRITERS) or (written and not spoken)

    def _is_named_as_whole_call(self) -> bool:
        """A column named "transcript" has whole calls, unless the rows are plainly parts of one."""
        chosen = self.chosen
        if not chosen["text"].is_one_of(WHOLE_CALL_COLUMNS) or "speaker" in chosen:
            return False
        if "call" not in chosen:
            return "start" not in chosen
        return _all_differ(chosen["call"].values, 2 if "start" in chosen else 0)


def _converse(names: list[str]) -> bool:
    """Whether these are a few people who take turns, and not reviewers or products."""
    people = set(names)
    if _has_role(names) or len(people) == len(names) == 2:
        return True
    turns = sum(1 for _ in groupby(names))
    return turns > len(people) and len(people) <= min(max(4, len(names) / 3), _MOST_PEOPLE)


def _has_role(names: list[str]) -> bool:
    return any(map(is_role, set(names)))


def _varies(column: Column, within: Column | None) -> bool:
    """Whether a column has two values among rows that agree on another, or among all rows."""
    groups = within.cells if within else ["all"] * len(column.cells)
    pairs = {(group, cell) for group, cell in zip(groups, column.cells, strict=True) if group}
    return len(pairs) > len({group for group, _ in pairs})


def _mostly(test: Callable[[str], object], values: list[str]) -> bool:
    tried = values[:_CELLS_TRIED]
    return 2 * sum(bool(test(value)) for value in tried) >= len(tried) > 0


def _all_differ(values: list[str], fewest: int) -> bool:
    return len(set(values)) == len(values) >= fewest
