"""Each game's result, for those who ask: a NumPy record for each, and the same as CSV."""

from collections.abc import Iterator

import numpy as np

from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules

from .luck.ledger import STEPS
from .tally import less_luck, win_shares

MAX_KEPT_GAMES = 2_000_000
_ROWS_AT_ONCE = 10_000


def game_rows(results: Array, deals: Array, rules: Rules, luck: Array | None) -> Array:
    """The engine's `results[deal, side]` as one row of records, in order of deal and seat."""
    columns = {
        "deal": deals,
        "seat": np.arange(rules.sides),
        "winner": results["winner"],
        "win": win_shares(results) / rules.sides,
        "points": results["points"] / len(rules.side_of(0)),
        "moves": results["moves"],
    }
    if luck is not None:
        shares, points = less_luck(results, luck)
        columns["adjusted_win"] = shares / (STEPS * rules.sides)
        columns["adjusted_points"] = points / (STEPS * len(rules.side_of(0)))
    rows = np.empty(results.shape, [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        rows[name] = values
    return rows.ravel()


def require_kept(games: Array | None) -> Array:
    if games is None:
        raise ValueError("each game's result was not kept: ask for it with keep_games=True")
    return games


def plain_rows(games: Array) -> Iterator[tuple[float, ...]]:
    """The records as tuples, a few at a time."""
    for start in range(0, len(games), _ROWS_AT_ONCE):
        yield from games[start : start + _ROWS_AT_ONCE].tolist()
