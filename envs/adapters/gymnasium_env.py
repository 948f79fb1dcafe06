"""One table as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy import empty

from ..batch import FORFEITED, PLAYING, TRUNCATED, WAITING, Batch
from ..engine.episodes import DEAL, RESUME, advance_one
from ..engine.jit import entry_point
from ..engine.state import Array
from ..observations.spaces import checked_action
from .render import METADATA, checked_render_mode, render

_FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.int8)  # Looked up once, as is `empty`.


class TableEnv(gymnasium.Env[Array, Any]):
    """A learner against its opponents. docs/environments.md describes it."""

    metadata = METADATA

    def __init__(self, batch: Batch, render_mode: str | None = None) -> None:
        self.batch = batch
        self.rules = batch.rules
        self.render_mode = checked_render_mode(render_mode)
        self.action_names = batch.action_names
        self.action_space = batch.action_space
        self.observation_space = batch.observation_space
        self._width, self._actions = batch.width, len(batch.action_names)
        self._outcomes = batch.blank_step().outcomes
        self._playing = False
        self._engine: Callable[..., int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if seed is not None:
            super().reset(seed=seed)
            self.batch.seed(seed)
        self.batch.dealt = self._playing = True
        observation, _, _, _, info = self._advance(DEAL)
        return observation, info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no episode is in play: call reset() first")
        order = checked_action(action, self._actions)
        if self.batch.raises:
            self.batch.orders_for([order])
        return self._advance(order)

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for them."""
        return self.batch.masks()[0]

    def render(self) -> Any:
        return render(self.batch.view(0), self.render_mode)

    def _advance(self, order: int) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        batch = self.batch
        observation, mask = empty(self._width, _FLOAT), empty(self._actions, _BYTE)
        arguments = batch.setups, batch.episodes, order, observation, mask, self._outcomes
        if self._engine is None:
            self._engine = entry_point(advance_one, arguments)
        status = self._engine(*arguments)
        if status == WAITING:
            self._playing = False  # It stays so if the opponent raises.
            batch.advance(np.full(1, RESUME))
            self._playing = True
            return self._advance(RESUME)
        if self.render_mode == "human":
            self.render()
        if status == PLAYING:
            return observation, 0.0, False, False, {"action_mask": mask}
        return self._last_step(observation, mask)

    def _last_step(
        self, observation: Array, mask: Array
    ) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        self._playing = False
        reward, points, status, won = self._outcomes.item(0)
        info = {"action_mask": mask, "points": points, "won": won, "illegal": status == FORFEITED}
        return observation, reward, status != TRUNCATED, status == TRUNCATED, info
