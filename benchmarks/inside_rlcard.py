"""Our agents inside RLCard's own two-player UNO, against its random agent.

python -m benchmarks.inside_rlcard [AGENT] [--games N]

Each turn is typed in as a position, so the agent remembers nothing but the discards.
"""

import argparse
from typing import Any

import numpy as np
import rlcard
from rlcard.agents import RandomAgent
from scipy.stats import binomtest

import wildsuit

# The nearest that our house rules come to RLCard's. There, a reverse does nothing between two
# players, a drawn card is played at once if its colour matches, and a draw 4 is a last resort.
RULES = wildsuit.make_rules(
    "uno",
    hand_size=7,
    uno_call=False,
    play_drawn="must",
    draw4="no-suit",
    effects={"skip": "skip", "draw2": "draw2", "draw4": "draw4"},
)
COLOURS = {"r": "red", "g": "green", "b": "blue", "y": "yellow"}
WILDS = {"wild": "wild", "wild_draw_4": "draw4"}


def our_card(theirs: str) -> str:
    colour, trait = theirs.split("-")
    return WILDS.get(trait) or f"{COLOURS[colour]}-{trait.replace('_', '')}"


def our_move(theirs: str) -> str:
    card = our_card(theirs)
    return f"{card}:{COLOURS[theirs[0]]}" if card in WILDS.values() else card


def choose(agent: Any, env: Any, state: dict[str, Any]) -> str:
    """RLCard's name for the agent's move, from what the mover may know."""
    seen, top = state["raw_obs"], env.game.round.target
    if len(seen["legal_actions"]) == 1:
        return seen["legal_actions"][0]
    legal = {our_move(action): action for action in seen["legal_actions"]}
    # RLCard shuffles the top card back in with the others, so it may be missing or held.
    if not seen["played_cards"]:
        return seen["legal_actions"][0]
    view = wildsuit.position(
        RULES,
        hand=[our_card(card) for card in seen["hand"]],
        top=our_card(top.str),
        suit=COLOURS[top.color],
        opponents=[seen["num_cards"][1 - seen["current_player"]]],
        played=[our_card(card) for card in seen["played_cards"][:-1]],
    )
    move = agent.choose(view)
    if move not in legal:  # A draw 4 that RLCard forbids. The next best move will do.
        ranked = wildsuit.advise(view, worlds=100)
        move = next(advice.move for advice in ranked if advice.move in legal)
    return legal[move]


def wins(name: str, games: int, seed: int) -> int:
    np.random.seed(seed)  # RLCard's agent draws from the global generator.
    env = rlcard.make("uno", config={"seed": seed})
    agent, rival = wildsuit.load_agent(name, RULES, seed=seed), RandomAgent(env.num_actions)
    total = 0
    for game in range(games):
        seat, (state, mover) = game % 2, env.reset()
        while not env.is_over():
            ours = mover == seat
            state, mover = env.step(choose(agent, env, state) if ours else rival.step(state), ours)
        total += env.get_payoffs()[seat] > 0
    return int(total)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="expert")
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    result = binomtest(wins(args.agent, args.games, args.seed), args.games)
    low, high = result.proportion_ci(method="wilson")
    print(f"{args.agent} wins {result.statistic:.1%} ({low:.1%} to {high:.1%}) of {args.games:,}")
