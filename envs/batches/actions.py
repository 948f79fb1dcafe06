"""Actions as a learner gives them: their names, and the checks before they reach the engine."""

import operator
from typing import Any, NoReturn

import numpy as np

from ..engine.single import first_outside
from ..engine.state import Array
from ..rules import Rules
from ..rules.cards import CALL
from ..utils.checks import quoted


def action_names(rules: Rules, v0: bool, manual_call: bool) -> list[str]:
    names = [move.name for move in (rules.deck.v0_moves if v0 else rules.deck.moves)]
    return names + [f"{name} {CALL}" for name in names] if manual_call else names


def checked_action(action: Any, count: int) -> int:
    """The action as an int, if it is in the space. It may still be illegal."""
    try:
        number = operator.index(action)
    except TypeError:
        number = -1
    if not 0 <= number < count:
        _refuse(action, count)
    return number


def checked_actions(actions: Any, tables: int, count: int) -> Array:
    """An int64 copy of an action for each table, if all are in the space."""
    try:
        given = np.asarray(actions)
    except ValueError:  # A ragged list.
        given = np.empty(0)
    if given.shape != (tables,) or given.dtype.kind not in "iu":
        raise ValueError(f"expected {tables} whole-number actions, not {quoted(actions)}")
    checked = given.astype(np.int64)
    if (table := first_outside(checked, count)) >= 0:
        _refuse(given[table].item(), count)
    return checked


def _refuse(action: object, count: int) -> NoReturn:
    raise ValueError(f"an action is a whole number from 0 to {count - 1}, not {quoted(action)}")
