"""A Stable-Baselines3 or sb3-contrib model, or its policy alone, as an agent."""

import gc
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete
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
from .normalisers import changing_wrappers, normalised, spaces_behind
from .raw import Traces, changed_by, require_raw
from .spaces import MASK, Spaces, parts_in

_PLAYERS = (ActorCriticPolicy, MaskableActorCriticPolicy, DQNPolicy, QRDQNPolicy)


class SB3Agent(ModelAgent):
    """It reads the model anew for each batch, so it plays as the model has learnt by then.

    A recurrent one is asked at forced moves too, unless its environment skipped them.
    """

    def __init__(
        self,
        name: str,
        model: BaseAlgorithm | BasePolicy,
        temperature: float = 0.0,
        seed: int | None = None,
        normaliser: object = None,
    ) -> None:
        self.model, self.normaliser = model, normaliser
        with at(name):
            seen, actions = self.policy.observation_space, self.policy.action_space
            if not isinstance(actions, Discrete):
                raise ValueError(
                    "it was not trained on a wildsuit environment: its actions are not Discrete"
                )
            self._spaces = spaces_behind(normaliser, parts_in(seen), int(actions.n))
            if not isinstance(self.policy, _PLAYERS):
                raise ValueError(f"{type(self.policy).__name__} is no actor-critic or Q policy")
            if normaliser is None:
                _require_raw(model, self.policy, self._spaces)
            self._recurrent = isinstance(self.policy, RecurrentActorCriticPolicy)
            skips = not self._recurrent or getattr(actions, "skip_forced", False)
            for owner in (model, self.policy):
                skips = flag("skip_forced", getattr(owner, "skip_forced", skips))
        super().__init__(name, self._spaces.kind.name, skips, temperature, seed)
        # The hidden state and the cell of the actor, then of the critic: (4, layers, slots, units).
        self._memory = torch.empty(0, 0, 0, 0)

    @property
    def policy(self) -> Any:
        policy = self.model.policy if isinstance(self.model, BaseAlgorithm) else self.model
        return getattr(policy, "_orig_mod", policy)  # What torch.compile has wrapped.

    def _check_mix(self, mix: Sequence[Rules]) -> None:
        for rules in mix:
            self._spaces.actions.check_rules(self.name, rules)
        super()._check_mix(mix)
        players = max(rules.players for rules in mix)
        if self._spaces.players not in (players, None):
            raise ValueError(
                f"{self.name} was trained at a table of {self._spaces.players} players, "
                f"and cannot play at one of {players}"
            )

    def _forward(self, turns: Turns, rating: bool) -> tuple[torch.Tensor, Array | None]:
        policy, normaliser = self.policy, self.normaliser
        if normaliser is None and isinstance(self.model, BaseAlgorithm):
            normaliser = self.model.get_vec_normalize_env()
        seen, _ = policy.obs_to_tensor(normalised(normaliser, self._spaces, turns))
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
            larger = torch.zeros(4, layers, turns.slot_count, units, dtype=torch.float32)
            if known:
                larger[:, :, :known] = self._memory
            self._memory = larger
        slots = torch.from_numpy(turns.slots)
        before = self._memory[:, :, slots]
        before[:, :, torch.from_numpy(turns.first)] = 0

        memory = before.to(policy.device).contiguous()
        actor, critic = tuple(memory[:2]), tuple(memory[2:])
        starts = memory.new_zeros(len(turns))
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


def model_of(given: Any) -> Any:
    """The live model that has this policy, or else what was given. Only it knows its wrappers."""
    if isinstance(given, BaseAlgorithm):
        return given
    models = (each for each in gc.get_objects() if BaseAlgorithm in type(each).__mro__)
    return next((model for model in models if vars(model).get("policy") is given), given)


def _q_values(policy: Any, seen: Any) -> torch.Tensor:
    if isinstance(policy, QRDQNPolicy):
        return policy.quantile_net(seen).mean(dim=1)
    return policy.q_net(seen)


def _require_raw(model: Any, policy: BasePolicy, spaces: Spaces) -> None:
    """Refuse a model that is not shown here what it saw in training."""
    last: Any = None
    had_vec_normalize = False
    if isinstance(model, BaseAlgorithm):
        for env in getattr(model.env and model.env.unwrapped, "envs", [])[:1]:
            if wrapper := next(changing_wrappers(env), None):
                raise changed_by(wrapper)
        if model.get_vec_normalize_env():  # It is applied, so what counts is what it is given.
            last = model._last_original_obs
        else:
            last, original = model._last_obs, model._last_original_obs
            # Off-policy algorithms keep the original in any case.
            had_vec_normalize = original is not None and not hasattr(model, "buffer_size")
            if last is None and not had_vec_normalize:
                last = original
    if last is not None:
        named = last if isinstance(last, dict) else {"": last}
        last = {name: [array] for name, array in named.items() if name != MASK}
    box = policy.observation_space
    bounds = (box.low[0], box.high[0]) if isinstance(box, Box) else None
    require_raw(Traces(last, bounds, had_vec_normalize), spaces)
