"""The things that a run's settings name: its opponent, its first weights and its device."""

import traceback

import torch

from wildsuit.envs.agent import Agent, CompiledAgent
from wildsuit.envs.checks import at, quoted
from wildsuit.envs.rules import Rules
from wildsuit.envs.view import View

from ..bot import SCORER, Bot
from ..loader import load_agent, load_bot
from ..shipped import shipped_bot
from .settings import Settings


def check_usable(rules: Rules, settings: Settings) -> None:
    """Refuse settings that cannot be trained with, before any folder is made for them."""
    rival_for(rules, settings)
    first_bot(rules, settings)
    device_for(settings)


def rival_for(rules: Rules, settings: Settings) -> Agent:
    """The fixed opponent. In self-play it anchors the league and judges the checkpoints."""
    rival = load_agent(settings.rival, rules, seed=settings.seed)
    return rival if isinstance(rival, CompiledAgent) else _UsersAgent(settings.rival, rival)


def first_bot(rules: Rules, settings: Settings) -> Bot | None:
    """The bot whose weights the run begins with, if there is one."""
    if settings.start_from is None:
        return None
    bot = named_bot(settings.start_from, rules, settings.reward)
    with at(settings.start_from):
        require_shape(bot, settings)
    return bot


def named_bot(name: str, rules: Rules, reward: str) -> Bot:
    """The network that `trained` or a path stands for."""
    return shipped_bot(rules, reward) if name.casefold() == "trained" else load_bot(name, rules)


def require_shape(bot: Bot, settings: Settings) -> None:
    """Refuse a bot that is not the network that these settings make."""
    if bot.architecture != SCORER:
        raise ValueError("only a bot that wildsuit trained can be trained further")
    hidden = [len(bias) for _, bias in bot.layers[:-1]]
    if hidden != [settings.width] * settings.depth:
        raise ValueError(
            f"a network with hidden layers of {hidden} does not fit "
            f"width={settings.width} and depth={settings.depth}"
        )


def device_for(settings: Settings) -> torch.device:
    """A device that works. SB3 by itself would take the CPU for a missing GPU without a word."""
    name = settings.device.strip().casefold()
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError):
        raise ValueError(
            f"torch has no device {quoted(settings.device)} here: try --device cpu"
        ) from None
    return torch.device(name)


class _UsersAgent:
    """Turns what a user's opponent raises into a message that names it."""

    def __init__(self, name: str, agent: Agent) -> None:
        self.name, self._agent = name, agent
        if hasattr(agent, "reseed"):
            self.reseed = agent.reseed

    def choose(self, view: View) -> str:
        try:
            return self._agent.choose(view)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
            raise ValueError(f"the opponent {self.name} raised {cause}") from error

    def __repr__(self) -> str:
        return self.name
