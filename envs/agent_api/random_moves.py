"""How many moves agents that read text left to chance, counted apart for each piece of work."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeAlias

# By an agent's name, and whether the move was random. Those of a match's parts add up.
MoveCounts: TypeAlias = Counter[tuple[str, bool]]

# Each thread has its own, so matches that share an agent do not count each other's moves.
_WORK: ContextVar[tuple[MoveCounts, Mapping[int, str]]] = ContextVar("work")


@dataclass(frozen=True)
class RandomMoves:
    asked: int  # The moves that an agent was asked for, which leaves out forced ones.
    random: int  # Those for which it gave no usable reply.
    share: float


def random_moves(counts: MoveCounts) -> dict[str, RandomMoves]:
    """By agent, for those that were asked in text."""
    asked = {name: counts[name, False] + counts[name, True] for name, _ in sorted(counts)}
    return {
        n: RandomMoves(all_, counts[n, True], counts[n, True] / all_) for n, all_ in asked.items()
    }


@contextmanager
def counting(names: Mapping[int, str]) -> Iterator[MoveCounts]:
    """Count this thread's moves meanwhile. `names` has what to call each agent, by its `id`."""
    counts: MoveCounts = Counter()
    token = _WORK.set((counts, names))
    try:
        yield counts
    finally:
        _WORK.reset(token)


def count_move(agent: Any, random: bool) -> None:
    if work := _WORK.get(None):
        counts, names = work
        counts[names.get(id(agent), agent.name), random] += 1
