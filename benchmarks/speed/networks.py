"""Networks at two-player Crazy Eights, on one core, beside its rate in large matrix products.

A network scores a row for each legal move of a choice. A row counts as two operations for each
weight, and as three times that in each epoch of learning. Zeros and rare moves are skipped, and
count as done, so a share can pass 100%. Training is at its defaults, and its time includes its
games, validating and saving.
"""

import tempfile
from pathlib import Path
from statistics import median

import wildsuit
from wildsuit.agents.loader import load_bot
from wildsuit.agents.networks.bot import Bot
from wildsuit.agents.networks.shipped import shipped_bot
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings

from . import limits, ours
from .method import Method, brief, one_core, percents, print_table, spread


def run(method: Method) -> None:
    import torch

    torch.set_num_threads(1)
    rules, settings = wildsuit.make_rules(), Settings()
    with one_core(), tempfile.TemporaryDirectory() as scratch:
        training = Run.create(Path(scratch, "run"), rules, settings)

        def train(steps: int) -> int:
            before = training.steps
            training.train(Budget(steps=steps))
            return training.steps - before

        moves = ours.whole_games(method.size(4000), agent="trained")
        *products, played = method.rates(*limits.multiplying(method.size(40)), moves)
        limit = list(map(max, *products))
        train(1)  # Compiles.
        learnt = [method.rate(lambda: train(method.size(400_000)))]
        rows_a_move, rows_a_choice = rows_scored("trained")
        a_move = rows_a_move * _operations(shipped_bot(rules, "win"))
        a_step = rows_a_choice * _operations(load_bot(training.folder)) * (1 + 3 * settings.epochs)
    print(f"\nThe core does {spread(limit)} operations a second.")
    rows = [
        (work, spread(rates), brief(each), spread(percents(rates, [r / each for r in best]), "%"))
        for work, rates, each, best in (
            ("evaluate, trained v trained, moves/s", played, a_move, limit),
            ("Training, steps/s", learnt, a_step, [median(limit)]),
        )
    ]
    print_table(("Work", "Rate", "Operations in each", "Share of the limit"), rows)


def rows_scored(name: str) -> tuple[float, float]:
    """In this agent's games: the rows for each move, and for each move that is not forced."""
    agent, tables = wildsuit.load_agent(name), wildsuit.make_tables(tables=64, seed=0)
    turns, rows, choices, steps = tables.reset(), 0, 0, 300
    for _ in range(steps):
        legal = turns.masks.sum(axis=1)
        rows, choices = rows + legal[legal > 1].sum(), choices + (legal > 1).sum()
        turns = tables.step(agent.choose_batch(turns))
    return rows / (steps * len(tables)), rows / choices


def _operations(bot: Bot) -> int:
    return 2 * sum(weight.size for weight, _ in bot.layers)
