"""Remembers what each word becomes, since speech says the same few thousand again and again."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_LONGEST_KEY = 40
_MOST_KEYS = 2**16


class Memo(dict[str, tuple[T, ...]]):
    """It starts afresh when full: keeping an order, as `lru_cache` does, would slow every hit."""

    def __init__(self, read: Callable[[str], tuple[T, ...]]) -> None:
        self._read = read

    def expand(self, keys: Iterable[str]) -> list[T]:
        """Every key's parts, in order."""
        parts: list[T] = []
        for key in keys:
            parts += self[key]
        return parts

    def __missing__(self, key: str) -> tuple[T, ...]:
        parts = self._read(key)
        if len(self) >= _MOST_KEYS:
            self.clear()
        if len(key) <= _LONGEST_KEY:
            self[key] = parts
        return parts
