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
Files = tuple[str, ...]
# The benchmark's scale rests on these files, so a better `trained` gets files of its own.
REFERENCE: Files = "crazy-eights-classic", "crazy-eights", "generalist", "uno-to-500", "uno"
TRAINED: Files = (
    *("crazy-eights-classic", "crazy-eights", "uno-to-500", "uno"),
    *("generalist-2", "mau-mau", "pesten", "switch", "uno-official", "uno-party"),
)
FILES = {"trained": TRAINED, "reference": REFERENCE}


class Trained(NetworkAgent):
    """Plays any game: by a specialist where there is one, and otherwise by the generalist."""

    def __init__(
        self, reward: str, temperature: float = 0.0, seed: int | None = None, name: str = "trained"
    ) -> None:
        super().__init__(name, generalist(reward, FILES[name]), temperature, seed)

    def _pack(self, bot: Bot) -> Array:
        objective = Objective.POINTS if bot.reward == "points" else Objective.MATCH
        return shipped_networks(objective, self.temperature, FILES[self.name])


def generalist(reward: str, files: Files = TRAINED) -> Bot:
    # The reference's trained more for points, and at plain tables it scores more.
    bots = _bots(REFERENCE if reward == "points" else files)
    return replace(next(bot for bot in bots if bot.trained_on == MIX), reward=reward)


def shipped_bot(rules: Rules, reward: str = "win", target: int | None = None) -> Bot:
    """The network that plays under these rules: single games, or matches to a target."""
    wanted = MATCHES if target else GAMES, rulebook(rules)["play_key"]
    fitting = (
        bot
        for bot in _specialists(reward, TRAINED)
        if (bot.trained_on, rulebook(bot.rules)["play_key"]) == wanted
    )
    return next(fitting, None) or generalist(reward)


@functools.lru_cache(maxsize=8)  # Packing takes as long as a hundred games.
def shipped_networks(
    objective: Objective, temperature: float = 0.0, files: Files = TRAINED
) -> Array:
    """All that play for this objective, as one shared block from which compiled code picks."""
    reward = "points" if objective == Objective.POINTS else "win"
    bots = *_specialists(reward, files), generalist(reward, files)
    return chained([bot.packed(temperature, objective) for bot in bots])


def _specialists(reward: str, files: Files) -> list[Bot]:
    return [bot for bot in _bots(files) if bot.trained_on != MIX and bot.reward == reward]


@functools.cache
def _bots(files: Files) -> list[Bot]:
    return [Bot.load(FOLDER / f"{name}.safetensors") for name in files]
