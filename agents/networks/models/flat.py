"""A stored dense network from the `v0` observation to the actions of `v0`, as an agent."""

from collections.abc import Sequence

import numpy as np
import torch

from wildsuit.agents.networks.bot import Bot
from wildsuit.agents.networks.overrides import learnt_from_v0
from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import Array, Phase
from wildsuit.envs.observations import v0
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import PLAIN_MOVES

from .agent import ModelAgent
from .spaces import Actions

Layers = Sequence[tuple[Array, Array]]


class FlatAgent(ModelAgent):
    """A `flat` bot, or the actor and `critic` of a stock zip. Without a critic it expects 0."""

    def __init__(
        self, name: str, bot: Bot, temperature: float, seed: int | None, critic: Layers = ()
    ) -> None:
        super().__init__(name, "v0", True, temperature, seed)
        self.trained_for, self._bot, self._critic = bot.rules, bot, critic

    def _check_mix(self, mix: Sequence[Rules]) -> None:
        deck = self.trained_for.deck
        for rules in mix:
            Actions(deck, v0.ACTIONS[deck.name], False).check_rules(self.name, rules)

    def _forward(self, turns: Turns, rating: bool) -> tuple[torch.Tensor, Array | None]:
        # At a table of another size, missing opponents are zeros and further ones are left out.
        width = self._bot.layers[0][0].shape[1]
        seen = torch.from_numpy(np.pad(turns.observe("v0"), [(0, 0), (0, width)])[:, :width])
        values = np.zeros(len(turns), np.float32)
        if rating and self._critic:
            values = self._run(self._critic, seen)[:, 0].numpy()
        return self._run(self._bot.layers, seen), values

    def _run(self, layers: Layers, units: torch.Tensor) -> torch.Tensor:
        for depth, layer in enumerate(layers):
            units = getattr(torch, self._bot.activation)(units) if depth else units
            units = torch.nn.functional.linear(units, *map(torch.tensor, layer))
        return units

    def _legal_logits(self, turns: Turns, rating: bool) -> tuple[Array, Array | None]:
        """In a phase that it has not learnt it plays a card, else draws, as in overrides.py."""
        logits, values = super()._legal_logits(turns, rating)
        shown = turns.observe("v0")[:, v0.PHASE : v0.PHASE + v0.PHASES]
        phases = shown.astype(int) @ np.arange(Phase.DREW, Phase.DREW + v0.PHASES)
        unlearnt = learnt_from_v0(self.trained_for) >> phases & 1 == 0

        legal = logits > -np.inf
        usual = legal & (np.arange(legal.shape[1]) >= len(PLAIN_MOVES))
        usual[np.arange(len(usual)), legal.argmax(axis=1)] |= ~usual.any(axis=1)
        highest = np.where(usual, logits, -np.inf).max(axis=1, keepdims=True)
        return np.where(legal & ~usual & unlearnt[:, None], highest - 1, logits), values
