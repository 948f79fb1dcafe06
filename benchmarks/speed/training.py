"""Training time on one core until a Crazy Eights bot wins 54% against `simple`.

Both train at their defaults, against `heuristic` and for points. A bot has got there when the whole
95% interval of 20,000 fresh games is above 54%. Ours is a new run for each budget, doubling from
half a second, and its time includes validating and saving. Stock MaskablePPO learns on the single
environment and is judged at intervals, off the clock. Imports and compiling are not counted.
"""

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import gymnasium

import wildsuit
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings

from .method import Method, one_core, print_table
from .ours import CRAZY_EIGHTS

GOAL, GAMES, CAP_SECONDS = 0.54, 20_000, 120
Attempt = tuple[Path, float, int]  # A bot, and the seconds and steps that made it.


def run(method: Method) -> None:
    import torch

    torch.set_num_threads(1)
    cap, deals = method.size(CAP_SECONDS), count()
    with one_core(), tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        next(_our_attempts(folder / "warm-up", 0, method))
        learners = {
            f"wildsuit train, seed {seed}": _our_attempts(folder / str(seed), seed, method)
            for seed in range(1 if method.quick else 3)
        }
        learners["stock MaskablePPO"] = _stock_attempts(folder, method, cap)
        rows = [(name, *_outcome(attempts, cap, deals)) for name, attempts in learners.items()]
    print_table(("Learner", "Seconds", "Steps", "Win rate then"), rows)


def _outcome(attempts: Iterator[Attempt], cap: float, deals: Iterator[int]) -> tuple[str, ...]:
    while True:
        bot, seconds, steps = next(attempts)
        result = wildsuit.evaluate(bot, "simple", games=GAMES, seed=next(deals))
        low, high = result.win_rate_ci
        if low > GOAL or seconds >= cap:
            time = f"{seconds:.1f}" if low > GOAL else f"not within {seconds:.0f}"
            return time, f"{steps:,}", f"{result.win_rate:.1%} ({low:.1%}-{high:.1%})"


def _our_attempts(folder: Path, seed: int, method: Method) -> Iterator[Attempt]:
    for doublings in count():
        training = Run.create(folder / str(doublings), wildsuit.make_rules(), Settings(seed=seed))
        started = method.clock()
        training.train(Budget(minutes=0.5 * 2**doublings / 60))
        yield training.folder, method.clock() - started, training.steps


def _stock_attempts(folder: Path, method: Method, cap: float) -> Iterator[Attempt]:
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", gymnasium.make(CRAZY_EIGHTS), seed=0, device="cpu")
    seconds, file = 0.0, folder / "stock.zip"
    for twelfths in count(1):
        while seconds < twelfths * cap / 12:
            started = method.clock()
            model.learn(model.n_steps, reset_num_timesteps=False)
            seconds += method.clock() - started
        model.save(file)
        yield file, seconds, model.num_timesteps
