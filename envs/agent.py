"""What the games ask of whatever chooses moves."""

from typing import Protocol, runtime_checkable

import numpy as np

from . import seeds
from .checks import whole_number
from .engine import single
from .engine.policy import IN_PYTHON, POLICY, PolicyFunction, address_of
from .engine.state import Array
from .rules import Rules
from .rules.rulebook import rulebook
from .view import View


@runtime_checkable
class Agent(Protocol):
    """Anything with `choose`. One that also has `reseed(number)` gets it before each move of a
    match or an environment, which makes its randomness reproducible."""

    def choose(self, view: View) -> str:
        """A legal move, with the call where it is due."""


class CompiledAgent:
    """An agent that the engine can run without coming back to Python.

    `settings` is an array that the function reads through its last argument, an address.
    """

    def __init__(
        self,
        name: str,
        function: PolicyFunction,
        settings: Array | None = None,
        seed: int | None = None,
    ) -> None:
        self.name = name
        self.function = function
        self.settings = np.zeros(1) if settings is None else settings
        self._luck = seeds.key(seed, "agent")

    def policy(self) -> tuple[int, int]:
        """The engine's POLICY record, valid while this agent lives."""
        return address_of(self.function), self.settings.ctypes.data

    def check_rules(self, rules: Rules) -> None:
        """Raise `ValueError` if this agent cannot play under these rules."""

    def reseed(self, number: int) -> None:
        self._luck = whole_number("seed", number, 0) % (1 << 63)

    def choose(self, view: View) -> str:
        """A legal move, with the call where it is due."""
        require_turn(view)
        self.check_rules(view.rules)
        luck, self._luck = self._luck, single.random_at(self._luck, -1 << 40)
        policy = np.array([self.policy()], POLICY)
        action = single.choose(policy, rulebook(view.rules), view.record, luck)
        return view.with_call(view.rules.deck.moves[action].name)

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def require_turn(view: View) -> None:
    """Compiled code must never be asked to choose among no moves."""
    if view.to_move != view.seat:
        raise ValueError(f"seat {view.seat} has no move to choose: it is not its turn")


def policy_of(agent: Agent, rules: Rules) -> tuple[int, int]:
    """The agent's POLICY record. A subclass with a `choose` of its own is asked in Python."""
    if isinstance(agent, CompiledAgent) and type(agent).choose is CompiledAgent.choose:
        agent.check_rules(rules)
        return agent.policy()
    return IN_PYTHON, 0


def seeded_choice(agent: Agent, view: View, game_luck: int) -> str:
    """The agent's move, with the luck that the engine would hand it at this point of the game."""
    if hasattr(agent, "reseed"):
        agent.reseed(single.random_at(game_luck, view.move_count))
    return agent.choose(view)
