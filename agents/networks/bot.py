"""`Bot`: a network's weights and what it was trained for, and the file that holds them."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from wildsuit.envs.agent_api.agent import CompiledAgent, chances_with_calls, require_turn
from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import MAX_SEATS, Array
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import FilePath, reading
from wildsuit.envs.game_state.view import View
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.rules import Rules, rules_from_dict
from wildsuit.envs.rules.rulebook import rulebook
from wildsuit.envs.utils.checks import one_of, quoted, real_number

from . import features, layers
from .features import Edition
from .network import network, rate_views
from .objective import Objective
from .overrides import EVERYTHING, learnt_from_v0, learnt_under
from .tensor_file import read_tensors, write_tensors

FORMAT, VERSION = "wildsuit bot", 4
MAX_TEMPERATURE = 1000
SCORER, FLAT = "move-scorer", "flat"
TRAINED_ON = GAMES, MATCHES, MIX = "games", "matches", "mix"
SWITCHES = "fixed_answers", "reads_known_cards"


class _StoredBot(schema.Schema):
    observation: int  # The version of the observation that it reads.
    architecture: str
    activation: str
    reward: str
    rules: dict[str, Any]
    notes: dict[str, Any] = {}
    trained_on: str = GAMES  # Version 1 lacks it.
    fixed_answers: bool = False  # Versions 1 and 2 lack it,
    reads_known_cards: bool = False  # and version 3 this too.


@dataclass(frozen=True, eq=False)
class Bot:
    """A dense network, as its file has it.

    A `move-scorer` rates one move from its features. A `flat` one, which is no longer made, maps a
    `v0` observation to all actions, and plays in torch: see models/flat.py.
    """

    rules: Rules
    layers: list[tuple[Array, Array]]  # (weight, bias), shaped as torch's are.
    architecture: str = SCORER
    activation: str = "relu"
    reward: str = "points"
    notes: dict[str, Any] = field(default_factory=dict)  # How it was made, for people.
    trained_on: str = GAMES  # Of its rules, or a mix of all rules and objectives.
    fixed_answers: bool = False  # Whether it gets those of overrides.py. One for `v0` always does.
    reads_known_cards: bool = False  # Whether it learnt on `Edition.KNOWN_CARDS`.

    def __post_init__(self) -> None:
        if not 1 <= len(self.layers) <= layers.MAX_HIDDEN_LAYERS + 1:
            raise ValueError(f"a bot has 1 to {layers.MAX_HIDDEN_LAYERS + 1} layers")
        if self.architecture == SCORER:
            widths, outputs = [features.BASIC_WIDTH, features.WIDTH], [2]
        else:
            widths = [v0.width(players) for players in range(2, MAX_SEATS + 1)]
            outputs = [times * v0.ACTIONS[self.rules.deck.name] for times in (1, 2)]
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

    @property
    def observation(self) -> int:
        """The version of the observation that it reads."""
        reads_all = self.architecture == SCORER and self.layers[0][0].shape[1] == features.WIDTH
        return summary.VERSION if reads_all else v0.VERSION

    def padded(self) -> Self:
        """The same scorer, with a weight of zero for each feature that it lacks."""
        (weight, bias), *rest = self.layers
        wider = np.pad(weight, [(0, 0), (0, features.WIDTH - weight.shape[1])])
        return replace(self, layers=[(wider, bias), *rest])

    def with_layers(self, layers: list[tuple[Array, Array]]) -> Self:
        return replace(self, layers=layers)

    def packed(self, temperature: float = 0.0, objective: Objective | None = None) -> Array:
        """The block of memory that compiled code reads."""
        own = objective_of(self.reward, self.trained_on)
        if self.architecture != SCORER:
            raise ValueError("a flat bot can only play, and only through load_agent")
        return layers.pack(
            self.padded().layers,
            edition=Edition.KNOWN_CARDS if self.reads_known_cards else self.observation,
            objective=own if objective is None else objective,
            play_key=rulebook(self.rules)[0]["play_key"],
            for_matches=self.trained_on == MATCHES,
            temperature=temperature,
            tanh=self.activation == "tanh",
            learnt=self._learnt(),
        )

    def _learnt(self) -> int:
        if self.observation == v0.VERSION:
            return learnt_from_v0(self.rules)
        return learnt_under(self.rules) if self.fixed_answers else EVERYTHING

    def tensors(self, prefix: str = "") -> dict[str, Array]:
        return {
            f"{prefix}layers.{number}.{part}": np.ascontiguousarray(tensor, np.float32)
            for number, layer in enumerate(self.layers)
            for part, tensor in zip(("weight", "bias"), layer, strict=True)
        }

    def save(self, path: FilePath) -> None:
        fields: Any = {name: getattr(self, name) for name in _StoredBot.__struct_fields__}
        stored = _StoredBot(**fields | {"rules": self.rules.as_dict()})
        write_tensors(path, self.tensors(), schema.dump(stored, FORMAT, VERSION))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        with reading(path):
            tensors, facts = read_tensors(path, FORMAT, VERSION)
            stored = schema.load(facts, _StoredBot, FORMAT, VERSION)
            if stored.observation not in (v0.VERSION, summary.VERSION):
                found = quoted(stored.observation)
                raise ValueError(f"observation version {found} needs a newer wildsuit")
            bot = cls(
                rules_from_dict(stored.rules),
                layers_in(tensors),
                one_of("architecture", stored.architecture, (SCORER, FLAT)),
                one_of("activation", stored.activation, ("relu", "tanh")),
                one_of("reward", stored.reward, ("points", "win")),
                stored.notes,
                one_of("trained_on", stored.trained_on, TRAINED_ON),
                stored.fixed_answers,
                stored.reads_known_cards,
            )
            if bot.observation != stored.observation:
                raise ValueError(f"layer 0 does not fit observation version {stored.observation}")
            return bot


def objective_of(reward: str, trained_on: str) -> Objective:
    """A network that has learnt matches plays for the match."""
    if reward == "points":
        return Objective.POINTS
    return Objective.GAME if trained_on == GAMES else Objective.MATCH


class NetworkAgent(CompiledAgent):
    """Plays the move that a bot rates highest or, at a temperature above 0, samples."""

    cost = 20

    def __init__(
        self, name: str, bot: Bot, temperature: float = 0.0, seed: int | None = None
    ) -> None:
        self._temperature = real_number("temperature", temperature, 0, MAX_TEMPERATURE)
        super().__init__(name, network, seed=seed)
        self.settings = self._pack(bot)
        self.trained_for, self.is_generalist = bot.rules, bot.trained_on == MIX

    @property
    def temperature(self) -> float:
        return self._temperature

    @temperature.setter
    def temperature(self, _value: float) -> None:
        raise AttributeError("a bot's temperature is packed with it: load it with :temperature=T")

    def _pack(self, bot: Bot) -> Array:
        return bot.packed(self.temperature)

    def rate(self, turns: Turns) -> tuple[Array, Array]:
        """Each action's probability, and each row's expected reward.

        An agent that does not sample gives those of temperature 1.
        """
        for rules in turns.rules:
            self.check_rules(rules)
        chances = np.zeros((len(turns), len(turns.rules[0].deck.moves)), np.float32)
        values = np.zeros(len(turns), np.float32)
        rate_views(self.settings.ctypes.data, *turns.for_compiled_code(), chances, values)
        return chances_with_calls(turns, chances), values

    def probabilities(self, view: View) -> dict[str, float]:
        """How likely it is to make each legal move."""
        require_turn(view)
        chances = self.rate(Turns.of_view(view, 0, False))[0][0, view.legal_actions()].astype(float)
        if self.temperature == 0:
            favourite = view.read_move(self.choose(view))[0]
            chances = (np.array(view.legal_actions()) == favourite).astype(float)
        return dict(zip(view.legal_moves(), (chances / chances.sum()).tolist(), strict=True))

    def check_rules(self, rules: Rules) -> None:
        if rules.deck.name != self.trained_for.deck.name and not self.is_generalist:
            raise ValueError(
                f"{self.name} was trained for {self.trained_for.game} and cannot play {rules.game}"
            )


def layers_in(tensors: dict[str, Array], prefix: str = "") -> list[tuple[Array, Array]]:
    """The pairs `layers.0.weight`, `layers.0.bias` and so on."""
    found = sum(bool(re.fullmatch(rf"{re.escape(prefix)}layers\.\d+\.bias", n)) for n in tensors)
    names = [f"{prefix}layers.{number}" for number in range(max(found, 1))]
    try:
        return [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
    except KeyError as missing:
        raise ValueError(f"the tensor {missing} is missing") from None
