"""The check of actions from Python. Compiled code checks no bounds, so none may go around it."""

import operator
from typing import Any

import numpy as np

from ..engine.single import first_outside
from ..engine.state import Array
from ..utils.checks import quoted


class BadActions(ValueError):
    """They are not in the action space. Whether they are legal is for the engine to say."""

    def __init__(self, cause: str, row: int = 0) -> None:
        super().__init__(cause)
        self.row = row


def checked_action(given: Any, count: int) -> int:
    """One of `count` actions, as an int."""
    try:
        action = operator.index(given)
    except TypeError:
        action = -1
    if not 0 <= action < count:
        raise BadActions(f"an action is a whole number from 0 to {count - 1}, not {quoted(given)}")
    return action


def checked_actions(given: Any, rows: int, count: int) -> Array:
    """One for each row, from a list, an array or a tensor, as a new int64 array."""
    try:
        actions = np.asarray(given.cpu() if hasattr(given, "cpu") else given)
    except (ValueError, TypeError, RuntimeError):  # A ragged list, or a tensor with a gradient.
        actions = np.empty((), object)
    if actions.ndim == 0:
        raise BadActions(f"expected an action for each of {rows} rows, not {quoted(given)}")
    if actions.shape != (rows,):
        raise BadActions(f"expected the shape ({rows},), an action a row, not {actions.shape}")
    if actions.dtype.kind not in "iu":
        first = f"{quoted(actions.tolist()[0])}, of type {actions.dtype}"
        raise BadActions(f"actions are whole numbers, but row 0 has {first}")
    checked = actions.astype(np.int64)
    if (row := first_outside(checked, count)) >= 0:
        raise BadActions(f"actions go from 0 to {count - 1}, but row {row} has {actions[row]}", row)
    return checked
