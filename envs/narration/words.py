"""Small helpers for sentences."""

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

from ..rules.cards import Card

# Cards stay cards until they are shown, so a player called "QS" is never drawn as one.
Phrase: TypeAlias = list[str | Card]
Part = TypeVar("Part")

YOU = "You"  # The name of a person who has given none.


def plain(phrase: Phrase) -> str:
    """With each card as it is typed."""
    return "".join(part if isinstance(part, str) else part.name for part in phrase)


def mid_sentence(name: str) -> str:
    """The name as it is written after a sentence's first word."""
    return name.lower() if name == YOU else name


def counted(count: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def holds(name: str, cards: int) -> str:
    """`Ann has 2 cards`, `you have 1 card`."""
    return f"{mid_sentence(name)} {'have' if name == YOU else 'has'} {counted(cards, 'card')}"


def listed(items: Iterable[str]) -> str:
    """`Ann, Bo and Cy`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def joined(phrases: Iterable[list[Part]], separator: Part) -> list[Part]:
    """As `str.join`, for lists."""
    return [part for phrase in phrases for part in (separator, *phrase)][1:]
