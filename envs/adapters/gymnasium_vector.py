"""A batch of tables as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..batches.kernel import DEAL
from ..batches.learner import Step, checked_time_limit
from ..batches.render import METADATA
from ..engine.state import Array
from ..observations.kinds import Observations
from .base import SHARED_METHODS, BaseEnv, Games, Loader, seeding

Transition = tuple[Observations, Array, Array, Array, dict[str, Any]]
_ENDINGS = [(name, f"_{name}") for name in ("points", "won", "winner", "illegal")]


class GymVectorEnv(BaseEnv, VectorEnv[Observations, Array, Array]):
    """Many tables in one compiled call. A finished table deals again on its next step."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
    np_random = seeding(VectorEnv.np_random)

    def __init__(
        self,
        load: Loader,
        /,
        num_envs: int = 1,
        game: Games = "crazy-eights",
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        super().__init__(game, num_envs, keywords, load)
        self.batch.seed(self.np_random_seed)  # So that it repeats a run that was given no seed.
        self.num_envs = self.batch.size
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._limit = checked_time_limit(max_episode_steps)
        self._finished, self._steps = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, int)
        self._all_tables = ~self._finished

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        if isinstance(options, dict) and "reset_mask" in options:
            raise ValueError(
                "reset_mask is not supported: finished tables deal again by themselves"
            )
        return self.batch.exclusively(self._reset, seed, options)

    def step(self, actions: Array) -> Transition:
        return self.batch.exclusively(self._step, actions)

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.exclusively(self.batch.masks)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in Gymnasium's own vector environments, for the attributes that the tables share."""
        if name not in SHARED_METHODS:
            raise AttributeError(f"call takes one of {', '.join(SHARED_METHODS)}, not {name!r}")
        return (getattr(self, name)(*args, **kwargs),) * self.num_envs

    def render(self) -> Any:
        return tuple(self.batch.exclusively(self._frames, range(self.num_envs)))

    def _reset(self, seed: Any, options: Any) -> tuple[Observations, dict[str, Any]]:
        if isinstance(seed, list | tuple):
            self.batch.seed_each(seed)
        elif seed is not None:
            super().reset(seed=seed)
            self.batch.seed(self.np_random_seed)
        step = self.batch.reset(options)
        self._finished[:], self._steps[:] = False, 0
        return step.observations, self._info(step)

    def _step(self, actions: Array) -> Transition:
        batch, finished = self.batch, self._finished
        orders = batch.orders_for(actions, finished)
        np.putmask(orders, finished, DEAL)
        step = batch.advance(orders)
        outcomes, info = batch.latest, self._info(step)
        terminated, truncated = outcomes["done"].copy(), outcomes["out_of_moves"].copy()
        if np.count_nonzero(terminated):
            for name, present in _ENDINGS:
                info[name], info[present] = outcomes[name].copy(), terminated.copy()
        if batch.illegal == "random":
            info["illegal"], info["_illegal"] = outcomes["illegal"].copy(), ~finished
        if self._limit:
            self._steps[:] = (self._steps + 1) * ~finished
            truncated |= self._steps >= self._limit
        finished[:] = terminated | truncated if self._limit else terminated
        return step.observations, outcomes["reward"].copy(), terminated, truncated, info

    def _info(self, step: Step) -> dict[str, Any]:
        if self._render_mode == "human":
            self._frames(range(self.num_envs))
        return {
            "action_mask": step.masks,
            "_action_mask": self._all_tables.copy(),
            "opponent": self.batch.latest["opponent"].copy(),
            "_opponent": self._all_tables.copy(),
        }
