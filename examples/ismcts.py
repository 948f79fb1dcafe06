"""Information-set Monte Carlo tree search on `view.sample_game`, entered in a tournament.

Each iteration deals the unseen cards anew, and all the deals share one tree of moves. It knows
nothing of the game but its rules.

This thinks for a moment, to show the parts.
For a real match: --game crazy-eights-tiny --iterations 30 --games 200
"""

import argparse
import math
import random
from collections import defaultdict

import wildsuit

EXPLORATION = 0.7


class Node:
    """A move. Its wins are those of the seat that makes it."""

    def __init__(self):
        self.children = defaultdict(Node)
        self.wins = self.visits = 0
        self.chances = 0  # How often it was legal, which depends on the deal.

    def promise(self):
        if not self.visits:
            return math.inf
        doubt = math.sqrt(math.log(self.chances) / self.visits)
        return self.wins / self.visits + EXPLORATION * doubt


class ISMCTS:
    def __init__(self, iterations=200):
        self.iterations, self.rng = iterations, random.Random()

    def reseed(self, number):
        """The arena calls this before each move, so that a seed repeats a match."""
        self.rng.seed(number)

    def choose(self, view):
        root, actions = Node(), view.legal_actions()
        for _ in range(self.iterations if len(actions) > 1 else 0):
            self.grow(root, view.sample_game(seed=self.rng.getrandbits(63)))
        return max(actions, key=lambda action: root.children[view.seat, action].visits)

    def grow(self, node, game):
        """Go down the tree to a new node, play on at random, and credit the winner's moves."""
        path, in_tree = [], True
        while not game.over:
            seat = game.to_move
            actions = game.view(seat).legal_actions()
            self.rng.shuffle(actions)
            action = actions[0]
            if in_tree:
                options = {each: node.children[seat, each] for each in actions}
                for child in options.values():
                    child.chances += 1
                action, node = max(options.items(), key=lambda option: option[1].promise())
                path.append((node, seat))
                in_tree = node.visits > 0
            game.play(action)  # A number has the call made for it.
        for node, seat in path:
            node.visits += 1
            node.wins += seat in game.winners


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=3, help="for each move")
    parser.add_argument("--games", type=int, default=2, help="for each pair of agents")
    parser.add_argument("--game", default="crazy-eights")
    args = parser.parse_args()

    field = [ISMCTS(args.iterations), "random", "simple"]
    result = wildsuit.tournament(field, args.game, games=args.games, seed=0)
    for standing in result.standings:
        low, high = standing.elo_ci
        print(f"{standing.agent:8} {standing.elo:+5.0f} Elo ({low:+.0f} to {high:+.0f})")
