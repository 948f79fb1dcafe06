"""The policy that we train: one small network, applied to each legal move.

For every move it gives a logit and the reward expected after it. So the critic shares all its
features with the actor, and a position is worth the average of its moves under the policy.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import rules_from_dict
from wildsuit.envs.rules.rulebook import rulebook

from ..networks import features
from ..networks.network import LOGIT, VALUE

_FIRST_RELUCTANCE = 4.0  # In logits.


@dataclass(frozen=True)
class Choices:
    """The legal moves of many positions, end to end. There are about four to a position."""

    positions: int
    rows: Tensor  # Each move's description,
    actions: Tensor  # its action,
    owners: Tensor  # and its position's number.

    def total(self, amounts: Tensor) -> Tensor:
        return amounts.new_zeros(self.positions).index_add(0, self.owners, amounts)

    def highest(self, amounts: Tensor) -> Tensor:
        """The greatest amount in each move's position."""
        tops = amounts.new_full([self.positions], -torch.inf)
        return tops.scatter_reduce_(0, self.owners, amounts, "amax").index_select(0, self.owners)


class MovePolicy(MaskableActorCriticPolicy):
    """A MaskablePPO policy. It finds the legal moves in the observation, so it needs no mask."""

    def __init__(self, *args: Any, rules: dict[str, Any], hidden: list[int], **kwargs: Any) -> None:
        self._rules, self._hidden = rules, hidden
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self._book = rulebook(rules_from_dict(self._rules))
        self.layers = nn.ModuleList(
            nn.Linear(*shape) for shape in pairwise([features.WIDTH, *self._hidden, 2])
        )
        for layer in self.layers:
            self.init_weights(layer, gain=0.01 if layer is self.layers[-1] else 1.0)
        if self._rules["draw_freely"]:
            self._start_reluctant_to_draw()
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    @torch.no_grad()
    def _start_reluctant_to_draw(self) -> None:
        """Players that draw at random never finish a game, and so never learn not to.

        The first unit of each layer is wired to tell whether a move is `draw`, the first input.
        """
        *hidden, last = (layer.get_parameter("weight") for layer in self.layers)
        for weight in hidden:
            weight[0] = 0
            weight[0, 0] = 1
        last[LOGIT, 0] = -_FIRST_RELUCTANCE

    def _get_constructor_parameters(self) -> dict[str, Any]:
        own = {"rules": self._rules, "hidden": self._hidden}
        return super()._get_constructor_parameters() | own

    def choices(self, observations: Array | Tensor) -> Choices:
        if isinstance(observations, Tensor):
            observations = observations.cpu().numpy()
        seen = np.ascontiguousarray(observations, np.float32)
        if seen.shape[1:] != self.observation_space.shape:
            raise ValueError(f"expected observations of shape {self.observation_space.shape}")
        counts = np.empty(len(seen), np.int64)
        features.count_all(self._book, seen, counts)
        owners = np.repeat(np.arange(len(seen)), counts)
        actions, rows = np.empty_like(owners), np.empty((len(owners), features.WIDTH), np.float32)
        features.describe_all(self._book, seen, actions, rows)
        tensors = (torch.from_numpy(array).to(self.device) for array in (rows, actions, owners))
        return Choices(len(seen), *tensors)

    def rate(self, choices: Choices) -> tuple[Tensor, Tensor]:
        """Each move's log-probability and value."""
        activations = choices.rows
        *hidden, last = self.layers
        for layer in hidden:
            activations = layer(activations).relu_()
        # Two long rows are far quicker to multiply, and to pick from, than many short ones.
        outputs = torch.addmm(last.bias[:, None], last.weight, activations.T)  # type: ignore[index, arg-type]
        logits = outputs[LOGIT] - choices.highest(outputs[LOGIT].detach())
        normaliser = choices.total(logits.exp()).log().index_select(0, choices.owners)
        return logits - normaliser, outputs[VALUE]

    def act(self, choices: Choices, noise: Tensor | float) -> tuple[Tensor, Tensor, Tensor]:
        """Actions, values and log-probabilities. With Gumbel noise, the actions are samples."""
        log_probs, values = self.rate(choices)
        scores = log_probs + noise
        places = torch.arange(len(scores), device=scores.device)
        best = torch.where(scores == choices.highest(scores), places, 0)
        chosen = best.new_zeros(choices.positions).scatter_reduce_(0, choices.owners, best, "amax")
        return choices.actions[chosen], choices.total(log_probs.exp() * values), log_probs[chosen]

    # The rest is what MaskablePPO asks of a policy.

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices = self.choices(obs)
        noise = 0.0 if deterministic else -torch.empty_like(choices.rows[:, 0]).exponential_().log()
        actions, values, log_probs = self.act(choices, noise)
        return actions, values[:, None], log_probs

    def evaluate_actions(
        self, obs: Tensor | Choices, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        choices = obs if isinstance(obs, Choices) else self.choices(obs)
        log_probs, values = self.rate(choices)
        taken = (choices.actions == actions.index_select(0, choices.owners)).to(values.dtype)
        entropy = -choices.total(log_probs.exp() * log_probs)
        return choices.total(values * taken), choices.total(log_probs * taken), entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.forward(obs, deterministic=True)[1]

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        choices = self.choices(obs)
        logits = choices.rows.new_full((choices.positions, self.action_space.n), -1e8)  # type: ignore[attr-defined]
        logits[choices.owners, choices.actions] = self.rate(choices)[0]
        return self.action_dist.proba_distribution(logits)
