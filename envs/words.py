"""Small helpers for sentences."""

from collections.abc import Iterable

YOU = "You"  # The name of a person who has given none.


def mid_sentence(name: str) -> str:
    """The name as it is written after a sentence's first word."""
    return name.lower() if name == YOU else name


def counted(count: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Iterable[str]) -> str:
    """`Ann, Bo and Cy`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
