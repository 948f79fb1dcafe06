"""`Sums`: all that a mean and its interval need, for games that come in deals."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine.state import Array


@dataclass
class Sums:
    """Of one measure over some of each deal's games. They are whole numbers, counted in
    1/`unit`, so any split of the deals adds up to exactly the same."""

    unit: int
    deals: int  # Those that have any of these games.
    games: int
    total: int
    game_squares: int
    # Over deals, the products of a deal's own total and its own number of games.
    total_by_total: int
    total_by_games: int
    games_by_games: int

    @classmethod
    def of(cls, values: Array, unit: int) -> Self:
        """Of all `values[deal, side]`."""
        return cls.by_group(values, unit, np.zeros(values.shape, np.int64), 1)[0]

    @classmethod
    def by_group(cls, values: Array, unit: int, groups: Array, count: int) -> list[Self]:
        """The sums of each of `count` groups, where `groups[deal, side]` sorts the games."""
        sums = np.zeros((count, len(cls.__match_args__) - 1))
        _add_up(np.ascontiguousarray(values, np.int64), np.ascontiguousarray(groups), sums)
        return [cls(unit, *map(int, row)) for row in sums.tolist()]

    def __add__(self, other: Self) -> Self:
        _, *sums = map(int.__add__, vars(self).values(), vars(other).values())
        return type(self)(self.unit, *sums)

    @property
    def mean(self) -> float:
        return self.total / (self.games * self.unit)

    @property
    def scatter(self) -> int:
        """The squared gaps between each deal's total and what the mean gives for its games,
        summed, and multiplied by `games` squared so as to stay whole."""
        games, total = self.games, self.total
        return (
            games * games * self.total_by_total
            - 2 * games * total * self.total_by_games
            + total * total * self.games_by_games
        )


@kernel
def _add_up(values: Array, groups: Array, sums: Array) -> None:
    """Floats hold these whole numbers exactly, and could not overflow if they did not."""
    deals, sides = values.shape
    for deal in range(deals):
        done = 0  # The groups of this deal that have been added, as a set.
        for first in range(sides):
            group = groups[deal, first]
            if done >> group & 1:
                continue
            done |= 1 << group
            games = total = squares = 0.0
            for side in range(first, sides):
                if groups[deal, side] == group:
                    value = float(values[deal, side])
                    games, total, squares = games + 1, total + value, squares + value * value
            terms = 1.0, games, total, squares, total * total, total * games, games * games
            for column in range(len(terms)):
                sums[group, column] += terms[column]
