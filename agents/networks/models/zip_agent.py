"""The agent in a zip: compiled where the engine can run its network, and otherwise in torch."""

import dataclasses
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np

from wildsuit.agents.networks.bot import FLAT, GAMES, TRAINED_ON, Bot, NetworkAgent, layers_in
from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import MAX_SEATS, Array
from wildsuit.envs.files.disk import reading
from wildsuit.envs.observations import v0
from wildsuit.envs.rules import Rules, make_rules, rules_from_dict
from wildsuit.envs.rules.presets import PRESETS, whole_deck
from wildsuit.envs.utils.checks import one_of

from .agent import ModelAgent
from .sb3_zip import SavedModel, class_name
from .spaces import Actions


def zip_agent(
    path: Path, name: str, rules: Rules, temperature: float = 0.0, seed: int | None = None
) -> NetworkAgent | ModelAgent:
    """A stock zip does not store house rules, so it is taken to know `rules`."""
    with reading(path):
        saved = SavedModel.read(path)
        if "rules" in saved.options:
            return NetworkAgent(name, _our_bot(saved), temperature, seed)
        agent: NetworkAgent | ModelAgent
        if bot := _flat_bot(saved, rules):
            agent = _CompiledZip(name, bot, temperature, seed, saved)
            width = v0.width(bot.rules.players)
        else:
            agent = _in_torch(name, saved, temperature, seed)
            width = saved.spaces.kind.width(saved.spaces.players)
    if saved.read_normalised_rows(width):
        warnings.warn(
            f"{path} was trained behind VecNormalize, whose statistics are not in the zip, "
            "so it will play badly: pass the live model, which has them, as the agent",
            stacklevel=4,
        )
    return agent


def zip_bot(path: Path, rules: Rules) -> Bot:
    """The zip's network, if it is one that the engine runs."""
    with reading(path):
        saved = SavedModel.read(path)
        if bot := _our_bot(saved) if "rules" in saved.options else _flat_bot(saved, rules):
            return bot
        raise ValueError("only a bot that wildsuit trained can be trained further")


class _CompiledZip(NetworkAgent):
    """The engine runs the actor. Only `rate` needs the critic."""

    def __init__(
        self, name: str, bot: Bot, temperature: float, seed: int | None, saved: SavedModel
    ) -> None:
        super().__init__(name, bot, temperature, seed)
        self._saved, self._tanh = saved, bot.activation == "tanh"

    def rate(self, turns: Turns) -> tuple[Array, Array]:
        chances, _ = super().rate(turns)
        *hidden, (last, bias) = _layers(self._saved, "value_net", "value_net")
        width = v0.width(self.trained_for.players)  # As in the engine, missing opponents are zeros.
        units = np.pad(turns.observe("v0"), [(0, 0), (0, width)])[:, :width]
        for weight, offset in hidden:
            units = units @ weight.T + offset
            units = np.tanh(units) if self._tanh else np.maximum(units, 0)
        return chances, units @ last[0] + bias


def _in_torch(name: str, saved: SavedModel, temperature: float, seed: int | None) -> ModelAgent:
    # Stable-Baselines3 takes seconds to import, which a compiled zip need not wait for.
    from .rebuilding import rebuild
    from .sb3_model import SB3Agent

    return SB3Agent(name, rebuild(saved), temperature, seed)


def _our_bot(saved: SavedModel) -> Bot:
    reward = one_of("reward", saved.options.get("reward", "points"), ("points", "win"))
    trained_on = one_of("trained_on", saved.options.get("trained_on", GAMES), TRAINED_ON)
    rules = rules_from_dict(saved.options["rules"])
    return Bot(rules, layers_in(saved.tensors), reward=reward, trained_on=trained_on)


def _flat_bot(saved: SavedModel, rules: Rules) -> Bot | None:
    """The actor of an `MlpPolicy` with the spaces of `-v0`, if the engine can run it."""
    options = saved.options
    extractor = class_name(options.get("features_extractor_class", ".FlattenExtractor"))
    activation = class_name(options.get("activation_fn", "Tanh")).rpartition(".")[2]
    plain = extractor.endswith(".FlattenExtractor") and activation in ("Tanh", "ReLU")
    if not plain or any(name.startswith("lstm_") for name in saved.tensors):
        return None
    with suppress(KeyError, ValueError):  # Rebuilding it then succeeds, or tells the cause.
        layers = _layers(saved, "policy_net", "action_net")
        actions, inputs = Actions.counted(layers[-1][1].size), layers[0][0].shape[1:]
        tables = [n for n in range(2, MAX_SEATS + 1) if inputs == (v0.width(n),)]
        if actions and actions.of_v0 and tables:
            games = [game for game in PRESETS if whole_deck(game).name == actions.deck.name]
            assumed = rules if rules.game in games else make_rules(games[0])
            assumed = dataclasses.replace(assumed, players=tables[0])
            return Bot(assumed, layers, FLAT, activation.lower())
    return None


def _layers(saved: SavedModel, hidden: str, last: str) -> list[tuple[Array, Array]]:
    names = [name.removesuffix(".bias") for name in saved.tensors if name.endswith(".bias")]
    names = [name for name in names if name.startswith(f"mlp_extractor.{hidden}.")]
    return [(saved.tensors[f"{n}.weight"], saved.tensors[f"{n}.bias"]) for n in (*names, last)]
