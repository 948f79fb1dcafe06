"""The threads that share a run's work."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any


class Team:
    """The calling thread and its helpers. They sleep while they wait, so runs can share cores."""

    def __init__(self, size: int) -> None:
        self.size, self._pool = size, ThreadPoolExecutor(size)

    def map(self, work: Callable[[Any], Any], jobs: Sequence[Any]) -> list[Any]:
        """The results in the jobs' order. A future for each job would cost too much."""
        results, waiting = [None] * len(jobs), list(enumerate(jobs))
        queue = iter(waiting)

        def take_jobs() -> None:
            for place, job in queue:
                results[place] = work(job)

        helpers = [self._pool.submit(take_jobs) for _ in range(min(self.size, len(jobs)) - 1)]
        try:
            take_jobs()
            for helper in helpers:
                if not helper.cancel():  # On a busy machine it may not even have begun.
                    helper.result()
        except BaseException:
            waiting.clear()
            wait(helpers)
            raise
        return results
