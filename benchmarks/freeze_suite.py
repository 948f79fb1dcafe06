"""How the suite was made: its mixes of rules, the ends of its scales and its numbers of games.

python -m benchmarks.freeze_suite FILE.json

It ran once for wildsuit-1.json. Today's presets and random rules may give another suite.
"""

import argparse
import json
import math
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import wildsuit
from wildsuit.agents.arena.evaluate import enter
from wildsuit.agents.arena.statistics import Z_95
from wildsuit.agents.arena.workers import Threads
from wildsuit.agents.suite.tasks import EXPLOITABILITY, POINTS, WIN_RATE, BenchmarkTask
from wildsuit.agents.suite.trial import Estimate, Trial
from wildsuit.agents.training.mix import random_rules
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.envs.rules.rulebook import rulebook

SCORED_MIXES, TRAINING_MIXES = 20, 100
MOST_MOVES = 120  # The mean length of a game of `random` against `simple`.
LEAST_SKILL = 0.7  # The reference's win rate against `random`, in a scored mix.
# What the games are counted for, on the scale of 100. A poor agent's points vary more.
MARGINS = {WIN_RATE: 4.7, POINTS: 4.2}
GAMES_FOR_ENDS = {
    "crazy-eights": 200_000,
    "uno": 200_000,
    "official": 100_000,
    "points": 200_000,
    "partners": 300_000,
    "match": 8_000,
    "new-rules": 100_000,
}


def unmeasured_tasks() -> dict[str, dict[str, Any]]:
    def task(game: str, measure: str = WIN_RATE, target: int | None = None, **rules: Any) -> Any:
        pool = ["simple", "heuristic", _reference(measure)]
        return {
            "env_id": "wildsuit/Uno-v1" if game.startswith("uno") else "wildsuit/CrazyEights-v1",
            "measure": measure,
            "ends": [0, 1],
            "games": 0,
            "target": target,
            "opponents": pool,
            "partners": pool if rules.get("teams") else [],
            "rules": make_rules(game, **rules).as_dict(),
        }

    return {
        "crazy-eights": task("crazy-eights"),
        "uno": task("uno"),
        "official": task("uno-official"),
        "points": task("uno", POINTS, players=4),
        "partners": task("uno", players=4, teams=True),
        "match": task("uno", target=500),
        "new-rules": task("uno") | mixes(),
        "equilibrium": task("crazy-eights-tiny", EXPLOITABILITY),
    }


def mixes() -> dict[str, list[dict[str, Any]]]:
    """Each as its changes to `uno`, which is the first to train on."""
    plain, candidates = make_rules("uno").as_dict(), _mixes_that_end()
    scored: list[Rules] = []
    while len(scored) < SCORED_MIXES:
        rules = next(candidates)
        if (
            wildsuit.evaluate("reference", "random", rules, games=400, seed=0).win_rate
            >= LEAST_SKILL
        ):
            scored.append(rules)
    training = [make_rules("uno"), *(next(candidates) for _ in range(TRAINING_MIXES - 1))]
    return {
        key: [{n: v for n, v in rules.as_dict().items() if v != plain[n]} for rules in chosen]
        for key, chosen in (("mixes", scored), ("training_mixes", training))
    }


def _mixes_that_end() -> Iterator[Rules]:
    """No two play alike, and none plays like a preset."""
    rng, seen = random.Random(1), {_play_key(make_rules(name)) for name in PRESETS}
    while True:
        rules = replace(random_rules(rng, "uno", 2), game="uno", max_moves=2000, lead="first")
        if (key := _play_key(replace(rules, values=(), uno_call=False))) not in seen:
            seen.add(key)
            result = wildsuit.evaluate("random", "simple", rules, games=1000, seed=0)
            if result.no_winner <= 5 and result.length <= MOST_MOVES:
                yield rules


def _play_key(rules: Rules) -> int:
    return int(rulebook(replace(rules, uno_call=False))[0]["play_key"])


def _reference(measure: str) -> str:
    return "reference:objective=points" if measure == POINTS else "reference"


def measured(task: BenchmarkTask) -> dict[str, Any]:
    """The ends of the scale, and enough games for its margin even if no deal is mirrored."""
    if task.measure == EXPLOITABILITY:
        return {"ends": [round(wildsuit.exploitability("random", task.rules[0]), 10), 0.0]}
    ends, variance = [], 0.25
    for name in ("random", _reference(task.measure)):
        trial = Trial(task, enter(name, task.rules[0]), GAMES_FOR_ENDS[task.name], 0, "validation")
        estimates = trial.play(Threads(1)).estimates
        ends.append(Estimate.between(*getattr(estimates, f"{task.measure}_ci")))
        if task.measure == POINTS:
            squares = sum(match.tally.whole.points.game_squares for match in trial.matches)
            variance = max(variance, squares / trial.games)
    gap = ends[1].mean - ends[0].mean
    games = variance * (100 * Z_95 / (MARGINS[task.measure] * gap)) ** 2
    return {
        "ends": [round(end.mean, 4) for end in ends],
        "margins_of_ends": [round(100 * end.margin / gap, 1) for end in ends],
        "games": 360 * math.ceil(games / 360),  # So that every task's matches get equal shares.
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    if file.exists():
        parser.error(f"{file} exists, and a suite is frozen only once")
    suite = unmeasured_tasks()
    for name, frozen in suite.items():
        frozen |= (found := measured(BenchmarkTask.of(name, frozen)))
        print(name, found, flush=True)
    # A line for each field of a task, and for each mix.
    text = json.dumps(suite, indent=1)
    text = re.sub(r"\n {4,}|\n {3}(?![ {])|\n {2}(?=[]}])", " ", text)
    file.write_text(text + "\n")


if __name__ == "__main__":
    main()
