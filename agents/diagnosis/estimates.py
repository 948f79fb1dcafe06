"""Means and 95% intervals from judged games. Each value is one round: a game from every side."""

import math

import numpy as np

from wildsuit.envs.engine.state import Array

from ..arena.statistics import Interval, t_95

# The variance of one imagined round beside those seen, as a few may all miss what is rare.
WIN_DOUBT, COST_DOUBT = 0.1, 0.01


def blended(plain: Array, judged: Array) -> Array:
    """The mix of two unbiased measures that varies least.

    Their gap has a mean of zero, so it is a control variate. Each round's weight is fitted on the
    other rounds, as a weight that knew its own round would bring a bias.
    """
    gap, others = plain - judged, max(len(plain) - 1, 1)

    def of_others(values: Array) -> Array:
        return values.sum() - values

    covariance = of_others(judged * gap) - of_others(judged) * of_others(gap) / others
    return judged + gap * np.clip(-covariance / (of_others(gap * gap) + WIN_DOUBT), 0, 1)


def estimate(values: Array, doubt: float, bounds: Interval) -> tuple[float, Interval]:
    """The mean, and Student's interval within the bounds. A mean of a few rounds can pass them."""
    count, mean = len(values), float(values.mean())
    margin = math.inf
    if count > 1:
        squares = float(values.var()) * count + doubt
        margin = t_95(count - 1) * math.sqrt(squares / (count * (count - 1)))
    return mean, (
        min(mean, max(bounds[0], mean - margin)),
        max(mean, min(bounds[1], mean + margin)),
    )
