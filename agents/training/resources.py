"""The things that a run's settings name: its opponent, its first weights and its device."""

from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.engine.state import Array
from wildsuit.envs.observations.kinds import ObservationKind, kind_named, require_shown
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import at, quoted

from ..loader import load_agent, load_bot
from ..networks import features, features_v1
from ..networks.bot import GAMES, MATCHES, MIX, SCORER, Bot, NetworkAgent
from ..networks.prior import start_reluctant_to_draw
from ..networks.shipped import generalist, shipped_bot
from .settings import Settings

if TYPE_CHECKING:
    import torch
    from gymnasium import Space

_GENTLE = {"learning_rate": 5e-4, "entropy": 0.02}  # The usual would undo a long training.


def check_usable(
    rules: Rules, settings: Settings, opponent: Agent | None, start: Bot | None
) -> None:
    """Refuse settings that cannot be trained with, before any folder is made for them."""
    rival_for(rules, settings, opponent)
    first_bot(rules, settings, start)
    require_shown(rules, observation_for(rules, settings), settings.target)
    device_for(settings)


def rival_for(rules: Rules, settings: Settings, given: Agent | None) -> Agent:
    """The fixed opponent. In self-play it only measures the learner."""
    return load_agent(settings.rival if given is None else given, rules, seed=settings.seed)


def first_bot(rules: Rules, settings: Settings, given: Bot | None) -> Bot:
    """The bot that the run begins with: the one given, the one named, or a new one."""
    name = settings.start_from
    bot = given or (None if name is None else named_bot(name, rules, settings))
    if bot is None:
        return of_run(rules, settings, _new_layers(settings, _reads_v1(rules, settings)))
    NetworkAgent(name or "start", bot).check_rules(rules)
    bot = _narrowed(bot, settings.width) if _is_trained(name or "") else bot
    with at(name or "start"):
        require_shape(bot, settings)
    return of_run(rules, settings, (bot.reading_v1() if _reads_v1(rules, settings) else bot).layers)


def of_run(rules: Rules, settings: Settings, layers: list[tuple[Array, Array]]) -> Bot:
    """These layers as a bot of such a run."""
    trained_on = MIX if settings.mix else MATCHES if settings.target else GAMES
    return Bot(rules, layers, reward=settings.reward, trained_on=trained_on)


def _new_layers(settings: Settings, reads_v1: bool) -> list[tuple[Array, Array]]:
    """Any card alike. A later feature has no weight until the run's rules have used it."""
    rng = np.random.default_rng(seeds.key(settings.seed, "training") % (1 << 64))
    shapes = pairwise([features.WIDTH, *[settings.width] * settings.depth, 2])
    weights = [rng.normal(0, inputs**-0.5, (outputs, inputs)) for inputs, outputs in shapes]
    weights[0] = np.pad(weights[0], [(0, 0), (0, (features_v1.WIDTH - features.WIDTH) * reads_v1)])
    weights[-1] *= 0.01
    start_reluctant_to_draw(weights)
    return [(each.astype(np.float32), np.zeros(len(each), np.float32)) for each in weights]


def _reads_v1(rules: Rules, settings: Settings) -> bool:
    return settings.mix or observation_for(rules, settings).name != "v0"


def observation_for(rules: Rules, settings: Settings) -> ObservationKind:
    """What the run's `model.zip` predicts from."""
    auto = "summary" if settings.mix or settings.target or rules.beyond_v0() else "v0"
    return kind_named(auto if settings.observation == "auto" else settings.observation)


def spaces_for(rules: Rules, settings: Settings) -> "tuple[Space[Any], Space[Any]]":
    """The observations and actions of the run's `model.zip`."""
    from gymnasium.spaces import Discrete

    from wildsuit.envs.observations.spaces import observation_space

    kind = observation_for(rules, settings)
    moves = rules.deck.v0_moves if kind.name == "v0" else rules.deck.moves
    return observation_space(rules.players, kind), Discrete(len(moves))


def named_bot(name: str, rules: Rules, settings: Settings) -> Bot:
    """The network that `trained` or a path stands for."""
    if not _is_trained(name):
        return load_bot(name, rules)
    if settings.mix:
        return generalist(settings.reward)
    return shipped_bot(rules, settings.reward, settings.target)


def shape_of(bot: Bot) -> dict[str, Any]:
    """The settings that make a network of this bot's shape."""
    return {"width": len(bot.layers[0][1]), "depth": max(len(bot.layers) - 1, 1)}


def defaults_from(start_from: str, bot: Bot) -> dict[str, Any]:
    """The settings that suit a run which begins with this bot, of this name."""
    return shape_of(bot) | (_GENTLE if _is_trained(start_from) else {})


def fitted_to_trained(rules: Rules, settings: Settings) -> Settings:
    """A program cannot know what suits the shipped networks, so it may leave the defaults."""
    if not _is_trained(name := settings.start_from or ""):
        return settings
    suited = defaults_from(name, named_bot(name, rules, settings))
    left = {n: value for n, value in suited.items() if getattr(settings, n) == getattr(Settings, n)}
    return replace(settings, **left)


def _narrowed(bot: Bot, width: int) -> Bot:
    """With at most so many units in each hidden layer: those that have the largest weights."""
    layers = list(bot.layers)
    for number in range(len(layers) - 1):
        (weight, bias), (after, its_bias) = layers[number : number + 2]
        sizes = np.linalg.norm(weight, axis=1) * np.linalg.norm(after, axis=0)
        kept = np.sort(np.argsort(-sizes)[:width])
        layers[number : number + 2] = (weight[kept], bias[kept]), (after[:, kept], its_bias)
    return bot.with_layers(layers)


def _is_trained(name: str) -> bool:
    return name.casefold() == "trained"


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
