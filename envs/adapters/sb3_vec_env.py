"""A batch of tables as a Stable-Baselines3 `VecEnv`."""

import secrets
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ..batch import Batch
from ..checks import whole_number
from ..engine.episodes import Status
from ..engine.state import Array
from .render import METADATA, checked_render_mode, render


class TableVecEnv(VecEnv):
    """Many tables in one compiled call. A finished table deals again in the same step."""

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.rules = batch.rules
        self.action_names = batch.action_names
        self.render_mode = checked_render_mode(render_mode)
        super().__init__(batch.size, batch.observation_space, batch.action_space)
        self.metadata = dict(METADATA)
        self._lengths = np.zeros(batch.size, np.int64)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the whole batch at the next reset.

        SB3 would give table n the seed + n, and runs with seeds 0 and 1 would share their deals.
        """
        checked = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self._seeds = [checked] * self.num_envs
        return self._seeds

    def reset(self) -> Array:
        if self._seeds[0] is not None:
            self.batch.seed(self._seeds[0])
        self._reset_seeds()
        self._reset_options()
        self._lengths[:] = 0
        step = self.batch.reset()
        self.reset_infos = [{"action_mask": mask} for mask in step.masks]
        return step.observations

    def step_async(self, actions: Array) -> None:
        self._orders = self.batch.orders_for(actions)

    def step_wait(self) -> VecEnvStepReturn:
        step = self.batch.advance(self._orders)
        finished = step.outcomes["status"] != Status.PLAYING.value
        self._lengths += 1
        tables = np.flatnonzero(finished)
        endings = (step.outcomes[tables].tolist(), self._lengths[tables].tolist())
        last_seen = step.observations[tables]
        self._lengths[tables] = 0
        self.batch.deal_again(finished, step)

        infos: list[dict[str, Any]] = [{"action_mask": mask} for mask in step.masks]
        for table, outcome, length, seen in zip(tables.tolist(), *endings, last_seen, strict=True):
            reward, points, status, won = outcome
            infos[table] |= {
                "points": points,
                "won": won,
                "illegal": status == Status.FORFEITED,
                "terminal_observation": seen,
                "TimeLimit.truncated": status == Status.TRUNCATED,
                "episode": {"r": reward, "l": length},  # What SB3's Monitor would add.
            }
        if self.render_mode == "human":
            self.render()
        return step.observations, step.outcomes["reward"].astype(np.float32), finished, infos

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.masks()

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the tables have no method {method_name!r}")
        if method_name == "render":
            return [
                render(self.batch.view(n), self.render_mode) for n in self._get_indices(indices)
            ]
        return list(self.batch.masks()[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the tables share their attributes, so set one for all of them")
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        # Our infos carry `episode`, which is all that SB3 asks of a Monitor.
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode in ("ansi", "human"):
            frames = self.env_method("render")
            return "\n\n".join(frames) if self.render_mode == "ansi" else None
        return super().render(mode)

    def close(self) -> None:
        """There is nothing to release."""
