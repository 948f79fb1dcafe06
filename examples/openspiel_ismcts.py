"""Enter OpenSpiel's information-set MCTS in our arena, at UNO.

It needs the extra: pip install ".[openspiel]"
The defaults only show that it runs. Strength takes hundreds of simulations, and as many games.
"""

import argparse

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts

import wildsuit

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--simulations", type=int, default=6, help="for each move")
parser.add_argument("--games", type=int, default=2)
args = parser.parse_args()

game = wildsuit.openspiel_game("uno", reward="win")
rng = np.random.RandomState(0)
rollouts = mcts.RandomRolloutEvaluator(random_state=rng)
bot = ismcts.ISMCTSBot(game, rollouts, 1.0, args.simulations, random_state=rng)

agent = wildsuit.openspiel_agent(bot, game, name="IS-MCTS")
result = wildsuit.evaluate(agent, "random", "uno", games=args.games, seed=0)
low, high = result.win_rate_ci
print(f"Against random: {result.win_rate:.1%} ({low:.1%} to {high:.1%}) of {result.games} games")
