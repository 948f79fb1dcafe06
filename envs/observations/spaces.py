"""The observation and action spaces that every environment shares."""

import operator
from typing import Any, NoReturn

import numpy as np
from gymnasium.spaces import Box, Discrete

from ..checks import quoted
from ..rules import Rules
from ..rules.cards import CALL
from .v0 import OPPONENT_SLICES, OWN_SLICES


def observation_space(rules: Rules) -> Box:
    slices = [*OWN_SLICES.values(), *[*OPPONENT_SLICES.values()] * (rules.players - 1)]
    widths, lows, highs = zip(*slices, strict=True)
    low, high = (np.repeat(np.array(bound, np.float32), widths) for bound in (lows, highs))
    return Box(low, high, dtype=np.float32)


def observation_slices(players: int = 2) -> dict[str, slice]:
    """Where each part of an observation lies. `opponent1.cards` is the next player's hand size."""
    parts = dict(OWN_SLICES)
    for place in range(1, players):
        parts |= {f"opponent{place}.{name}": part for name, part in OPPONENT_SLICES.items()}
    slices, start = {}, 0
    for name, (width, _, _) in parts.items():
        slices[name] = slice(start, start + width)
        start += width
    return slices


def action_names(rules: Rules, manual_call: bool) -> list[str]:
    names = [move.name for move in rules.deck.moves]
    return names + [f"{name} {CALL}" for name in names] if manual_call else names


def action_space(rules: Rules, manual_call: bool) -> Discrete:
    return Discrete(len(action_names(rules, manual_call)))


def checked_action(action: Any, count: int) -> int:
    """The action as an int, if it is in the space. It may still be illegal."""
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < count:
        refuse_action(action, count)
    return number


def refuse_action(action: object, count: int) -> NoReturn:
    raise ValueError(f"an action is a whole number from 0 to {count - 1}, not {quoted(action)}")
