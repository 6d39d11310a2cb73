"""The choices that a request may make in its query, in its form or in its JSON."""

from collections.abc import Iterable

from mctn.engine.graph import DETAILS
from mctn.server.http.refusals import Refusal

DESCRIPTIONS = {
    "model": "A name from /models.",
    "include": "targets, reasons, or both with a comma between them.",
    "customer": "The speaker who is the customer.",
    "group_by": "A column, COLUMN:day, COLUMN:week, COLUMN:month, or topic.",
}


def is_option(name: str) -> bool:
    """Whether a name in a query or a form means something here."""
    return name in DESCRIPTIONS or name.endswith("_column")


class Options(dict[str, str]):
    """An option that is given twice must have the same value, except that `include` adds up."""

    include: tuple[str, ...] = ()

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.add(pairs)

    def add(self, pairs: Iterable[tuple[str, str | None]]) -> None:
        """Take in names and values. Nulls, and names that mean nothing here, are passed over."""
        for name, value in pairs:
            if value is None:
                continue
            if name == "include":
                details = {*self.include, *map(str.strip, value.split(","))} - {""}
                if not details.issubset(DETAILS):
                    raise Refusal(422, "invalid_request", "include takes targets and reasons.")
                self.include = tuple(sorted(details))
            elif is_option(name):
                self._set(name, value)

    def columns(self) -> dict[str, str]:
        """The columns of a table that were named, by role."""
        from mctn.readers import ROLES

        columns = {key.removesuffix("_column"): self[key] for key in self.keys() - DESCRIPTIONS}
        if not columns.keys() <= set(ROLES):
            raise Refusal(422, "invalid_request", f"Columns have the roles {', '.join(ROLES)}.")
        return columns

    def _set(self, name: str, value: str) -> None:
        if self.setdefault(name, value) != value:
            subject = name if name in DESCRIPTIONS else "a column"
            message = f"The request gives {subject} twice, with different values."
            raise Refusal(422, "invalid_request", message)
