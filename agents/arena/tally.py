"""`Tally`: exact sums over deals. It has one size, and any split of a match adds up to the same."""

import functools
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from wildsuit.envs.engine.state import NOBODY, Array
from wildsuit.envs.rules import Rules

from .dealer import RESULT
from .luck.ledger import STEPS
from .sums import Sums

_LENGTH_BANDS = (0, 20, 30, 40, 60, 100, 200)  # The fewest moves of a game in each band.
_BAND_OF = np.searchsorted(_LENGTH_BANDS, np.arange(_LENGTH_BANDS[-1] + 1), side="right") - 1
_TALLY_A_GAME = 20  # About what a game adds to the leader's tally.


class Score(NamedTuple):
    wins: Sums
    points: Sums


@dataclass(frozen=True)
class Tally:
    """The challenger's results."""

    no_winner: int
    moves: Sums
    whole: Score
    adjusted: Score  # The same less the luck of the cards, or no games if that was not measured.
    by_seat: tuple[Score, ...]
    by_length: tuple[Score, ...]

    @classmethod
    def of(
        cls, results: Array, rules: Rules, target: int | None = None, luck: Array | None = None
    ) -> Self:
        """The sums of a dealer's `results[deal, side]`."""
        sides, partners = rules.sides, len(rules.side_of(0))
        shares, points = win_shares(results), results["points"].copy()
        seats = np.tile(np.arange(sides), (len(results), 1))
        bands = _BAND_OF.take(results["moves"] // _band_scale(target), mode="clip")

        wins_left, points_left = less_luck(results, luck)

        def scores(groups: Array, count: int) -> tuple[Score, ...]:
            wins = Sums.by_group(shares, sides, groups, count)
            return tuple(map(Score, wins, Sums.by_group(points, partners, groups, count)))

        return cls(
            no_winner=int(np.count_nonzero(results["winner"] == NOBODY)),
            moves=Sums.of(results["moves"], 1),
            whole=Score(Sums.of(shares, sides), Sums.of(points, partners)),
            adjusted=Score(
                Sums.of(wins_left, STEPS * sides), Sums.of(points_left, STEPS * partners)
            ),
            by_seat=scores(seats, sides),
            by_length=scores(bands, len(_LENGTH_BANDS)),
        )

    @classmethod
    @functools.lru_cache
    def empty(cls, rules: Rules) -> Self:
        return cls.of(np.zeros((0, rules.sides), RESULT), rules)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(_add, vars(self).values(), vars(other).values()))

    @property
    def deals(self) -> int:
        return self.moves.deals

    @property
    def games(self) -> int:
        return self.moves.games


def win_shares(results: Array) -> Array:
    """Wins kept whole: a win is worth a share for each side, and a game with no winner one."""
    winner, sides = results["winner"], results.shape[1]
    return (winner == np.arange(sides)) * sides + (winner == NOBODY)


def less_luck(results: Array, luck: Array | None) -> tuple[Array, Array]:
    """The shares and the points that luck does not explain, in its steps."""
    if luck is None:
        return results["winner"][:0], results["points"][:0]
    return STEPS * win_shares(results) - luck["wins"], STEPS * results["points"] - luck["points"]


def length_bands(target: int | None) -> list[int]:
    """The fewest moves in each band of `by_length`."""
    return [start * _band_scale(target) for start in _LENGTH_BANDS]


def _band_scale(target: int | None) -> int:
    return -(-target // _TALLY_A_GAME) if target else 1


def _add(ours: Any, theirs: Any) -> Any:
    if isinstance(ours, Score):
        return Score(*map(operator.add, ours, theirs))
    return tuple(map(_add, ours, theirs)) if isinstance(ours, tuple) else ours + theirs
