"""What does a short fine-tune gain on `trained`, under the presets and rules that it never met?

python -m benchmarks.generalist [presets] [mixes]

Each line is `wildsuit exploit trained --start-from trained --steps 3000000`, and then `trained`
against `heuristic`. Both are in percentage points above an even share of the wins.
"""

import argparse
import random

import wildsuit
from wildsuit.agents.arena.result import Evaluation
from wildsuit.agents.training.mix import GAMES, random_rules, with_free_drawing, with_more_penalties
from wildsuit.envs.rules.changes import with_changes
from wildsuit.envs.rules.presets import PRESETS

SEED = 2031  # These mixes chose nothing: no weights, features or shares of the training mix.
STEPS = 3_000_000
FREE, HARSH = with_free_drawing, with_more_penalties
# For each deck: the players, and what is added to a random mix.
PLAIN = [(players, ()) for players in (2, 2, 2, 3, 4)]
TWISTED = [(2, (FREE,)), (2, (FREE,)), (2, (HARSH,)), (3, (HARSH,)), (2, (FREE, HARSH))]


def mixes(seed: int) -> list[wildsuit.Rules]:
    rng, found = random.Random(seed), []
    for players, twists in PLAIN + TWISTED:
        for game in GAMES:
            found.append(random_rules(rng, game, players))
            for twist in twists:
                found[-1] = twist(rng, found[-1])
    return found


def lead(match: Evaluation) -> str:
    low, high = match.win_rate_ci
    return f"{100 * (match.win_rate - 1 / match.rules.sides):+5.1f} +-{50 * (high - low):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["presets", "mixes"])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()
    presets = [wildsuit.make_rules(name) for name in PRESETS if "tiny" not in name]
    match = {"games": args.games, "seed": args.seed}
    for part in args.parts:
        for rules in {"presets": presets, "mixes": mixes(args.seed)}[part]:
            found = wildsuit.exploit("trained", rules, steps=STEPS, start_from="trained", **match)
            own = wildsuit.evaluate("trained", "heuristic", rules, **match)
            name = f"{with_changes(rules)}, {rules.players} players"
            print(lead(found.match), lead(own), name, sep="   ", flush=True)


if __name__ == "__main__":
    main()
