"""OpenSpiel's policies and bots as agents. Each is shown a state that was sampled from the view,
so the cards that it could peek at are not the real ones."""

import random
from collections.abc import Sequence
from typing import Any

import pyspiel

from ..agent_api.agent import require_turn
from ..game_state.view import View
from ..rules import Rules
from .openspiel_env import OpenSpielGame, OpenSpielState


class _Player:
    def __init__(self, game: OpenSpielGame, name: str) -> None:
        self.game, self.name, self._random = game, name, random.Random()

    def reseed(self, number: int) -> None:
        self._random.seed(number)

    def check_rules(self, rules: Rules) -> None:
        own = self.game.rules
        if rules.deck.name != own.deck.name:
            raise ValueError(f"{self.name} was made for {own.game} and cannot play {rules.game}")
        if others := [rule for rule in rules.differences(own) if rule != "lead"]:
            raise ValueError(f"{self.name} was made for other house rules: {', '.join(others)}")

    def _state(self, view: View, seed: int) -> OpenSpielState:
        require_turn(view)
        self.check_rules(view.rules)
        return self.game.sample_state(view, seed)


class PolicyAgent(_Player):
    skip_forced = True

    def __init__(self, policy: Any, game: OpenSpielGame, name: str) -> None:
        super().__init__(game, name)
        self.policy = policy

    def probabilities(self, view: View) -> dict[str, float]:
        """Each legal move, without the call, and how often it is chosen."""
        odds = self._odds(view)
        moves = zip(view.legal_moves(), view.legal_actions(), strict=True)
        return {move: float(odds.get(action, 0)) for move, action in moves}

    def choose(self, view: View) -> int:
        odds = self._odds(view)
        return int(self._random.choices(list(odds), list(odds.values()))[0])

    def _odds(self, view: View) -> dict[int, float]:
        return self.policy.action_probabilities(self._state(view, seed=0))


class BotAgent(_Player):
    skip_forced = True

    def __init__(self, bots: Sequence[Any], game: OpenSpielGame, name: str) -> None:
        super().__init__(game, name)
        self.bots = bots  # By player.

    def choose(self, view: View) -> int:
        state = self._state(view, self._random.getrandbits(63))
        player = state.current_player()
        if (action := _step(self.bots[player], state)) == pyspiel.INVALID_ACTION:
            raise ValueError(
                f"it has no move as player {player}. If it was made for one player, "
                "give openspiel_agent a list with a bot for each"
            )
        return action


def _step(bot: Any, state: OpenSpielState) -> int:
    """The bot's action. In two cases, the `step` of a bot in C++ would crash the interpreter."""
    if getattr(type(bot), "step", None) in (pyspiel.MCTSBot.step, pyspiel.ISMCTSBot.step):
        return bot.step_with_policy(state)[1]  # `step` lets go of the GIL, which our states need.
    if type(bot) is pyspiel.Bot and bot.provides_policy() and not bot.get_policy(state):
        return pyspiel.INVALID_ACTION  # As another player, it would choose among no moves.
    return int(bot.step(state))
