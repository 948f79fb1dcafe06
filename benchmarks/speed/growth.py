"""What more tables and more games cost, on one core."""

import tracemalloc

import gymnasium

from . import ours
from .method import Method, one_core, print_table, spread

TABLES = (1, 16, 256, 1024, 4096, 16_384, 65_536)


def run(method: Method) -> None:
    with one_core():
        works = [
            # At least a few games long, so that the mix of early and late moves is the same.
            ours.vector_steps(ours.CRAZY_EIGHTS, n, method.size(max(60, 1_000_000 // (n + 50))))
            for n in TABLES
        ]
        costs = [[1e9 / rate for rate in rates] for rates in method.rates(*works)]
        rows = [(f"{n:,}", spread(cost)) for n, cost in zip(TABLES, costs, strict=True)]
        print_table(("Tables", "Nanoseconds a step"), rows)

        env = gymnasium.make_vec(ours.UNO, 1024, players=10)
        print(f"\nThe engine keeps {env.unwrapped.batch.episodes.nbytes // 1024:,} bytes a table.")

        ours.whole_games(2)()  # Loading the compiled code is no part of what is measured.
        counts = (10_000, method.size(10_000_000))
        rows = [(f"{games:,}", f"{_peak_bytes(games) / 1e6:.2f} MB") for games in counts]
        print_table(("Games", "Most memory that evaluate allocates"), rows)


def _peak_bytes(games: int) -> int:
    """NumPy reports its arrays to tracemalloc, and the engine cannot allocate."""
    tracemalloc.start()
    try:
        ours.whole_games(games)()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
