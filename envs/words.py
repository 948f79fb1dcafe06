"""Small helpers for sentences."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Iterable[str]) -> str:
    """`Ann, Bo and Cy`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
