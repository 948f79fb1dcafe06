"""`OnePerSeat`: an object of the user's for each seat, so that none sees two hands of a game."""

from collections.abc import Sequence
from typing import Any

from wildsuit.envs.agent_api.agent import name_of
from wildsuit.envs.game_state.view import View

_READ_BY_THE_GAMES = ("calls", "skip_forced", "check_rules")


class OnePerSeat:
    def __init__(self, agents: Sequence[Any]) -> None:
        self._agents, self._key, first = agents, 0, agents[0]
        self.name = name_of(first)
        vars(self).update({n: getattr(first, n) for n in _READ_BY_THE_GAMES if hasattr(first, n)})

    def reseed(self, number: int) -> None:
        self._key = number

    def choose(self, view: View) -> str | int:
        agent = self._agents[view.seat]
        if hasattr(agent, "reseed"):
            agent.reseed(self._key)
        return agent.choose(view)
