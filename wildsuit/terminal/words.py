"""Small helpers for what the front ends say."""

import unicodedata
from collections.abc import Iterable
from typing import TypeAlias, TypeVar

from wildsuit.envs.cards import Card

# Cards stay cards until they are shown, so a player called "QS" is never drawn as one.
Phrase: TypeAlias = list[str | Card]
Part = TypeVar("Part")

_CONTROLS = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    """The text with escapes in place of the characters that a terminal would act on."""
    return "".join(ascii(each)[1:-1] if _acts(each) else each for each in text)


def cause_of(error: Exception) -> str:
    """The error's message, safe to print and with its file's name."""
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}")
    return printable(str(error))


def counted(count: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(items: Iterable[str]) -> str:
    """`Ann, Bo and Cy`."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def joined(phrases: Iterable[list[Part]], separator: Part) -> list[Part]:
    """As `str.join`, for lists."""
    return [part for phrase in phrases for part in (separator, *phrase)][1:]


def _acts(character: str) -> bool:
    return (
        unicodedata.category(character) in _CONTROLS
        or unicodedata.bidirectional(character) in _REORDERING
    )
