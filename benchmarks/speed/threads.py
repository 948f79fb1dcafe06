"""The same work on one thread and on two, by the clock on the wall."""

import wildsuit

from . import ours
from .method import Method, cores, print_table, ratios, spread

TABLES = 16_384


def run(method: Method) -> None:
    if cores() < 2:
        print("\nThis process has one core, so a second thread cannot help.")
    method, size = Method(method.quick), method.size
    pairs = {
        "evaluate, random v random, moves/s": [
            ours.whole_games(size(200_000), workers) for workers in (1, 2)
        ],
    }
    for kind in ("summary", "compact"):
        pairs[f"make_tables, {TABLES:,} tables, {kind}, copy=False, steps/s"] = [
            ours.table_steps(kind, TABLES, size(40), threads) for threads in (1, 2)
        ]
    rows = []
    for label, works in pairs.items():
        one, two = method.rates(*works)
        rows.append((label, spread(one), spread(two), spread(ratios(two, one), "x")))
    print_table(("Work", "One thread", "Two", "Ratio"), rows)

    alone, shared = (
        wildsuit.evaluate("heuristic", "random", games=size(50_000), seed=0, workers=workers)
        for workers in (1, 2)
    )
    print(f"\nevaluate's results are {'identical' if alone == shared else 'DIFFERENT'}.")
