"""Bradley-Terry ratings on the Elo scale, with intervals that respect paired deals.

An agent of strength `a`, at a table with `n` other sides of strength `b`, is taken to win
`a / (a + n * b)` of its games. A rating is 400 times the base-10 logarithm of a strength.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from wildsuit.envs.engine.state import Array

from .statistics import WIDEST_WIN_VARIANCE, Z_95, Interval, effective_games, variance_of_mean
from .sums import Sums

_ELO_PER_LOGIT = 400 / math.log(10)
_MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Standing:
    agent: str
    elo: float  # Against the mean of the field.
    elo_ci: Interval
    lead_ci: Interval | None  # Of its lead over the next agent.
    games: int


@dataclass(frozen=True)
class Ratings:
    """`elo` averages zero."""

    elo: Array
    covariance: Array

    def interval(self, agent: int) -> Interval:
        return self._around(np.eye(len(self.elo))[agent])

    def lead_interval(self, agent: int, other: int) -> Interval:
        """Of the difference. It can be clear of zero while the two ratings' intervals overlap."""
        each = np.eye(len(self.elo))
        return self._around(each[agent] - each[other])

    def _around(self, weights: Array) -> Interval:
        centre = float(weights @ self.elo)
        margin = Z_95 * math.sqrt(weights @ self.covariance @ weights)
        return centre - margin, centre + margin


def all_connected(count: int, pairs: Collection[tuple[int, int]]) -> bool:
    """Whether a chain of matches links every agent to every other, as ratings need."""
    return bool(pairs) and np.linalg.matrix_rank(_signs(count, pairs)) == count - 1


def fit_ratings(
    count: int, sides: int, wins: Mapping[tuple[int, int], Sums], adjusted: bool = False
) -> Ratings:
    """The most likely ratings, given independent matches keyed by (challenger, opponent)."""
    signs, matches = _signs(count, wins), list(wins.values())
    # Each match gets one imagined game with no winner, so that a clean sweep has a finite rating.
    games = np.array([match.games + 1 for match in matches], float)
    won = np.clip([match.total / match.unit for match in matches], 0, games - 1)
    rates = (won + 1 / sides) / games
    logits = np.zeros(count)
    for _ in range(_MAX_ITERATIONS):  # Newton's method.
        expected = 1 / (1 + (sides - 1) * np.exp(-signs @ logits))
        curvature = (signs.T * games * expected * (1 - expected)) @ signs
        # Only differences matter. The pseudo-inverse settles the rest by keeping the mean at zero.
        inverse = np.linalg.pinv(curvature, rtol=1e-12, hermitian=True)
        step = inverse @ signs.T @ (games * (rates - expected))
        logits += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    # The sandwich estimate: it takes each match's noise as measured, and not from the model.
    if adjusted:
        variances = games**2 * [variance_of_mean(match, WIDEST_WIN_VARIANCE) for match in matches]
    else:
        variances = games**2 * rates * (1 - rates) / [effective_games(match) for match in matches]
    covariance = inverse @ (signs.T * variances) @ signs @ inverse
    return Ratings(_ELO_PER_LOGIT * logits, _ELO_PER_LOGIT**2 * covariance)


def _signs(count: int, pairs: Collection[tuple[int, int]]) -> Array:
    """A row for each match, with 1 for its challenger and -1 for its opponent."""
    each = np.eye(count)
    return np.array([each[challenger] - each[opponent] for challenger, opponent in pairs])
