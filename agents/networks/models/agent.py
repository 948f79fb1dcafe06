"""`ModelAgent`: what turns any network's logits into legal moves."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from wildsuit.agents.networks.bot import MAX_TEMPERATURE
from wildsuit.envs.agent_api.agent import (
    SeededAgent,
    calls_due,
    chances_with_calls,
    require_turn,
    with_calls,
)
from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import Array
from wildsuit.envs.game_state.view import View
from wildsuit.envs.observations.kinds import kind_named, require_shown
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import real_number

from .spaces import Actions

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class ModelAgent(SeededAgent):
    """Plays the legal move with the highest logit or, at a temperature above 0, samples."""

    memoryless = True  # From game to game: a recurrent model's state is reset at each deal.

    def __init__(
        self, name: str, observation: str, skip_forced: bool, temperature: float, seed: int | None
    ) -> None:
        super().__init__(name, seed)
        self.observation, self.skip_forced, self.temperature = observation, skip_forced, temperature
        self._checked: Sequence[Rules] = ()

    def _forward(self, turns: Turns, rating: bool) -> tuple[torch.Tensor, Array | None]:
        """The logits. When `rating`, the values too, and any memory is left as it is."""
        raise NotImplementedError

    @property
    def temperature(self) -> float:
        return self._temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        self._temperature = real_number("temperature", value, 0, MAX_TEMPERATURE)

    def check_rules(self, rules: Rules) -> None:
        """Raise `ValueError` if this agent cannot play under these rules."""
        self._check_mix([rules])

    def choose_batch(self, turns: Turns) -> Array:
        """An action's number for each row."""
        logits, _ = self._legal_logits(turns, rating=False)
        if not self.temperature:
            return with_calls(turns, logits.argmax(axis=1))
        totals = softmax(logits, self.temperature).cumsum(axis=1, dtype=np.float64)
        # `reseed` takes 63 bits of a key, and may be given small numbers.
        shares = ((turns.keys % (1 << 63) * _GOLDEN_RATIO) >> 11) / (1 << 53)
        return with_calls(turns, (totals > shares[:, None] * totals[:, -1:]).argmax(axis=1))

    def choose(self, view: View) -> str:
        """A legal move, with the call where it is due."""
        return view.with_call(int(self.choose_batch(self._turns_of(view, self._next_key()))[0]))

    def rate(self, turns: Turns) -> tuple[Array, Array]:
        """Each action's probability, and each row's value, which is NaN if it has no critic.

        An agent that does not sample gives the probabilities of temperature 1.
        """
        logits, values = self._legal_logits(turns, rating=True)
        chances = chances_with_calls(turns, softmax(logits, self.temperature or 1))
        return chances, np.full(len(turns), np.nan, np.float32) if values is None else values

    def probabilities(self, view: View) -> dict[str, float]:
        """How likely it is to make each legal move."""
        logits = self._legal_logits(self._turns_of(view, 0), rating=True)[0].astype(float)
        if self.temperature:
            chances = softmax(logits, self.temperature)[0]
        else:
            chances = (np.arange(logits.size) == logits.argmax()).astype(float)
        return dict(zip(view.legal_moves(), chances[view.legal_actions()].tolist(), strict=True))

    def _turns_of(self, view: View, key: int) -> Turns:
        require_turn(view)
        first = all(turn.seat != view.seat for turn in view.history)
        return Turns.of_view(view, key % (1 << 63), first, self.observation)

    def _check_mix(self, mix: Sequence[Rules]) -> None:
        for rules in mix:
            require_shown(rules, kind_named(self.observation))

    def _check_actions(self, count: int, mix: Sequence[Rules]) -> None:
        """For a network whose actions are not known until it has run."""

    def _legal_logits(self, turns: Turns, rating: bool) -> tuple[Array, Array | None]:
        """A logit for each of the deck's moves, with minus infinity for the illegal ones."""
        if is_new := turns.rules != self._checked:
            self._check_mix(turns.rules)
        with torch.no_grad():
            outputs, values = self._forward(turns, rating)
        logits = outputs.float().numpy(force=True)
        if is_new:
            self._check_actions(logits.shape[1], turns.rules)
            self._checked = turns.rules
        actions: Any = Actions.counted(logits.shape[1])
        if actions.with_calls:
            plain, called = np.hsplit(logits, 2)
            logits = np.where(calls_due(turns)[:, : actions.moves], called, plain)

        legal = np.full((len(turns), len(actions.deck.moves)), -np.inf, np.float32)
        rows, moves = np.divmod(np.flatnonzero(turns.masks[:, : actions.moves] != 0), actions.moves)
        if np.isnan(chosen := logits[rows, moves]).any():
            raise ValueError(f"{self.name} gave NaN for a legal move")
        legal[rows, moves] = np.nan_to_num(chosen)  # However low, a legal move beats the others.
        return legal, values


@contextmanager
def evaluating(network: torch.nn.Module) -> Iterator[None]:
    """Dropout and batch statistics are off within, and each layer then has its own mode back."""
    # A frozen TorchScript module has no modes.
    training = [layer for layer in network.modules() if getattr(layer, "training", False)]
    for layer in training:
        layer.training = False
    try:
        yield
    finally:
        for layer in training:
            layer.training = True


def softmax(logits: Array, temperature: float) -> Array:
    with np.errstate(over="ignore"):
        below_best = (logits - logits.max(axis=1, keepdims=True)) / max(temperature, 1e-30)
    weights = np.exp(below_best)
    return weights / weights.sum(axis=1, keepdims=True)
