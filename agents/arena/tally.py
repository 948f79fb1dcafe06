"""`Tally`: exact sums over deals. It has one size, and any split of a match adds up to the same."""

import operator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wildsuit.envs.engine.state import NOBODY, Array

LENGTH_BANDS = (0, 20, 30, 40, 60, 100, 200)  # The fewest moves of a game in each band.
_BAND_OF = np.searchsorted(LENGTH_BANDS, np.arange(LENGTH_BANDS[-1] + 1), side="right") - 1

Sums = tuple[int, ...]


@dataclass(frozen=True)
class Tally:
    """The challenger's results. Wins are kept whole as shares: a win is worth `players` of them,
    and a game with no winner is worth one."""

    deals: int
    moves: int
    no_winner: int
    deal_shares_squared: int
    deal_points_squared: int
    game_points_squared: int
    shares_by_seat: Sums
    points_by_seat: Sums
    games_by_length: Sums
    shares_by_length: Sums
    points_by_length: Sums

    @classmethod
    def of(cls, results: Array) -> Self:
        """The sums of the engine's `results[deal, seat]`."""
        deals, players = results.shape
        # Seats first, because NumPy is slow to sum along an axis as short as the table.
        winner, points, moves = (results[name].T.copy() for name in ("winner", "points", "moves"))
        no_winner = winner == NOBODY
        shares = (winner == np.arange(players)[:, None]) * players + no_winner
        band = _BAND_OF.take(moves.ravel(), mode="clip")

        def by_length(values: Array | None) -> Sums:
            return tuple(map(int, np.bincount(band, values, len(LENGTH_BANDS))))

        return cls(
            deals=deals,
            moves=int(moves.sum()),
            no_winner=int(np.count_nonzero(no_winner)),
            deal_shares_squared=_squared(shares.sum(axis=0)),
            deal_points_squared=_squared(points.sum(axis=0)),
            game_points_squared=_squared(points.ravel()),
            shares_by_seat=tuple(shares.sum(axis=1).tolist()),
            points_by_seat=tuple(points.sum(axis=1).tolist()),
            games_by_length=by_length(None),
            shares_by_length=by_length(shares.ravel()),
            points_by_length=by_length(points.ravel()),
        )

    @classmethod
    def empty(cls, players: int) -> Self:
        seats, bands = (0,) * players, (0,) * len(LENGTH_BANDS)
        return cls(0, 0, 0, 0, 0, 0, seats, seats, bands, bands, bands)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(_add, vars(self).values(), vars(other).values()))

    @property
    def players(self) -> int:
        return len(self.shares_by_seat)

    @property
    def games(self) -> int:
        return self.deals * self.players

    @property
    def shares(self) -> int:
        return sum(self.shares_by_seat)

    @property
    def points(self) -> int:
        return sum(self.points_by_seat)


def _squared(values: Array) -> int:
    return int(values @ values)


def _add(ours: Any, theirs: Any) -> Any:
    return tuple(map(operator.add, ours, theirs)) if isinstance(ours, tuple) else ours + theirs
