"""Enter an agent of your own in a tournament.

The commands take it too: wildsuit eval examples/own_agent.py:ShedHighCards heuristic
"""

import random

import wildsuit


class ShedHighCards:
    """Gets rid of its costliest card first, but keeps its wilds for last."""

    def __init__(self):
        self.rng = random.Random()

    def reseed(self, number):
        """The arena calls this before each move, so that a seed repeats a match."""
        self.rng.seed(number)

    def choose(self, view):
        deck = view.rules.deck
        suits_held = [deck.card(name).suit for name in view.hand if not deck.card(name).wild]

        def appeal(move):
            name, _, named_suit = move.partition(":")
            if move in ("draw", "pass", "challenge"):
                return (0, 0)
            if deck.card(name).wild:
                return (1, suits_held.count(named_suit))
            return (2, deck.card(name).value)

        moves = view.legal_moves()
        self.rng.shuffle(moves)  # Ties fall at random.
        return max(moves, key=appeal)


if __name__ == "__main__":
    field = [ShedHighCards(), "random", "simple", "heuristic"]
    result = wildsuit.tournament(field, "crazy-eights", games=200, seed=0)
    for standing in result.standings:
        low, high = standing.elo_ci
        print(f"{standing.agent:14} {standing.elo:+5.0f} Elo ({low:+.0f} to {high:+.0f})")
