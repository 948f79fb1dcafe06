"""`Bot`: a network's weights and what it was trained for, and the file that holds them."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import safetensors
import safetensors.numpy

from wildsuit.envs.agent import CompiledAgent
from wildsuit.envs.checks import one_of, quoted
from wildsuit.envs.engine.state import MAX_SEATS, Array, Phase
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import (
    MEGABYTE,
    FilePath,
    read_bytes,
    reading,
    write_atomically,
)
from wildsuit.envs.observations import v0
from wildsuit.envs.rules import Rules, rules_from_dict

from . import features, layers
from .network import network

FORMAT, VERSION = "wildsuit bot", 1
MAX_BYTES = 256 * MEGABYTE
MAX_HEADER_BYTES = MEGABYTE
SCORER, FLAT = "move-scorer", "flat"


class _StoredBot(schema.Schema):
    observation: int  # The version of the observation that it reads.
    architecture: str
    activation: str
    reward: str
    rules: dict[str, Any]
    notes: dict[str, Any] = {}


@dataclass(frozen=True, eq=False)
class Bot:
    """A dense network. A `move-scorer` rates a described move; a `flat` one reads observations."""

    rules: Rules
    layers: list[tuple[Array, Array]]  # (weight, bias), shaped as torch's are.
    architecture: str = SCORER
    activation: str = "relu"
    reward: str = "points"
    notes: dict[str, Any] = field(default_factory=dict)  # How it was made, for people.

    def __post_init__(self) -> None:
        if not 1 <= len(self.layers) <= layers.MAX_HIDDEN_LAYERS + 1:
            raise ValueError(f"a bot has 1 to {layers.MAX_HIDDEN_LAYERS + 1} layers")
        if self.architecture == SCORER:
            widths, outputs = [features.WIDTH], [2]
        else:
            widths = [v0.width(players) for players in range(2, MAX_SEATS + 1)]
            outputs = [len(self.rules.deck.v0_moves), 2 * len(self.rules.deck.v0_moves)]
        for number, (weight, bias) in enumerate(self.layers):
            fits = weight.ndim == 2 and bias.shape == weight.shape[:1] and weight.shape[1] in widths
            if not fits or (number == len(self.layers) - 1 and len(bias) not in outputs):
                raise ValueError(
                    f"layer {number} has the wrong shape: {weight.shape}, {bias.shape}"
                )
            if not 1 <= len(bias) <= layers.MAX_LAYER_WIDTH:
                raise ValueError(f"layer {number} must have 1 to {layers.MAX_LAYER_WIDTH} units")
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise ValueError(f"layer {number} holds NaN or infinite weights")
            widths = [len(bias)]

    def packed(self) -> Array:
        """The block of memory that compiled code reads."""
        return layers.pack(
            self.layers,
            scores_moves=self.architecture == SCORER,
            tanh=self.activation == "tanh",
            learnt_phases=sum(1 << phase for phase in self._learnt_phases()),
        )

    def _learnt_phases(self) -> list[Phase]:
        """Where its rules offer a choice other than which card."""
        offers = {
            Phase.TURN: self.rules.draw_freely,
            Phase.DREW: self.rules.play_drawn == "may",
            Phase.STACK: bool(self.rules.stacking),
            Phase.CHALLENGE: self.rules.draw4 == "challenge",
        }
        return [phase for phase in offers if offers[phase]]

    def tensors(self, prefix: str = "") -> dict[str, Array]:
        return {
            f"{prefix}layers.{number}.{part}": np.ascontiguousarray(tensor, np.float32)
            for number, layer in enumerate(self.layers)
            for part, tensor in zip(("weight", "bias"), layer, strict=True)
        }

    def save(self, path: FilePath) -> None:
        rules = self.rules.as_dict()
        stored = _StoredBot(
            v0.VERSION, self.architecture, self.activation, self.reward, rules, self.notes
        )
        write_tensors(path, self.tensors(), schema.dump(stored, FORMAT, VERSION))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        with reading(path):
            tensors, facts = read_tensors(path, FORMAT, VERSION)
            stored = schema.load(facts, _StoredBot, FORMAT, VERSION)
            if stored.observation != v0.VERSION:
                found = quoted(stored.observation)
                raise ValueError(f"observation version {found} needs a newer wildsuit")
            return cls(
                rules_from_dict(stored.rules),
                layers_in(tensors),
                one_of("architecture", stored.architecture, (SCORER, FLAT)),
                one_of("activation", stored.activation, ("relu", "tanh")),
                one_of("reward", stored.reward, ("points", "win")),
                stored.notes,
            )


class NetworkAgent(CompiledAgent):
    """Plays the move that a bot rates highest."""

    cost = 20

    def __init__(self, name: str, bot: Bot) -> None:
        super().__init__(name, network, bot.packed())
        self.trained_for, self._flat = bot.rules, bot.architecture == FLAT

    def check_rules(self, rules: Rules) -> None:
        if rules.deck.name != self.trained_for.deck.name:
            raise ValueError(
                f"{self.name} was trained for {self.trained_for.game} and cannot play {rules.game}"
            )
        if self._flat and (unknown := rules.beyond_v0()):
            raise ValueError(f"{self.name} has the actions of -v0, and cannot play {unknown[0]}")


def layers_in(tensors: dict[str, Array], prefix: str = "") -> list[tuple[Array, Array]]:
    """The pairs `layers.0.weight`, `layers.0.bias` and so on."""
    found = sum(bool(re.fullmatch(rf"{re.escape(prefix)}layers\.\d+\.bias", n)) for n in tensors)
    names = [f"{prefix}layers.{number}" for number in range(max(found, 1))]
    try:
        return [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
    except KeyError as missing:
        raise ValueError(f"the tensor {missing} is missing") from None


def write_tensors(path: FilePath, tensors: dict[str, Array], facts: dict[str, Any]) -> None:
    write_atomically(path, safetensors.numpy.save(tensors, {"wildsuit": json.dumps(facts)}))


def read_tensors(
    path: FilePath, kind: str, version: int
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The float32 tensors and the facts in one of our safetensors files."""
    data = read_bytes(path, MAX_BYTES)
    header_size = int.from_bytes(data[:8], "little")
    if header_size > MAX_HEADER_BYTES:
        raise ValueError(f"not a {kind} file")
    try:
        stored = safetensors.deserialize(data)
    except safetensors.SafetensorError as error:
        raise ValueError(f"cut short or not a safetensors file ({error})") from error
    metadata = json.loads(data[8 : 8 + header_size]).get("__metadata__") or {}
    facts = schema.checked_version(schema.parse_json(metadata.get("wildsuit", "{}")), kind, version)
    if any(tensor["dtype"] != "F32" for _, tensor in stored):
        raise ValueError("its tensors must be float32")
    return {n: np.frombuffer(t["data"], np.float32).reshape(t["shape"]) for n, t in stored}, facts
