"""What each idea in the learner is worth: self-play without it, for the same processor time.

python -m benchmarks.ablation [--seconds 30] [--only TEXT]
"""

import argparse
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import wildsuit
from wildsuit.agents.training import playing, ppo, trainer
from wildsuit.agents.training.optimiser import Optimiser
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings

SEEDS, GAMES = (1, 2, 3), 100_000


def with_gae(decisions: Any, trace: float, usual: Any = ppo.with_targets) -> Any:
    decisions["move_value"] = decisions["value"]
    return usual(decisions, trace)


# name: (settings, what to patch)
VARIANTS: dict[str, tuple[dict[str, Any], Any]] = {
    "all": ({}, nullcontext()),
    "one seat against heuristic": ({"opponent": "heuristic"}, nullcontext()),
    "Adam alone": ({}, mock.patch.object(Optimiser, "by_muon", ())),
    "GAE": ({}, mock.patch.object(ppo, "with_targets", with_gae)),
    "rare moves kept": ({}, mock.patch.object(playing, "RARE", 0.0)),
}


def trial(
    game: str, seconds: float, seed: int, settings: dict[str, Any], last: bool
) -> list[float]:
    """The steps, and the win rates against `simple` of the bot and perhaps the last weights."""
    chosen = Settings(**{"opponent": "self", "reward": "win", "seed": seed} | settings, threads=1)
    with tempfile.TemporaryDirectory() as folder:
        run = Run.create(folder, wildsuit.make_rules(game), chosen)
        run.train(Budget(minutes=seconds / 60))
        files = ["bot.safetensors", *["latest.safetensors"] * last]
        results = [
            wildsuit.evaluate(Path(folder, f), "simple", game, games=GAMES, seed=0) for f in files
        ]
    return [run.steps / 1e6, *(100 * each.win_rate for each in results)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="crazy-eights")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--only", default="")
    args = parser.parse_args()
    trial(args.game, 0.1, 0, {}, last=False)  # So that nothing is left to compile.
    by_processor = mock.patch.object(
        trainer, "_clock_without_compiling", lambda: nullcontext(time.process_time)
    )
    for name, (settings, patch) in VARIANTS.items():
        if args.only in name:
            with by_processor, patch, mock.patch.object(trainer.Trainer, "_validate"):
                rows = [trial(args.game, args.seconds, s, settings, name == "all") for s in SEEDS]
            steps, *rates = np.transpose(rows)
            for label, each in zip((name, "last weights"), rates, strict=False):
                shown = f"{each.mean():.2f}% ({each.min():.2f} to {each.max():.2f})"
                print(f"{label}: {shown}, {steps.mean():.2f} million steps", flush=True)


if __name__ == "__main__":
    main()
