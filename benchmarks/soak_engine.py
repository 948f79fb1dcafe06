"""Play 100 million moves under random mixes of house rules, and check the table after each.

    python benchmarks/soak_engine.py [--moves N] [--seed N]

Numba's bounds checks are on. `random`, `simple` and `heuristic` share the moves, and some calls are
made wrongly. The exit status is 1 at the first fault, with the rules and the game that show it.
"""

import os
import sys
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"  # Numba reads this when it is imported.
sys.path.append(str(Path(__file__).parents[1] / "tests"))  # The tests' own mixer of rules.

import argparse
import random
from collections import Counter

import numpy as np
from engine_invariants import Fault, play_checked
from helpers import random_rules

from wildsuit import Rules, load_agent
from wildsuit.envs.agent_api.agent import policy_of
from wildsuit.envs.engine.policy import POLICY
from wildsuit.envs.engine.state import KNOWN, MAX_SEATS, SCORE, TABLE, Array
from wildsuit.envs.game_state.history import PHASE_NAMES
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.kinds import OBSERVATION_KINDS
from wildsuit.envs.rules.rulebook import rulebook

AGENTS = ("random", "random", "simple", "heuristic")  # `random` finds the oddest positions.
PHASES = [name for name in PHASE_NAMES if name != "offer"]  # That one is only in views.


def soak(moves: int, seed: int, moves_per_mix: int = 10_000) -> Counter[str]:
    """Count the moves, games, mixes and phases played, or exit at the first fault."""
    rng, played = random.Random(seed), Counter[str]()
    agents = [load_agent(name) for name in AGENTS]
    # Never cleared, so whatever a deal leaves over shows.
    table, known = np.zeros(1, TABLE), np.zeros(MAX_SEATS, KNOWN)
    while played["moves"] < moves:
        rules, key = random_rules(rng), rng.getrandbits(63)
        book, phases = rulebook(rules), np.zeros(len(PHASE_NAMES), np.int64)
        policies = np.array([policy_of(agent, rules) for agent in agents], POLICY)
        events = np.zeros(book[0]["log_margin"], np.int64)
        log = events, known[: rules.players * book[0]["shows_hands"]]
        table["public"]["score"] = np.zeros(1, SCORE)
        try:
            count, games, fault = play_checked(
                book, table, *log, bounds_of(rules), policies, key, moves_per_mix, phases
            )
        except IndexError:
            sys.exit(f"An index is out of bounds with key {key} under {rules}")
        if fault:
            move = table[0]["public"]["moves"]
            sys.exit(f"{Fault(fault).name} at move {move} of game {games} with key {key}: {rules}")
        played.update(dict(zip(PHASE_NAMES, phases.tolist(), strict=True)))
        played.update(moves=count, games=games, mixes=1)
    return played


def bounds_of(rules: Rules) -> tuple[Array, Array, Array]:
    """Of the compact observation, and of version 0 if that can show these rules."""
    _, highest = OBSERVATION_KINDS["compact"].bounds(rules.players)
    low, high = v0.bounds(rules.players)
    columns = 0 if v0.cannot_show(rules) else None
    return highest, low[:columns], high[:columns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=100_000_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    # A compiled agent cannot raise, so Python only hears of its failed bounds checks this way.
    unraisable = []
    sys.unraisablehook = unraisable.append
    played = soak(args.moves, args.seed)
    if unraisable:
        sys.exit(f"An agent failed: {unraisable[0].exc_value!r}")
    print("No fault in {moves:,} moves, {games:,} games and {mixes:,} mixes.".format_map(played))
    print("Positions by phase:", ", ".join(f"{name} {played[name]:,}" for name in PHASES))


if __name__ == "__main__":
    main()
