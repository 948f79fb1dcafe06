"""`Pairing`: two agents and the deals that they play."""

from dataclasses import dataclass

import numpy as np

from wildsuit.envs.agent import Agent, policy_of, seeded_choice
from wildsuit.envs.engine import single
from wildsuit.envs.engine.matches import RESULT, play_deals
from wildsuit.envs.engine.policy import IN_PYTHON, POLICY
from wildsuit.envs.engine.state import NOBODY, Array
from wildsuit.envs.game import Game
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.rulebook import rulebook

from .failure import AgentFailure


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent


@dataclass(frozen=True)
class Pairing:
    """The challenger plays each deal from each seat, and the opponent fills the other seats.

    Cards and luck follow from the keys and the deal's number, so a deal is the same anywhere.
    """

    challenger: Entrant
    opponent: Entrant
    rules: Rules
    deal_key: int
    luck_key: int

    @property
    def compiled(self) -> bool:
        """Whether the engine can play whole games without coming back to Python."""
        return IN_PYTHON not in self._policies()["address"]

    def play(self, deals: range) -> Array:
        """The challenger's `results[deal, seat]`."""
        results = np.zeros((len(deals), self.rules.players), RESULT)
        if self.compiled:
            book, policies = rulebook(self.rules), self._policies()
            play_deals(book, policies, self.deal_key, self.luck_key, deals.start, results)
            return results
        for row, deal in zip(results, deals, strict=True):
            dealt = Game.from_key(self.rules, single.random_at(self.deal_key, deal))
            for seat in range(self.rules.players):
                game = dealt.copy()
                self._play_out(game, seat, single.random_at(self.luck_key, deal))
                winner = NOBODY if game.winner is None else game.winner
                row[seat] = winner, game.points[seat], game.move_count
        return results

    def _policies(self) -> Array:
        sides = (self.challenger, self.opponent)
        return np.array([policy_of(side.agent, self.rules) for side in sides], POLICY)

    def _play_out(self, game: Game, challengers_seat: int, luck: int) -> None:
        table = [self.opponent] * game.players
        table[challengers_seat] = self.challenger
        while (seat := game.to_move) is not None:
            try:
                move = seeded_choice(table[seat].agent, game.view(seat), luck)
            except (Exception, SystemExit) as error:
                raise AgentFailure.raised(error, game, _names(table), luck) from error
            try:
                game.play(move)
            except ValueError as error:
                raise AgentFailure.illegal(move, error, game, _names(table), luck) from None


def _names(table: list[Entrant]) -> tuple[str, ...]:
    return tuple(entrant.name for entrant in table)
