"""The things that a run's settings name: its opponent, its first weights and its device."""

from typing import TYPE_CHECKING, Any

from wildsuit.envs.agent import Agent
from wildsuit.envs.checks import at, quoted
from wildsuit.envs.observations import summary
from wildsuit.envs.observations.kinds import Kind, kind_named, require_shown
from wildsuit.envs.rules import Rules

from ..loader import load_agent, load_bot
from ..networks.bot import SCORER, Bot, NetworkAgent
from ..networks.shipped import shipped_bot
from .settings import Settings

if TYPE_CHECKING:
    import torch


def check_usable(
    rules: Rules, settings: Settings, opponent: Agent | None, start: Bot | None
) -> None:
    """Refuse settings that cannot be trained with, before any folder is made for them."""
    rival_for(rules, settings, opponent)
    require_shown(
        rules, observation_for(rules, settings, first_bot(rules, settings, start)), settings.target
    )
    device_for(settings)


def rival_for(rules: Rules, settings: Settings, given: Agent | None) -> Agent:
    """The fixed opponent. In self-play it anchors the league and judges the checkpoints."""
    return load_agent(settings.rival if given is None else given, rules, seed=settings.seed)


def first_bot(rules: Rules, settings: Settings, given: Bot | None) -> Bot | None:
    """The bot whose weights the run begins with, if there is one."""
    name = settings.start_from
    bot = given or (None if name is None else named_bot(name, rules, settings.reward))
    if bot is not None:
        NetworkAgent(name or "start", bot).check_rules(rules)
        with at(name or "start"):
            require_shape(bot, settings)
    return bot


def observation_for(rules: Rules, settings: Settings, first: Bot | None) -> Kind:
    """What the learner reads, given the weights that it begins with."""
    begins_with_v1 = first is not None and first.observation == summary.VERSION
    if settings.observation == "v0" and begins_with_v1:
        raise ValueError("start_from is a network for observation=summary, and not for v0")
    needs_v1 = begins_with_v1 or settings.target or rules.beyond_v0()
    auto = "summary" if needs_v1 else "v0"
    return kind_named(auto if settings.observation == "auto" else settings.observation)


def named_bot(name: str, rules: Rules, reward: str) -> Bot:
    """The network that `trained` or a path stands for."""
    return shipped_bot(rules, reward) if name.casefold() == "trained" else load_bot(name, rules)


def shape_of(bot: Bot) -> dict[str, Any]:
    """The settings that make a network of this bot's shape."""
    return {"width": len(bot.layers[0][1]), "depth": max(len(bot.layers) - 1, 1)}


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


def device_for(settings: Settings) -> "torch.device":
    """A device that works. SB3 by itself would take the CPU for a missing GPU without a word."""
    import torch  # It takes seconds, for which a refusal of anything else need not wait.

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
