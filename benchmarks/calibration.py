"""Do the coach's forecasts come true? Prints each tenth of them beside the share that was won.

    python benchmarks/calibration.py --chart docs/calibration.svg

`trained` plays every seat. A forecast is the win chance that `advise` gives to the move that it
makes, in a position with a choice. A game gives few positions, so they are nearly independent.
"""

import argparse
import time
from pathlib import Path

import numpy as np

import wildsuit
from wildsuit.agents.search.analysis import Analysis

GAMES = [("crazy-eights", 2), ("uno", 2), ("crazy-eights", 4), ("uno", 4)]
SAMPLED = 1 / 25  # Of the positions with a choice.
TABLES = 1000


def forecasts(game: str, players: int, count: int, worlds: int, seed: int) -> np.ndarray:
    """Rows of a forecast and the share of the win that came, from whole games."""
    agent, rng = wildsuit.load_agent("trained", game, players=players), np.random.default_rng(seed)
    tables = wildsuit.make_tables(game, TABLES, seed=seed, players=players, reward="win")
    turns, found = tables.reset(), []
    waiting: list[list[tuple[int, float]]] = [[] for _ in range(TABLES)]
    counted, made = np.ones(TABLES, bool), 0
    while counted.any():
        moves = agent.choose_batch(turns)
        chosen = counted & (turns.masks.sum(axis=1) > 1) & (rng.random(TABLES) < SAMPLED)
        for row in np.flatnonzero(chosen).tolist():
            analysis = Analysis(turns.view(row), seed=made, to_the_end=False)
            move = analysis.first_like[int(moves[row])]
            analysis.try_moves([move], worlds)
            waiting[row].append((int(turns.seats[row]), analysis.win_chance(move).mean))
            made += 1
        turns = tables.step(moves)
        for row in np.flatnonzero(turns.done).tolist():
            shares = (turns.rewards[row] * (players - 1) + 1) / players
            found += [(forecast, shares[seat]) for seat, forecast in waiting[row]]
            waiting[row] = []
        counted &= ~turns.done | (made < count)  # A game that has begun counts to its end.
    return np.array(found)


def tenths(rows: np.ndarray) -> np.ndarray:
    """For each tenth of the rows by forecast: its mean, the share won and that share's margin."""
    parts = np.array_split(rows[np.argsort(rows[:, 0], kind="stable")], 10)
    errors = [1.96 * (part[:, 1] - part[:, 0]).std() / np.sqrt(len(part)) for part in parts]
    return np.column_stack([[part.mean(axis=0) for part in parts], errors])


def draw(found: np.ndarray, positions: int, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    whole, gaps = figure.subplots(1, 2)
    forecast, won, margin = 100 * found.T
    whole.plot([0, 100], [0, 100], color="0.7", linewidth=1)
    whole.plot(forecast, won, "o")
    whole.set(xlabel="Forecast, %", ylabel="Won, %", title=f"{positions:,} positions in tenths")
    gaps.axhspan(-2, 2, color="0.92")
    gaps.axhline(0, color="0.7", linewidth=1)
    gaps.errorbar(forecast, won - forecast, margin, fmt="o", capsize=3)
    gaps.set(xlabel="Forecast, %", ylabel="Won less forecast, points", xlim=(0, 100))
    gaps.set_title("The gaps, with 95% intervals")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=30_000, help="at least so many")
    parser.add_argument("--worlds", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chart", type=Path)
    args = parser.parse_args()
    began, parts = time.process_time(), []
    for game, players in GAMES:
        parts.append(forecasts(game, players, args.positions // len(GAMES), args.worlds, args.seed))
        gaps = " ".join(f"{won - forecast:+.1%}" for forecast, won, _ in tenths(parts[-1]))
        print(f"{game} for {players}, {len(parts[-1]):,} positions: {gaps}", flush=True)
    rows = np.concatenate(parts)
    print(f"{len(rows):,} positions in {time.process_time() - began:.0f} s of one core:")
    for forecast, won, margin in tenths(rows):
        print(f"  forecast {forecast:6.1%}, won {won:6.1%}: {won - forecast:+.1%} +-{margin:.1%}")
    if args.chart:
        draw(tenths(rows), len(rows), args.chart)


if __name__ == "__main__":
    main()
