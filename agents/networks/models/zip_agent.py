"""The agent in a zip: compiled if a run of ours wrote it, and otherwise in torch."""

import dataclasses
from contextlib import suppress
from pathlib import Path
from typing import Any

from wildsuit.agents.networks.bot import (
    FLAT,
    GAMES,
    SWITCHES,
    TRAINED_ON,
    Bot,
    NetworkAgent,
    layers_in,
)
from wildsuit.envs.engine.state import MAX_SEATS, Array
from wildsuit.envs.files.disk import reading
from wildsuit.envs.observations import v0
from wildsuit.envs.rules import Rules, make_rules, rules_from_dict
from wildsuit.envs.rules.presets import PRESETS, whole_deck
from wildsuit.envs.utils.checks import flag, one_of

from .agent import ModelAgent
from .flat import FlatAgent
from .raw import require_raw
from .sb3_zip import SavedModel, class_name
from .spaces import Actions, Spaces

_OUR_MODULE = "wildsuit.agents.training.policy"
_STOCK_MODULES = ("stable_baselines3.common.policies", "sb3_contrib.common.maskable.policies")
_FLATTEN = "stable_baselines3.common.torch_layers.FlattenExtractor"
_TANH, _RELU = "torch.nn.modules.activation.Tanh", "torch.nn.modules.activation.ReLU"


def zip_agent(
    path: Path, name: str, rules: Rules, temperature: float, seed: int | None, normaliser: object
) -> NetworkAgent | ModelAgent:
    """A stock zip does not store house rules, so it is taken to know `rules`."""
    with reading(path):
        saved = SavedModel.read(path)
        if saved.policy_module == _OUR_MODULE:
            return NetworkAgent(name, _our_bot(saved), temperature, seed)
        if normaliser is None and (flat := _flat_network(saved, rules)):
            require_raw(saved.traces, Spaces.of(saved.parts, saved.action_count))
            return FlatAgent(name, flat[0], temperature, seed, critic=flat[1])
        # Stable-Baselines3 takes seconds to import, which the other kinds need not wait for.
        from .rebuilding import rebuild
        from .sb3_model import SB3Agent

        return SB3Agent(name, rebuild(saved, normaliser), temperature, seed, normaliser)


def zip_bot(path: Path) -> Bot:
    """The network in a run's zip."""
    with reading(path):
        saved = SavedModel.read(path)
        if saved.policy_module != _OUR_MODULE:
            raise ValueError("only a bot that wildsuit trained can be trained further")
        return _our_bot(saved)


def _our_bot(saved: SavedModel) -> Bot:
    reward = one_of("reward", saved.options.get("reward", "points"), ("points", "win"))
    trained_on = one_of("trained_on", saved.options.get("trained_on", GAMES), TRAINED_ON)
    rules = rules_from_dict(saved.options.get("rules"))
    switches: dict[str, Any] = {n: flag(n, saved.options.get(n, False)) for n in SWITCHES}
    layers = layers_in(saved.tensors)
    return Bot(rules, layers, reward=reward, trained_on=trained_on, **switches)


def _flat_network(saved: SavedModel, rules: Rules) -> tuple[Bot, list[tuple[Array, Array]]] | None:
    """The actor and critic of a plain `MlpPolicy` for `v0`, which plays at a table of any size."""
    options = saved.options
    extractor = class_name(options.get("features_extractor_class", _FLATTEN))
    activation = class_name(options.get("activation_fn", _TANH))
    is_plain = extractor == _FLATTEN and activation in (_TANH, _RELU)
    if not is_plain or saved.policy_module not in _STOCK_MODULES:
        return None
    with suppress(KeyError, ValueError):  # Rebuilding it then succeeds, or tells the cause.
        layers = _layers(saved, "policy_net", "action_net")
        actions, inputs = Actions.counted(layers[-1][1].size), layers[0][0].shape[1:]
        tables = [n for n in range(2, MAX_SEATS + 1) if inputs == (v0.width(n),)]
        if actions and actions.of_v0 and tables:
            games = [game for game in PRESETS if whole_deck(game).name == actions.deck.name]
            assumed = rules if rules.game in games else make_rules(games[0])
            assumed = dataclasses.replace(assumed, players=tables[0])
            critic = _layers(saved, "value_net", "value_net")
            return Bot(assumed, layers, FLAT, "tanh" if activation == _TANH else "relu"), critic
    return None


def _layers(saved: SavedModel, hidden: str, last: str) -> list[tuple[Array, Array]]:
    names = [name.removesuffix(".bias") for name in saved.tensors if name.endswith(".bias")]
    names = [name for name in names if name.startswith(f"mlp_extractor.{hidden}.")]
    return [(saved.tensors[f"{n}.weight"], saved.tensors[f"{n}.bias"]) for n in (*names, last)]
