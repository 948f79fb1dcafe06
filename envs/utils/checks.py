"""Checks on users' values. Each returns the clean value or raises a `ValueError` with the cause."""

import difflib
import math
import numbers
import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print a number of thousands of digits.
        return "a huge number" if x.bit_length() > 256 else super().repr_int(x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 60
_brief.maxlevel = 2


def quoted(value: object) -> str:
    """A value for a message, cut short if it is long."""
    return _brief.repr(value)


@contextmanager
def at(place: str) -> Iterator[None]:
    """Start the message of any `ValueError` with the place where it arose."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from error


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise ValueError(f"{name} must be a whole number {span}, not {quoted(value)}")


def real_number(name: str, value: object, least: float, most: float) -> float:
    number: Any = value if isinstance(value, numbers.Real) else math.nan
    if least <= number <= most and not isinstance(value, bool):
        return float(number)
    raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {quoted(value)}")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {quoted(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """The choice that the value spells, whatever its case, hyphens and underscores."""
    spellings = {_plain(choice): choice for choice in choices}
    typed = _plain(value) if isinstance(value, str) else ""
    if typed in spellings:
        return spellings[typed]
    close = difflib.get_close_matches(typed[:100], spellings, n=1)
    hint = (
        f"did you mean {spellings[close[0]]!r}?" if close else f"choose from {', '.join(choices)}"
    )
    raise ValueError(f"unknown {name} {quoted(value)}: {hint}")


def properly_named(kind: str, values: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """The same values, each under the one of these names that its key spells."""
    named = {}
    for typed, value in values.items():
        name = one_of(kind, typed, names)
        if name in named:
            raise ValueError(f"the {kind} {name} is given twice")
        named[name] = value
    return named


def assigned(kind: str, texts: Iterable[str], names: Collection[str], form: str) -> dict[str, str]:
    """The same for `NAME=VALUE` texts. `form` tells the user how to write one."""
    named = {}
    for text in texts:
        typed, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"{form}, not {quoted(text)}")
        if (name := one_of(kind, typed, names)) in named:
            raise ValueError(f"the {kind} {name} is given twice")
        named[name] = value.strip()
    return named


def _plain(text: str) -> str:
    return "-".join(text.casefold().replace("_", " ").replace("-", " ").split())
