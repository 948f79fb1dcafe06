"""A batch of tables as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..batch import FORFEITED, PLAYING, TRUNCATED, Batch
from ..engine.episodes import DEAL
from ..engine.state import Array
from .render import METADATA, checked_render_mode, render


class TableVectorEnv(VectorEnv[Array, Array, Array]):
    """Many tables in one compiled call. A finished table deals again on its next step."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.rules = batch.rules
        self.num_envs = batch.size
        self.render_mode = checked_render_mode(render_mode)
        self.action_names = batch.action_names
        self.single_action_space = batch.action_space
        self.single_observation_space = batch.observation_space
        self.action_space = batch_space(batch.action_space, batch.size)
        self.observation_space = batch_space(batch.observation_space, batch.size)
        self._finished = np.zeros(batch.size, bool)
        self._all_tables = ~self._finished

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError(
                "reset_mask is not supported: finished tables deal again by themselves"
            )
        if isinstance(seed, list | tuple):
            self.batch.seed_each(seed)
        elif seed is not None:
            super().reset(seed=seed)  # type: ignore[arg-type]
            self.batch.seed(self.np_random_seed)
        step = self.batch.reset()
        self._finished = np.zeros(self.num_envs, bool)
        return step.observations, self._info(step.masks)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        orders = self.batch.orders_for(actions, ignored=self._finished)
        np.putmask(orders, self._finished, DEAL)
        observations, masks, outcomes = self.batch.advance(orders)
        status = outcomes["status"].copy()
        self._finished = finished = status != PLAYING
        truncated = status == TRUNCATED
        info = self._info(masks)
        if np.count_nonzero(finished):
            info["points"], info["won"] = outcomes["points"].copy(), outcomes["won"].copy()
            info["illegal"] = status == FORFEITED
            for name in ("_points", "_won", "_illegal"):
                info[name] = finished.copy()
        return observations, outcomes["reward"].copy(), finished ^ truncated, truncated, info

    def action_masks(self) -> Array:
        """Which actions are legal now, a row for each table."""
        return self.batch.masks()

    def render(self) -> Any:
        return tuple(render(self.batch.view(n), self.render_mode) for n in range(self.num_envs))

    def _info(self, masks: Array) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {"action_mask": masks, "_action_mask": self._all_tables.copy()}
