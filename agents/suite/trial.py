"""`Trial`: an agent's matches at one task, and their mean."""

import itertools
import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.utils import seeds

from ..arena.evaluate import deals_for, enter
from ..arena.pairing import Pairing, Terms
from ..arena.result import Estimates
from ..arena.schedule import OnProgress, ScheduledMatch, play_matches
from ..arena.statistics import (
    WIDEST_WIN_VARIANCE,
    Z_95,
    Interval,
    points_variance,
    variance_of_mean,
)
from ..arena.sums import Sums
from ..arena.workers import Workers
from .tasks import BenchmarkTask


class Estimate(NamedTuple):
    """A mean, and the margin of its 95% interval."""

    mean: float
    margin: float

    @property
    def interval(self) -> Interval:
        return self.mean - self.margin, self.mean + self.margin

    @classmethod
    def between(cls, low: float, high: float) -> Self:
        return cls((low + high) / 2, (high - low) / 2)

    @classmethod
    def mean_of(cls, parts: Sequence[Self]) -> Self:
        """Of independent estimates, each with the same weight."""
        means, margins = zip(*parts, strict=True)
        return cls(math.fsum(means) / len(parts), math.hypot(*margins) / len(parts))


def pool(names: Sequence[str], task: BenchmarkTask) -> list[Entrant]:
    return [enter(name, task.rules[0]) for name in names]


class Trial:
    """A match for each of the task's rules, opponents and partners, each with deals of its own."""

    def __init__(
        self, task: BenchmarkTask, agent: Entrant, games: int, seed: int, stream: str = "benchmark"
    ) -> None:
        partners: Sequence[Entrant | None] = pool(task.partners, task) or [None]
        tables = list(itertools.product(task.rules, pool(task.opponents, task), partners))
        keys = seeds.keys(seed << 32 | zlib.crc32(task.name.encode()), stream, 2 * len(tables))
        self.matches = []
        for place, (rules, opponent, partner) in enumerate(tables):
            deals, agents = keys[2 * place : 2 * place + 2].tolist()
            pairing = Pairing(agent, (opponent,), Terms(rules, deals, agents, task.target), partner)
            rounds = deals_for(math.ceil(games / len(tables)), rules)
            self.matches.append(ScheduledMatch(pairing, range(rounds)))

    @classmethod
    def validation(cls, task: BenchmarkTask, agent: Entrant, games: int, seed: int) -> Self:
        """On deals that never score, and under rules that are there to be trained on."""
        seen = replace(task, rules=task.training_rules[: len(task.rules)])
        return cls(seen, agent, games, seed, "validation")

    def play(self, workers: Workers, on_progress: OnProgress | None = None) -> Self:
        play_matches(self.matches, workers, on_progress)
        return self

    @property
    def games(self) -> int:
        return sum(match.tally.games for match in self.matches)

    @property
    def has_results(self) -> bool:
        """After Ctrl-C, a mean of only some matches would be of an easier or a harder task."""
        return all(match.tally.deals for match in self.matches)

    @property
    def estimates(self) -> Estimates:
        def estimate(sums: Sums, game_variance: float) -> Estimate:
            return Estimate(sums.mean, Z_95 * variance_of_mean(sums, game_variance) ** 0.5)

        scores = [match.tally.whole for match in self.matches]
        rate = Estimate.mean_of([estimate(won, WIDEST_WIN_VARIANCE) for won, _ in scores])
        mean = Estimate.mean_of([estimate(paid, points_variance(paid)) for _, paid in scores])
        low, high = rate.interval
        return Estimates(rate.mean, (max(low, 0.0), min(high, 1.0)), mean.mean, mean.interval)
