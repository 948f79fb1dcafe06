"""`trained` under rules that it never met: against `heuristic`, and against a specialist.

python -m benchmarks.generalist [--specialists FOLDER]

Each specialist learns its rules against `heuristic`, from nothing. They are kept in the folder.
"""

import argparse
import random
from pathlib import Path

import wildsuit
from wildsuit.agents.training.mix import GAMES, random_rules
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.settings import Budget, Settings
from wildsuit.envs.rules.presets import PRESETS

SEED = 2028  # Neither training nor the design of the features used these mixes.
PLAYERS = (2, 2, 2, 2, 2, 3, 3, 4, 4, 6)  # For each deck.
STEPS = 2_000_000


def mixes() -> list[wildsuit.Rules]:
    rng = random.Random(SEED)
    return [random_rules(rng, game, players) for players in PLAYERS for game in GAMES]


def specialist(rules: wildsuit.Rules, folder: Path) -> Path:
    if not (folder / "model.zip").exists():
        Run.create(folder, rules, Settings(reward="win", seed=1)).train(Budget(steps=STEPS))
    return folder


def lead(agent: str | Path, opponent: str, rules: wildsuit.Rules, games: int) -> str:
    """In percentage points above an even share of the wins."""
    result = wildsuit.evaluate(agent, opponent, rules, games=games, seed=SEED)
    mean, low, high = (
        100 * (rate - 1 / rules.sides) for rate in (result.win_rate, *result.win_rate_ci)
    )
    return f"{mean:+.1f} ({low:+.1f} to {high:+.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--specialists", type=Path, metavar="FOLDER")
    parser.add_argument("--games", type=int, default=20_000)
    args = parser.parse_args()
    for name in PRESETS:
        print(f"{name}: {lead('trained', 'heuristic', wildsuit.make_rules(name), args.games)}")
    for number, rules in enumerate(mixes()):
        changes = ", ".join(f"{name}={rules.as_dict()[name]}" for name in rules.changes())
        print(f"{rules.game} for {rules.players}, {changes}")
        print(
            f"  trained v heuristic: {lead('trained', 'heuristic', rules, args.games)}", flush=True
        )
        if args.specialists:
            own = specialist(rules, args.specialists / str(number))
            print(f"  specialist v trained: {lead(own, 'trained', rules, args.games)}", flush=True)


if __name__ == "__main__":
    main()
