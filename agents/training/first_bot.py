"""The network that a run begins with: a new one, `trained`, or a user's bot."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import at

from ..loader import load_bot
from ..networks.bot import GAMES, MATCHES, MIX, SCORER, Bot, NetworkAgent
from ..networks.features import BASIC_WIDTH, WIDTH
from ..networks.initial_weights import start_reluctant_to_draw
from ..networks.shipped import generalist, shipped_bot
from ..suite.tasks import BenchmarkTask
from .settings import Settings, is_an_object

_GENTLE = {"learning_rate": 5e-4, "entropy": 0.02}  # The defaults would undo its training.


def first_bot(
    rules: Rules, settings: Settings, given: Bot | None, task: BenchmarkTask | None = None
) -> Bot:
    """The bot that the run begins with: the one given, the one named, or a new one."""
    name = settings.start_from
    if given is None and is_an_object(name or ""):
        raise ValueError(
            "the run was to start from an object: in Python, set run.start to it again"
        )
    bot = given or (None if name is None else named_bot(name, rules, settings, task))
    if bot is None:
        return bot_of_run(rules, settings, _new_layers(settings), task)
    NetworkAgent(name or "start", bot).check_rules(rules)
    bot = _narrowed(bot, settings.width) if _is_trained(name or "") else bot
    with at(name or "start"):
        require_shape(bot, settings)
    return bot_of_run(rules, settings, bot.padded().layers, task)


def bot_of_run(
    rules: Rules,
    settings: Settings,
    layers: list[tuple[Array, Array]],
    task: BenchmarkTask | None = None,
) -> Bot:
    """These layers as a bot of such a run."""
    mixed = _is_mixed(settings, task)
    trained_on = MIX if mixed else MATCHES if settings.target else GAMES
    fixed = not mixed  # A generalist meets every choice.
    bot = Bot(rules, layers, reward=settings.reward, trained_on=trained_on, fixed_answers=fixed)
    return replace(bot, reads_known_cards=True)


def _is_mixed(settings: Settings, task: BenchmarkTask | None) -> bool:
    return settings.mix or (task is not None and len(task.training_rules) > 1)


def with_all_features(weight: Array) -> Array:
    """A first layer with only the basic features, as in older runs, gets zeros for the rest."""
    is_short = weight.shape[1:] == (BASIC_WIDTH,)
    return np.pad(weight, [(0, 0), (0, WIDTH - BASIC_WIDTH)]) if is_short else weight


def _new_layers(settings: Settings) -> list[tuple[Array, Array]]:
    """Random weights, whose outputs are so small that it plays any card alike.

    Only the basic features get any, so that one which a run's rules never use does not sway its
    bot under other rules.
    """
    rng = np.random.default_rng(seeds.key(settings.seed, "training") % (1 << 64))
    shapes = pairwise([BASIC_WIDTH, *[settings.width] * settings.depth, 2])
    weights = [rng.normal(0, inputs**-0.5, (outputs, inputs)) for inputs, outputs in shapes]
    weights[0] = with_all_features(weights[0])
    weights[-1] *= 0.01
    start_reluctant_to_draw(weights)
    return [(each.astype(np.float32), np.zeros(len(each), np.float32)) for each in weights]


def named_bot(
    name: str, rules: Rules, settings: Settings, task: BenchmarkTask | None = None
) -> Bot:
    """The network that `trained` or a path stands for."""
    if not _is_trained(name):
        return load_bot(name)
    if _is_mixed(settings, task):
        return generalist(settings.reward)
    return shipped_bot(rules, settings.reward, settings.target)


def defaults_from(start_from: str, bot: Bot) -> dict[str, Any]:
    """The settings that suit a run which begins with this bot, of this name."""
    shape = {"width": len(bot.layers[0][1]), "depth": max(len(bot.layers) - 1, 1)}
    return shape | (_GENTLE if _is_trained(start_from) else {})


def fitted_to_trained(
    rules: Rules, settings: Settings, task: BenchmarkTask | None = None
) -> Settings:
    """In a run from `trained`, replace the settings left at their defaults with what suits it."""
    if not _is_trained(name := settings.start_from or ""):
        return settings
    suited = defaults_from(name, named_bot(name, rules, settings, task))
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
