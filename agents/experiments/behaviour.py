"""`Behaviour`: how any agent plays at each of its information states, as a distribution."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from wildsuit.envs.agent_api.agent import (
    BadAnswer,
    answers_in_batches,
    judges_the_call,
    name_of,
    policy_of,
    read_choice,
)
from wildsuit.envs.agent_api.failure import failure_of, move_of
from wildsuit.envs.agent_api.text_agent import TextAgent
from wildsuit.envs.engine import single
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.tree import Decision, miscalled
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.messages import error_text_with_place

Odds: TypeAlias = dict[int, float]

_ROUNDING = 1e-3  # How far from 1 the probabilities may sum.
_ASKED_TWICE = 8  # One information state in so many, to tell whether the agent samples.


class Samples(Exception):
    """The agent has made two different moves on the same knowledge."""


class Behaviour:
    """An agent with `probabilities(view)` is taken at its word. Any other is asked for its move
    `draws` times, with random keys that follow from the seed and from what it has seen.

    If it is `watched`, `Samples` is raised on finding that one draw does not show its mixture.
    """

    def __init__(
        self, agent: Any, rules: Rules, seed: int, draws: int = 1, watched: bool = False
    ) -> None:
        self.agent, self.names = agent, [name_of(agent)] * rules.players
        self._draws, self._watched = draws, watched
        self.stated = hasattr(agent, "probabilities")
        *_, self._skips_forced = policy_of(agent, rules)
        self._key = seeds.key(seed, "agent")
        self._known: dict[str, Odds] = {}
        self._asked: list[str] = []  # What the agent was asked since it was told of a new game.

    def odds(self, past: tuple[Decision, ...]) -> Odds:
        """At the last of one seat's decisions in a game. An agent's memory needs the others."""
        node = past[-1]
        certain = self.stated and len(node.actions) == 1 and not judges_the_call(self.agent)
        if certain or not self._is_asked(node):
            return {node.actions[0]: 1.0}
        if (state := node.information_state) not in self._known:
            self._known[state] = self._statement(past) if self.stated else self._mixture(past)
        return self._known[state]

    def _mixture(self, past: tuple[Decision, ...]) -> Odds:
        draws = 2 if self._watched and len(self._known) % _ASKED_TWICE == 0 else self._draws
        if len(past[-1].actions) == 1 and not judges_the_call(self.agent):
            draws = 1
        moves = Counter[int]()
        for draw in range(draws):
            self._remind(past[:-1])
            moves[self._choice(past[-1], draw)] += 1
        if self._watched and len(moves) > 1:
            raise Samples
        return {move: count / draws for move, count in moves.items()}

    def _is_asked(self, node: Decision) -> bool:
        return len(node.actions) > 1 or not self._skips_forced

    def _remind(self, before: tuple[Decision, ...]) -> None:
        """A batch agent may remember its game, so it is led through that, or the rest of it."""
        if not answers_in_batches(self.agent) or isinstance(self.agent, TextAgent):
            return
        past = [node for node in before if self._is_asked(node)]
        if self._asked != [node.information_state for node in past[: len(self._asked)]]:
            self._asked = []
        for node in past[len(self._asked) :]:
            self._choice(node)

    def _choice(self, node: Decision, draw: int = 0) -> int:
        key = single.random_at(
            self._key, zlib.crc32(node.information_state.encode()) + (draw << 32)
        )
        move = move_of(self.agent, node.game, self.names, key, first=not self._asked)
        self._asked.append(node.information_state)
        action, called = node.view.read_move(move)
        wrong = called != node.view.call_is_due(action)
        return miscalled(node.game.rules, action) if wrong else action

    def _statement(self, past: tuple[Decision, ...]) -> Odds:
        self._remind(past[:-1])
        node = past[-1]
        view = node.game.view(node.view.seat)  # A copy, as the agent might change it.
        try:
            given = self.agent.probabilities(view)
        except (Exception, SystemExit) as error:
            bad = BadAnswer(0, f"raised {error_text_with_place(error)}", False)
            raise failure_of(bad, node.game.copy(), self.names, 0) from error
        try:
            return read_probabilities(self.agent, node.view, given)
        except ValueError as error:
            bad = BadAnswer(0, f"gave bad probabilities: {error}", True)
            raise failure_of(bad, node.game.copy(), self.names, 0) from None


def read_probabilities(agent: Any, view: View, given: Any) -> Odds:
    """From a table by move or action, or a sequence over the legal actions or over all."""
    legal, count = view.legal_actions(), len(view.rules.deck.moves)
    given = given.tolist() if hasattr(given, "tolist") else given  # An array or a tensor.
    try:
        numbers = np.array(list(given.values()) if isinstance(given, Mapping) else given, float)
    except (TypeError, ValueError):
        numbers = np.empty(())
    if numbers.ndim != 1:
        raise ValueError(f"expected a dictionary or a sequence of numbers, not {quoted(given)}")
    if not isinstance(given, Mapping) and len(numbers) not in (len(legal), count):
        raise ValueError(
            f"expected one for each of the {len(legal)} legal actions, or of all {count}, "
            f"not {len(numbers)}"
        )
    if not (numbers >= 0).all() or abs(numbers.sum() - 1) > _ROUNDING:
        raise ValueError(f"they must be at least 0 and sum to 1, not {quoted(given)}")
    moves = given if isinstance(given, Mapping) else legal if len(numbers) < count else range(count)
    odds: Odds = {}
    for move, share in zip(moves, (numbers / numbers.sum()).tolist(), strict=True):
        if share:
            action, wrong = read_choice(agent, view, move)
            action = miscalled(view.rules, action) if wrong else action
            odds[action] = odds.get(action, 0) + share
    return odds
