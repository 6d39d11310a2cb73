"""Recognise text that is plainly not English."""

from collections.abc import Mapping, Sequence


def is_foreign(words: Sequence[str], ranks: Mapping[str, int]) -> bool:
    """Judge normalised words, given each English word's frequency rank."""
    return 2 * sum(not word.isascii() for word in words) > len(words)
