"""The networks that come with the package: a generalist, and specialists for the usual games."""

import functools
from dataclasses import replace
from pathlib import Path

from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.rulebook import rulebook

from .bot import GAMES, MATCHES, MIX, Bot, NetworkAgent
from .layers import chained
from .objective import Objective

FOLDER = Path(__file__).parent / "weights"


class Trained(NetworkAgent):
    """Plays any game: by a specialist where there is one, and otherwise by the generalist."""

    def __init__(self, reward: str, temperature: float = 0.0, seed: int | None = None) -> None:
        super().__init__("trained", generalist(reward), temperature, seed)
        objective = Objective.POINTS if reward == "points" else Objective.MATCH
        self.settings = shipped_networks(objective, self.temperature)


def generalist(reward: str) -> Bot:
    return replace(next(bot for bot in _all_bots() if bot.trained_on == MIX), reward=reward)


def shipped_bot(rules: Rules, reward: str = "win", target: int | None = None) -> Bot:
    """The network that plays under these rules: single games, or matches to a target."""
    wanted = MATCHES if target else GAMES, rulebook(rules)["play_key"]
    fitting = (
        bot
        for bot in _specialists(reward)
        if (bot.trained_on, rulebook(bot.rules)["play_key"]) == wanted
    )
    return next(fitting, None) or generalist(reward)


def shipped_networks(objective: Objective, temperature: float = 0.0) -> Array:
    """All that play for this objective, as one block from which compiled code picks."""
    reward = "points" if objective == Objective.POINTS else "win"
    bots = *_specialists(reward), generalist(reward)
    return chained([bot.packed(temperature, objective) for bot in bots])


def _specialists(reward: str) -> list[Bot]:
    return [bot for bot in _all_bots() if bot.trained_on != MIX and bot.reward == reward]


@functools.cache
def _all_bots() -> list[Bot]:
    return [Bot.load(file) for file in sorted(FOLDER.glob("*.safetensors"))]
