"""The kinds of value that house rules take. Each checks a value, and reads one from typed text."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..utils.checks import at, flag, one_of, quoted, whole_number
from .cards import FRENCH, JOKER, Deck
from .notation import parse_card_or_rank, parse_rank, parse_suit

MAX_PENALTY = 20
MAX_VALUE = 250  # It fits a byte of the compact observation.
EFFECTS = ("skip", "reverse", "again", "swap", "rotate", "none")

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)
_QUOTES = "\"'“”‘’"


class ValueType:
    def checked(self, name: str, value: Any, deck: Deck) -> Any:
        """The value as `Rules` holds it, whatever the other rules are. `deck` is a whole one."""
        raise NotImplementedError

    def from_text(self, name: str, text: str) -> Any:
        """The value that the text spells, or the text itself for `checked` to refuse."""
        return _bare(text)


@dataclass(frozen=True)
class Number(ValueType):
    least: int
    most: int

    def checked(self, name: str, value: Any, deck: Deck) -> int:
        return whole_number(name, value, self.least, self.most)

    def from_text(self, name: str, text: str) -> Any:
        return _number_or_word(_bare(text))


@dataclass(frozen=True)
class Words(ValueType):
    choices: tuple[str, ...]

    def checked(self, name: str, value: Any, deck: Deck) -> str:
        return one_of(f"{name} value", value, self.choices)


@dataclass(frozen=True)
class Switch(ValueType):
    """False or true, or one of some variants of true."""

    variants: tuple[str, ...] = ()

    @property
    def choices(self) -> tuple[bool | str, ...]:
        return (False, True, *self.variants)

    def checked(self, name: str, value: Any, deck: Deck) -> bool | str:
        if not self.variants or isinstance(value, bool | np.bool_):
            return flag(name, value)
        with suppress(ValueError):
            return one_of(name, value, self.variants)
        others = " or ".join(self.variants)
        raise ValueError(f"{name} must be true or false, or else {others}, not {quoted(value)}")

    def from_text(self, name: str, text: str) -> Any:
        return _TRUTHS.get(_bare(text).lower(), _bare(text))


@dataclass(frozen=True)
class Selection(ValueType):
    """Some of the deck's ranks or suits, held as one line in the deck's order. `None` is all."""

    every: Callable[[Deck], tuple[str, ...]]
    parse: Callable[[Deck, str], str]
    fewest: int

    def checked(self, name: str, value: Any, deck: Deck) -> str:
        every = [each for each in self.every(deck) if each != JOKER]
        if value is None or (isinstance(value, str) and value.strip().casefold() == "all"):
            return " ".join(every)
        if not isinstance(value, str | list | tuple):
            raise ValueError(
                f'{name} must be a line such as "{" ".join(every[:3])}", not {quoted(value)}'
            )
        typed = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else map(_as_text, value)
        chosen: list[str] = []
        with at(name):
            for each in (self.parse(deck, word) for word in typed):
                if each == JOKER:
                    raise ValueError("jokers have a rule of their own, as in jokers=2")
                if each in chosen:
                    raise ValueError(f"{each} is given twice")
                chosen.append(each)
        if len(chosen) < self.fewest:
            raise ValueError(f"{name} must name at least {self.fewest}, not {quoted(value)}")
        return " ".join(each for each in every if each in chosen)

    def from_text(self, name: str, text: str) -> str:
        """A line of words, or a list as TOML writes one."""
        return re.sub(rf"[\[\]{_QUOTES}]", " ", text)


class WildRank(ValueType):
    """A rank of the French deck, or `none`. `None` is the deck's own: 8s, or UNO's wild cards."""

    def checked(self, name: str, value: Any, deck: Deck) -> str:
        if value is None:
            return "8" if deck is FRENCH else "none"
        if _as_text(value).strip().casefold() == "none":
            return "none"
        if deck is not FRENCH:
            raise ValueError(f"{name} picks a rank of the French deck: UNO has wilds of its own")
        with at(name):
            if (rank := parse_rank(deck, _as_text(value))) == JOKER:
                raise ValueError("jokers are always wild: name another rank, or none")
        return rank


@dataclass(frozen=True)
class CardTable(ValueType):
    """Something for each of some ranks or cards, held as sorted pairs."""

    checked_entry: Callable[[str, Any], Any]
    example: dict[str, Any]

    def checked(self, name: str, value: Any, deck: Deck) -> tuple[tuple[str, Any], ...]:
        if isinstance(value, tuple):  # As `Rules` holds it.
            with suppress(TypeError, ValueError):
                value = dict(value)
        if not isinstance(value, Mapping):
            target, entry = next(iter(self.example.items()))
            example = f"{{{target} = {entry!r}}}".replace("'", '"')
            raise ValueError(f"{name} must be a table such as {example}, not {quoted(value)}")
        entries = {}
        with at(name):
            for typed, entry in value.items():
                target = parse_card_or_rank(deck, _as_text(typed))
                if target in entries:
                    raise ValueError(f"{target} is given twice")
                entries[target] = self.checked_entry(target, entry)
        return tuple(sorted(entries.items()))

    def from_text(self, name: str, text: str) -> dict[str, Any]:
        """A table typed as TOML or JSON, with or without the braces and quotes that shells eat."""
        text, entries = _bare(text), dict[str, Any]()
        if text.lower() == "none":
            return entries
        for entry in filter(str.strip, re.split("[,;]", text.removeprefix("{").removesuffix("}"))):
            parts = [_bare(part) for part in re.split("[=:]", entry)]
            if len(parts) != 2:
                example = ",".join(f"{key}={value}" for key, value in self.example.items())
                raise ValueError(f"{name} are written as {example}, not {quoted(entry.strip())}")
            if parts[0] in entries:
                raise ValueError(f"{name}: {quoted(parts[0])} is given twice")
            entries[parts[0]] = parts[1]
        return entries


def _checked_effect(target: str, effect: object) -> str:
    typed = effect.strip().casefold() if isinstance(effect, str) else ""
    if typed in EFFECTS:
        return typed
    penalty = re.fullmatch(r"(?:draw[-_ ]?|\+)([0-9]{1,2})", typed)
    if penalty and 1 <= int(penalty[1]) <= MAX_PENALTY:
        return f"draw{int(penalty[1])}"
    raise ValueError(
        f"unknown effect {quoted(effect)} for {target}: "
        f"choose from {', '.join(EFFECTS)}, and draw1 to draw{MAX_PENALTY}"
    )


def _checked_value(target: str, value: object) -> int:
    number = _number_or_word(value.strip()) if isinstance(value, str) else value
    return whole_number(f"the value of {target}", number, 0, MAX_VALUE)


def _number_or_word(word: str) -> int | str:
    is_number = re.fullmatch(r"[+-]?\d{1,20}|\d{1,3}([,_]\d{3}){1,6}", word)
    return int(word.replace(",", "")) if is_number else word


def _as_text(value: object) -> str:
    """A rank can come as a number, and Python refuses to print a huge one."""
    if isinstance(value, str):
        return value
    return quoted(value.item() if isinstance(value, np.generic) else value)


def _bare(text: str) -> str:
    return text.strip().strip(_QUOTES).strip()


RANKS = Selection(lambda deck: deck.ranks, parse_rank, fewest=1)
SUITS = Selection(lambda deck: deck.suits, parse_suit, fewest=2)
EFFECT_TABLE = CardTable(_checked_effect, {"Q": "skip", "2": "draw2"})
VALUE_TABLE = CardTable(_checked_value, {"J": 20, "A": 11})
