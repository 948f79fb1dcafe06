"""A Stable-Baselines3 or sb3-contrib model, or its policy alone, as an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy

from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import at, flag

from .agent import ModelAgent, evaluating
from .spaces import Part, Spaces

_PLAYERS = (ActorCriticPolicy, MaskableActorCriticPolicy, DQNPolicy, QRDQNPolicy)


class SB3Agent(ModelAgent):
    """It reads the model anew for each batch, so it plays as the model has learnt by then.

    A recurrent one is asked at forced moves too, unless the model has `skip_forced = True`.
    """

    def __init__(
        self,
        name: str,
        model: BaseAlgorithm | BasePolicy,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> None:
        self.model = model
        with at(name):
            self._spaces = _spaces_of(self.policy)
            if not isinstance(self.policy, _PLAYERS):
                raise ValueError(f"{type(self.policy).__name__} is no actor-critic or Q policy")
            self._recurrent = isinstance(self.policy, RecurrentActorCriticPolicy)
            skips = flag("skip_forced", getattr(model, "skip_forced", not self._recurrent))
        super().__init__(name, self._spaces.kind.name, skips, temperature, seed)
        # The hidden state and the cell of the actor, then of the critic: (4, layers, slots, units).
        self._memory = torch.empty(0, 0, 0, 0)

    @property
    def policy(self) -> Any:
        return self.model.policy if isinstance(self.model, BaseAlgorithm) else self.model

    def _check_mix(self, mix: Sequence[Rules]) -> None:
        for rules in mix:
            self._spaces.actions.check_rules(self.name, rules)
        super()._check_mix(mix)
        if (players := max(rules.players for rules in mix)) != self._spaces.players:
            raise ValueError(
                f"{self.name} was trained at a table of {self._spaces.players} players, "
                f"and cannot play at one of {players}"
            )

    def _forward(self, turns: Turns, rating: bool) -> tuple[torch.Tensor, Array | None]:
        policy, seen = self.policy, turns.observe(self.observation)
        if isinstance(self.model, BaseAlgorithm) and (scaler := self.model.get_vec_normalize_env()):
            seen = scaler.normalize_obs(seen)
        seen, _ = policy.obs_to_tensor(seen)
        with evaluating(policy):
            if self._recurrent:
                logits, values = self._remembering(policy, seen, turns, rating)
            elif isinstance(policy, DQNPolicy | QRDQNPolicy):
                logits, values = _q_values(policy, seen), None
            else:
                logits = policy.get_distribution(seen).distribution.logits
                values = policy.predict_values(seen) if rating else None
        return logits, None if values is None else values.flatten().numpy(force=True)

    def _legal_logits(self, turns: Turns, rating: bool) -> tuple[Array, Array | None]:
        logits, values = super()._legal_logits(turns, rating)
        # To a Q network, a position is worth its best legal move.
        return logits, logits.max(axis=1) if rating and values is None else values

    def _remembering(self, policy: Any, seen: Any, turns: Turns, rating: bool) -> Any:
        """The logits and values of an LSTM policy, each row with the memory of its slot."""
        layers, _, units = policy.lstm_hidden_state_shape
        if (known := self._memory.shape[2]) < turns.slot_count:
            larger = torch.zeros(4, layers, turns.slot_count, units)
            if known:
                larger[:, :, :known] = self._memory
            self._memory = larger
        slots = torch.from_numpy(turns.slots)
        before = self._memory[:, :, slots]
        before[:, :, torch.from_numpy(turns.first)] = 0

        memory = before.to(policy.device).contiguous()
        actor, critic = tuple(memory[:2]), tuple(memory[2:])
        starts = torch.zeros(len(turns), device=policy.device)
        distribution, actor = policy.get_distribution(seen, actor, starts)
        logits = distribution.distribution.logits
        if rating:
            return logits, policy.predict_values(seen, critic, starts)

        if policy.lstm_critic is None:
            critic = actor
        else:
            features = policy.extract_features(seen)
            features = features if policy.share_features_extractor else features[1]
            _, critic = policy.lstm_critic(features[None], critic)
        after = torch.stack([*actor, *critic]).cpu()
        if self.skip_forced:  # The terminal and `choose` ask at forced moves all the same.
            moves = len(self._spaces.actions.deck.moves)
            forced = torch.from_numpy(np.count_nonzero(turns.masks[:, :moves], axis=1) == 1)
            after[:, :, forced] = before[:, :, forced]
        self._memory[:, :, slots] = after
        return logits, None


def _q_values(policy: Any, seen: Any) -> torch.Tensor:
    if isinstance(policy, QRDQNPolicy):
        return policy.quantile_net(seen).mean(dim=1)
    return policy.q_net(seen)


def _spaces_of(policy: BasePolicy) -> Spaces:
    seen, actions = policy.observation_space, policy.action_space
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(
            "it was not trained on a wildsuit environment: its actions are not Discrete"
        )
    boxes = seen.spaces if isinstance(seen, spaces.Dict) else {"": seen}
    parts = {name: Part(box.shape or (), str(box.dtype)) for name, box in boxes.items()}
    return Spaces.of(parts, int(actions.n))
