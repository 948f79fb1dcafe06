"""Self-play at Crazy Eights on one thread and on two, by the clock on the wall.

These are the default learner's updates, as a run begins and once its minibatches have grown. The
limit is what a second thread gains in matrix products that share nothing.

Shares are of one thread's processor time, and the serial one is all outside the threads' jobs. A
job of the gradient also holds the GIL, for at most the whole time of one with a single decision.
The prediction counts both as serial, and deals the timed jobs out to 16 cores. It leaves out
waking them, their contention for memory, and a run's start, validations and end.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import wildsuit
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Settings
from wildsuit.agents.training.team import Team

from .method import Method, print_table, ratios, spread

CORES, UPDATES = 16, 3
STAGES = {"The first 1.6 million steps": 0, "From 11.5 million": 12_000_000}


def run(method: Method) -> None:
    from wildsuit.agents.training.trainer import Trainer

    method, rules, rows = Method(method.quick), wildsuit.make_rules(), []
    with tempfile.TemporaryDirectory() as scratch:
        runs = (
            Run.create(Path(scratch, str(n)), rules, Settings("self", threads=n))
            for n in (1, 2, CORES)
        )
        *learners, timed = (Trainer(each).learner for each in runs)
    with threadpool_limits(1, "blas"):
        for stage, steps in STAGES.items():
            updates = (partial(_updates, each, steps) for each in learners)
            one, two, *limit = method.rates(*updates, _products(1), _products(2))
            shares = [_shares(timed, steps) for _ in range(1 + method.rounds)][1:]
            serial, gil, predicted = zip(*shares, strict=True)
            gains = spread(ratios(two, one), "x"), spread(ratios(limit[1], limit[0]), "x")
            figures = spread(serial, "%"), spread(gil, "%"), spread(predicted, "x")
            rows.append((stage, spread(two), *gains, *figures))
    headers = "Steps/s on two", "Against one", "Limit", "Serial", "GIL", f"Predicted for {CORES}"
    print_table(("Stage", *headers), rows)


def _updates(learner: Any, steps: int) -> int:
    learner.steps = steps
    for _ in range(UPDATES):
        learner.update(1.0)
    return int(learner.steps - steps)


def _products(threads: int) -> Callable[[], int]:
    team, matrix = Team(threads), np.ones((512, 512), np.float32)
    return lambda: len(team.map(lambda _: (matrix @ matrix).size, range(40)))


def _shares(learner: Any, steps: int) -> tuple[float, float, float]:
    """The serial share and the GIL's in percent, and the predicted speed-up."""
    rounds: list[list[float]] = []
    with_gil = probing = 0.0

    def one_by_one(work: Callable[[Any], Any], jobs: Sequence[Any]) -> list[Any]:
        nonlocal with_gil, probing
        results, seconds = zip(*(_timed(work, job) for job in jobs), strict=True)
        rounds.append(list(seconds))
        if isinstance(jobs[0], np.ndarray):
            least = [_timed(work, jobs[0][:1])[1] for _ in range(2)]
            with_gil, probing = with_gil + len(jobs) * least[-1], probing + sum(least)
        return list(results)

    learner.tables.team.map = one_by_one
    total = _timed(_updates, learner, steps)[1] - probing
    serial = total - sum(map(sum, rounds))
    parallel = sum(longest_wait(seconds, CORES) for seconds in rounds)
    return 100 * serial / total, 100 * with_gil / total, total / (serial + with_gil + parallel)


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.thread_time()
    return work(*arguments), time.thread_time() - started


def longest_wait(jobs: Sequence[float], cores: int) -> float:
    """When the last job ends, if each goes to the first core that is free."""
    busy = [0.0] * cores
    for seconds in jobs:
        busy[busy.index(min(busy))] += seconds
    return max(busy)
