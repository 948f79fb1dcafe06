"""What more tables and more games cost, on one core. The steps are of `compact`, copy=False."""

import tracemalloc
from collections.abc import Callable
from statistics import harmonic_mean

import gymnasium

import wildsuit

from . import limits, ours
from .method import Method, one_core, print_table, ratios, spread

TABLES, USUAL = (1, 16, 256, 1024, 4096, 16_384, 65_536), 1024
STEPS = 50  # About a game, and the same at each size, so that all have one mix of moves.


def run(method: Method) -> None:
    with one_core():
        one, steps = wildsuit.make_tables(observation="compact"), method.size(STEPS)
        rates = method.in_turn(*(_measure(method, n, steps) for n in TABLES))
        bounds = method.rates(
            *(
                limits.writing(one.observation_space, one.action_space, n, steps * _repeats(n))
                for n in TABLES
            )
        )
        usual = rates[TABLES.index(USUAL)]
        rows = [
            (f"{n:,}", _nanoseconds(rate), spread(ratios(usual, rate), "x"), _nanoseconds(bound))
            for n, rate, bound in zip(TABLES, rates, bounds, strict=True)
        ]
        headers = "Nanoseconds a step", f"Against {USUAL:,}", "To write its bytes"
        print_table(("Tables in make_tables", *headers), rows)

        env = gymnasium.make_vec(ours.UNO, 1024, players=10)
        print(f"\nThe engine keeps {env.unwrapped.batch.episodes.nbytes // 1024:,} bytes a table.")

        ours.whole_games(2)()  # Loading the compiled code is no part of what is measured.
        counts = (10_000, method.size(1_000_000))
        rows = [(f"{games:,}", f"{_peak_bytes(games) / 1e6:.2f} MB") for games in counts]
        print_table(("Games", "Most memory that evaluate allocates"), rows)


def _measure(method: Method, tables: int, steps: int) -> Callable[[], float]:
    work = ours.table_steps("compact", tables, steps)
    return lambda: harmonic_mean([method.rate(work) for _ in range(_repeats(tables))])


def _repeats(tables: int) -> int:
    return max(1, 8192 // (tables + 100))


def _nanoseconds(rates: list[float]) -> str:
    return spread([1e9 / rate for rate in rates])


def _peak_bytes(games: int) -> int:
    """NumPy reports its arrays to tracemalloc, and the engine cannot allocate."""
    ours.whole_games(2)()  # Loading the compiled code is no cost of the games.
    tracemalloc.start()
    try:
        ours.whole_games(games)()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
