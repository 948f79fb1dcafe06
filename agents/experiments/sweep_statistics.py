"""Means over a sweep's seeds, with intervals that hold the noise of both seeds and deals."""

import math
from collections.abc import Sequence

import numpy as np

from wildsuit.envs.engine.state import Array

from ..arena.statistics import Interval, mean_and_spread, t_95
from ..training.run_folder import Validation


def over_seeds(
    results: Sequence[float], blocks: Array | None
) -> tuple[float, float | None, Interval | None]:
    """The mean of each seed's result, their standard deviation, and the mean's interval.

    All seeds play the same deals, so their spread cannot show luck that they all shared.
    `blocks[seed, block]` does: it has their results on each part of the deals.
    """
    mean, deviation, interval = mean_and_spread(results)
    if deviation is None or blocks is None:
        return mean, deviation, interval
    seeds, count = blocks.shape
    if count < 2:
        return mean, deviation, None
    # A two-way analysis of variance. Each of these is a variance of the mean.
    of_deals = blocks.mean(axis=0).var(ddof=1) / count
    unshared = (blocks - blocks.mean(axis=0)).var(axis=1, ddof=1).sum() / (seeds - 1) / blocks.size
    of_seeds = max(deviation**2 / seeds - unshared, 0)
    # Each part gets its own quantile, as in Banerjee's interval. Pooling their degrees of freedom
    # would cover too seldom with a few seeds.
    margin = math.sqrt(t_95(seeds - 1) ** 2 * of_seeds + t_95(count - 1) ** 2 * of_deals)
    return mean, deviation, (mean - margin, mean + margin)


def within(interval: Interval | None, least: float, most: float) -> Interval | None:
    return interval and (max(interval[0], least), min(interval[1], most))


def mean_curve(curves: Sequence[Sequence[Validation]]) -> tuple[Validation, ...]:
    """The mean of these runs' curves, over the steps that all of them reach.

    Each seed is validated on deals of its own, so here the spread between seeds is all the noise.
    A lone run keeps its own intervals.
    """
    curves = [curve for curve in curves if curve]
    if len(curves) < 2:
        return tuple(*curves)
    first, last = max(c[0].steps for c in curves), min(c[-1].steps for c in curves)
    places = {min(max(moment.steps, first), last) for moment in curves[0] if first <= last}
    return tuple(_mean_at(steps, curves) for steps in sorted(places))


def _mean_at(steps: int, curves: Sequence[Sequence[Validation]]) -> Validation:
    def each(name: str) -> list[float]:
        return [
            float(
                np.interp(steps, [m.steps for m in curve], [getattr(m, name) or 0 for m in curve])
            )
            for curve in curves
        ]

    win_rate, _, win_rate_ci = mean_and_spread(each("win_rate"))
    points, _, points_ci = mean_and_spread(each("points"))
    ends = *(within(win_rate_ci, 0, 1) or ()), *(points_ci or ())
    seconds, games = sum(each("seconds")) / len(curves), round(sum(each("games"))) or None
    return Validation(steps, seconds, win_rate, points, games, *ends)
