"""`Findings`: what the judge has made of an agent's games so far."""

import heapq
from collections import Counter
from typing import NamedTuple

import numpy as np

from wildsuit.envs.agent_api.random_moves import MoveCounts
from wildsuit.envs.engine import single
from wildsuit.envs.engine.state import Array
from wildsuit.envs.games.game import Game
from wildsuit.envs.rules import Rules

from .judge import Judge, Verdict
from .kinds import DECISIONS

WORK = 400_000  # For a game on average, in the engine's steps. It takes about 35 ms.
FIRST_PLAYOUTS, MOST_PLAYOUTS = 16, 128  # For a move.
SUSPECTS = 40


class Suspect(NamedTuple):
    verdict: Verdict
    game: Game


class Round(NamedTuple):
    """A game from every side. Wins and costs are the means of a game."""

    wins: float
    costs: Array  # By kind of decision.
    counts: Counter[str]


class Findings:
    def __init__(self, rules: Rules, key: int) -> None:
        self.rules, self._key, self._judge = rules, key, Judge()
        self.rounds: list[Round] = []
        self.first_round: list[Game] = []
        self.suspects: list[Suspect] = []  # The moves that look dearest, in that order.
        self.text_moves = MoveCounts()
        self._work_a_playout = 0.0  # Summed over the games.

    def add(self, games: list[Game]) -> None:
        """Judge a round, in which the agent had each side in turn."""
        sides, playouts = self.rules.sides, self._playouts()
        wins, costs, found = 0.0, dict.fromkeys(DECISIONS, 0.0), []
        for side, game in enumerate(games):
            key = single.random_at(self._key, len(self.rounds) * sides + side)
            wins += side in game.winners if game.winners else 1 / sides
            for verdict in self._judge.verdicts(game, self.rules.side_of(side), playouts, key):
                costs[verdict.kind] += verdict.cost / sides
                self._work_a_playout += verdict.work / playouts
                found.append(Suspect(verdict, game))
        self.suspects = heapq.nlargest(SUSPECTS, self.suspects + found, lambda s: s.verdict.least)
        self.first_round = self.first_round or games
        counts = Counter(each.verdict.kind for each in found)
        self.rounds.append(Round(wins / sides, np.array(list(costs.values())), counts))

    def _playouts(self) -> float:
        """As many as the earlier rounds had time for. To go by this one would bring a bias."""
        if not self._work_a_playout:
            return FIRST_PLAYOUTS
        games = len(self.rounds) * self.rules.sides
        return min(WORK * games / self._work_a_playout, MOST_PLAYOUTS)
