"""The four kinds of observation: what writes each, and its shape."""

from collections.abc import Callable, Mapping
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
    parts: Callable[[int], Mapping[str, Any]]  # By name, each starting with its width.
    bounds: Callable[[int], tuple[Array, Array]]  # The lowest and highest value of each column.
    has_history: bool = False
    updater: Observer | None = None  # Quicker, for a row that is used again under the same rules.
    cannot_show: Callable[[Rules, int | None], list[str]] | None = None


def _compact_bounds(players: int) -> tuple[Array, Array]:
    widths, limits, _ = zip(*summary.slices_for(players).values(), strict=True)
    highest = np.repeat(np.array(limits, np.uint8), widths)
    return np.zeros_like(highest), highest


def _summary_bounds(players: int) -> tuple[Array, Array]:
    lowest, highest = _compact_bounds(players)
    return lowest, highest * summary.SCALES[: len(highest)]


_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.uint8)
_SUMMARY = ObservationKind(
    "summary",
    summary.summary,
    _FLOAT,
    summary.width,
    summary.slices_for,
    _summary_bounds,
    updater=summary.update_summary,
)
OBSERVATION_KINDS = {
    "summary": _SUMMARY,
    "compact": _SUMMARY._replace(
        name="compact",
        observer=summary.compact,
        dtype=_BYTE,
        bounds=_compact_bounds,
        updater=summary.update_compact,
    ),
    "history": _SUMMARY._replace(name="history", has_history=True),
    "v0": ObservationKind(
        "v0", v0.v0, _FLOAT, v0.width, v0.slices_for, v0.bounds, cannot_show=v0.cannot_show
    ),
}


def kind_named(name: object) -> ObservationKind:
    known = isinstance(name, str) and OBSERVATION_KINDS.get(name)
    return known or OBSERVATION_KINDS[one_of("observation", name, OBSERVATION_KINDS)]


def require_shown(rules: Rules, kind: ObservationKind, target: int | None = None) -> None:
    """Refuse what this kind of observation has no columns for."""
    if kind.cannot_show and (hidden := kind.cannot_show(rules, target)):
        raise ValueError(
            f'the {kind.name} observation cannot show {", ".join(hidden)}: use "summary"'
        )


def blank_histories(*rows: int) -> Array:
    return np.zeros((*rows, *history.SHAPE), np.uint8)


def observation_slices(players: int = 2, observation: str = "summary") -> dict[str, slice]:
    """Where each part of an observation lies. `opponent1.cards` is the next player's hand size.

    For `history`, these are the columns of a move's row, and `summary` has those of the rest.
    """
    kind, players = kind_named(observation), whole_number("players", players, 2, MAX_SEATS)
    parts = dict.fromkeys(history.COLUMNS, (1,)) if kind.has_history else kind.parts(players)
    slices, start = {}, 0
    for name, (width, *_) in parts.items():
        slices[name] = slice(start, start + width)
        start += width
    return slices
