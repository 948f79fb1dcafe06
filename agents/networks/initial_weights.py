"""The one thing that a new network knows before it learns."""

from collections.abc import Sequence
from typing import Any

from .network import LOGIT

_RELUCTANCE = 4.0  # In logits.


def start_reluctant_to_draw(weights: Sequence[Any]) -> None:
    """Where drawing is free, a player that draws at random never wins a game to learn from.

    The first unit of each layer is wired to tell whether a move is `draw`, the first feature.
    """
    *hidden, last = weights
    for weight in hidden:
        weight[0] = 0
        weight[0, 0] = 1
    last[LOGIT, 0] = -_RELUCTANCE
