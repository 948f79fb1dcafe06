"""The ways in to OpenSpiel. It is an extra, so it is imported only when one of them is called."""

import importlib.util
from typing import Any

from ..agent_api.agent import Agent
from ..rules import Rules, make_rules, split_keywords
from ..utils.checks import quoted


def openspiel_game(
    game: str | Rules = "crazy-eights", *, reward: str = "points", **house_rules: Any
) -> Any:
    """The game as a `pyspiel.Game`, with the environments' actions and rewards."""
    if importlib.util.find_spec("pyspiel") is None:
        raise ModuleNotFoundError(
            'OpenSpiel is not installed: run pip install ".[openspiel]" in a clone of wildsuit',
            name="pyspiel",
        )
    from .openspiel_env import OpenSpielGame

    return OpenSpielGame(make_rules(game, **split_keywords(house_rules, ("reward",))[1]), reward)


def openspiel_agent(player: Any, game: Any, name: str | None = None) -> Agent:
    """An OpenSpiel policy, a bot, or a list with a bot for each player, as one of our agents.

    `game` is the `openspiel_game` that it was made for.
    """
    if not hasattr(game, "sample_state"):
        raise ValueError(f"game must be what wildsuit.openspiel_game returns, not {quoted(game)}")
    from .openspiel_players import BotAgent, PolicyAgent

    bots = list(player) if isinstance(player, list | tuple) else [player] * game.num_players()
    if len(bots) != game.num_players():
        raise ValueError(f"{game.num_players()} players need as many bots, not {len(bots)}")
    name = name or type(bots[0]).__name__
    if hasattr(player, "action_probabilities"):
        return PolicyAgent(player, game, name)
    if not all(hasattr(bot, "step") for bot in bots):
        raise ValueError(
            f"{quoted(player)} is neither a policy with action_probabilities(state) "
            "nor a bot with step(state)"
        )
    return BotAgent(bots, game, name)
