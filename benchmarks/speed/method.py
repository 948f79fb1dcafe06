"""How work is timed, and how the figures are shown."""

import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

Clock = Callable[[], float]
Work = Callable[[], int]  # Does some work, and returns how many moves or steps that was.


@dataclass(frozen=True)
class Replay:
    """Work whose start is not timed. Seeding a batch takes as long as several of its steps."""

    start: Callable[[], object]
    play: Work

    def __call__(self) -> int:
        self.start()
        return self.play()


@dataclass(frozen=True)
class Method:
    quick: bool = False
    clock: Clock = time.perf_counter

    @property
    def rounds(self) -> int:
        return 2 if self.quick else 7

    def size(self, full: int) -> int:
        return max(full // 20, 1) if self.quick else full

    def rates(self, *works: Work) -> list[list[float]]:
        """Each work's rate in each round. They take turns, so that all meet the same noise."""
        return self.in_turn(*(partial(self.rate, work) for work in works))

    def in_turn(self, *measures: Callable[[], float]) -> list[list[float]]:
        for measure in measures:
            measure()  # Compiles, and warms the caches.
        rounds = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [list(rates) for rates in zip(*rounds, strict=True)]

    def rate(self, work: Work) -> float:
        if isinstance(work, Replay):
            work.start()
            work = work.play
        started = self.clock()
        return work() / (self.clock() - started)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this thread, and all that it starts, on one core, where the system lets us."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def ratios(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]


def percents(tops: Sequence[float], bottoms: Sequence[float]) -> list[float]:
    return [100 * ratio for ratio in ratios(tops, bottoms)]


def brief(number: float) -> str:
    """Three digits, as in 1.23M."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * unit:
            return f"{number / unit:.3g}{suffix}"
    return f"{number:.3g}"


def spread(values: Sequence[float], unit: str = "") -> str:
    """The median, and the least and the most."""
    return f"{brief(statistics.median(values))}{unit} ({brief(min(values))}-{brief(max(values))})"


def print_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    print()
    for row in (headers, ["-" * width for width in widths], *rows):
        print(f"| {' | '.join(map(str.ljust, row, widths))} |", flush=True)
