"""Paths into JSON, such as "results.channels.*.alternatives.0".

"*" is every item of a list or an object, and "|" separates paths to try in turn. A key that is
written in snake_case also finds its camelCase and PascalCase forms, which the makers' SDKs use.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple


class Place(NamedTuple):
    """A value, and the way to it from the top of the document."""

    value: Any
    step: str | int = ""
    parent: "Place | None" = None

    def outward(self) -> Iterator["Place"]:
        """This place, and then each that it lies within."""
        place: Place | None = self
        while place:
            yield place
            place = place.parent

    def steps(self) -> list[str | int]:
        """The keys and indexes that lead here. No key comes from the document itself."""
        return [place.step for place in self.outward()][-2::-1]


def get(value: Any, paths: str) -> Any:
    """The value at the first of the paths that has one, or None. They have no "*"."""
    for path in _parsed(paths):
        found = value
        for spellings in path:
            found = _child(found, spellings)
        if found is not None:
            return found
    return None


def find(top: Place, paths: str) -> list[Place]:
    """Every place on the first of the paths that leads anywhere."""
    for path in _parsed(paths):
        places = [top]
        for spellings in path:
            places = [child for place in places for child in _children(place, spellings)]
        if places:
            return places
    return []


@cache
def _parsed(paths: str) -> list[list[tuple[str, ...]]]:
    return [[_spellings(key) for key in path.split(".") if key] for path in paths.split("|")]


def _spellings(key: str) -> tuple[str, ...]:
    pascal = key.title().replace("_", "")
    return tuple(dict.fromkeys([key, key[0] + pascal[1:], pascal]))


def _child(value: Any, spellings: tuple[str, ...]) -> Any:
    if isinstance(value, dict):
        for key in spellings:
            if key in value:
                return value[key]
    elif isinstance(value, list) and spellings[0].isdigit() and int(spellings[0]) < len(value):
        return value[int(spellings[0])]
    return None


def _children(place: Place, spellings: tuple[str, ...]) -> list[Place]:
    if spellings[0] != "*":
        child = _child(place.value, spellings)
        return [] if child is None else [Place(child, spellings[0], place)]
    items = place.value.values() if isinstance(place.value, dict) else place.value
    if not isinstance(place.value, dict | list):
        return []
    return [Place(item, index, place) for index, item in enumerate(items)]
