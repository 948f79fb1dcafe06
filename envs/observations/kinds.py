"""The four kinds of observation: what writes each, and its shape."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..engine.policy import Observer
from ..engine.state import MAX_SEATS, Array
from ..rules import Rules
from ..utils.checks import one_of, whole_number
from . import history, summary, v0

Observations: TypeAlias = Any  # An array or, for `history`, a dictionary of two.


class ObservationKind(NamedTuple):
    name: str
    observer: Observer
    dtype: np.dtype[Any]
    width: Callable[[int], int]  # Of the players.
    has_history: bool = False
    updater: Observer | None = None  # Quicker, for a row that is used again under the same rules.


_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.uint8)
OBSERVATION_KINDS = {
    "summary": ObservationKind(
        "summary", summary.summary, _FLOAT, summary.width, updater=summary.update_summary
    ),
    "compact": ObservationKind(
        "compact", summary.compact, _BYTE, summary.width, updater=summary.update_compact
    ),
    "history": ObservationKind(
        "history", summary.summary, _FLOAT, summary.width, True, summary.update_summary
    ),
    "v0": ObservationKind("v0", v0.v0, _FLOAT, v0.width),
}


def kind_named(name: object) -> ObservationKind:
    known = isinstance(name, str) and OBSERVATION_KINDS.get(name)
    return known or OBSERVATION_KINDS[one_of("observation", name, OBSERVATION_KINDS)]


def require_shown(rules: Rules, kind: ObservationKind, target: int | None = None) -> None:
    """Refuse what this kind of observation has no columns for."""
    if kind.name == "v0" and (hidden := rules.beyond_v0() + ["a target"] * (target is not None)):
        raise ValueError(
            f"the v0 observation cannot show {', '.join(hidden)}: "
            'use a -v1 id, with observation="summary"'
        )


def blank_histories(*rows: int) -> Array:
    return np.zeros((*rows, history.MOVES, len(history.COLUMNS)), np.uint8)


def observation_slices(players: int = 2, observation: str = "v0") -> dict[str, slice]:
    """Where each part of an observation lies. `opponent1.cards` is the next player's hand size.

    For `history`, these are the columns of a move's row, and `summary` has those of the rest.
    """
    kind, players = kind_named(observation), whole_number("players", players, 2, MAX_SEATS)
    parts: dict[str, Any] = (v0 if kind.name == "v0" else summary).slices_for(players)
    slices, start = {}, 0
    for name, (width, *_) in (
        dict.fromkeys(history.COLUMNS, (1,)) if kind.has_history else parts
    ).items():
        slices[name] = slice(start, start + width)
        start += width
    return slices
