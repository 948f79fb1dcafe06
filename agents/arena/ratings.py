"""Bradley-Terry ratings on the Elo scale, with intervals that respect paired deals.

An agent of strength `a`, at a table with `n` copies of one of strength `b`, is taken to win
`a / (a + n * b)` of its games. A rating is 400 times the base-10 logarithm of a strength.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from wildsuit.envs.engine.state import Array

from .statistics import Z_95, Interval, effective_games
from .tally import Tally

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


def all_connected(count: int, tallies: Mapping[tuple[int, int], Tally]) -> bool:
    """Whether a chain of matches links every agent to every other, as ratings need."""
    return bool(tallies) and np.linalg.matrix_rank(_sides(count, tallies)) == count - 1


def fit_ratings(count: int, tallies: Mapping[tuple[int, int], Tally]) -> Ratings:
    """The most likely ratings, given independent matches keyed by (challenger, opponent)."""
    sides, matches = _sides(count, tallies), list(tallies.values())
    players = matches[0].players
    # Each match gets one imagined game with no winner, so that a clean sweep has a finite rating.
    games = np.array([tally.games + 1 for tally in matches], float)
    rates = np.array([tally.shares + 1 for tally in matches]) / players / games
    logits = np.zeros(count)
    for _ in range(_MAX_ITERATIONS):  # Newton's method.
        expected = 1 / (1 + (players - 1) * np.exp(-sides @ logits))
        curvature = (sides.T * games * expected * (1 - expected)) @ sides
        # Only differences matter. The pseudo-inverse settles the rest by keeping the mean at zero.
        inverse = np.linalg.pinv(curvature, rtol=1e-12, hermitian=True)
        step = inverse @ sides.T @ (games * (rates - expected))
        logits += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    # The sandwich estimate: it takes each match's noise as measured, and not from the model.
    variances = games**2 * rates * (1 - rates) / [effective_games(tally) for tally in matches]
    covariance = inverse @ (sides.T * variances) @ sides @ inverse
    return Ratings(_ELO_PER_LOGIT * logits, _ELO_PER_LOGIT**2 * covariance)


def _sides(count: int, tallies: Mapping[tuple[int, int], Tally]) -> Array:
    """A row for each match, with 1 for its challenger and -1 for its opponent."""
    each = np.eye(count)
    return np.array([each[challenger] - each[opponent] for challenger, opponent in tallies])
