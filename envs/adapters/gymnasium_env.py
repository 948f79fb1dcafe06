"""One table as a Gymnasium environment."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy import empty

from ..agent_api.actions import checked_action
from ..batches.kernel import DEAL, RESUME, advance_one
from ..batches.learner import Step
from ..batches.render import METADATA
from ..compiler.jit import entry_point
from ..engine.episodes import Status
from ..engine.state import NOBODY, Array
from ..observations.kinds import Observations
from ..utils.checks import flag
from .base import BaseEnv, Games, Loader, seeding

# Looked up once, as is `empty`: an enum's lookups would be a tenth of a step.
_BYTE, _LEARNER, _OVER = np.dtype(np.int8), Status.LEARNER.value, Status.OVER.value
Transition = tuple[Observations, float, bool, bool, dict[str, Any]]


class GymEnv(BaseEnv, gymnasium.Env[Observations, Any]):
    """A learner against its opponents. docs/environments.md describes it."""

    metadata = METADATA
    np_random = seeding(gymnasium.Env.np_random)
    _keywords = (*BaseEnv._keywords, "full_info")

    def __init__(
        self,
        load: Loader,
        /,
        game: Games = "crazy-eights",
        full_info: bool = False,
        **keywords: Any,
    ) -> None:
        super().__init__(game, 1, keywords, load)
        self._full_info = flag("full_info", full_info)
        self._adds_more = self._full_info or self._with_mask
        self.observation_space, self.action_space = self._spaces()
        batch = self.batch
        batch.seed(self.np_random_seed)  # So that it repeats a run that was given no seed.
        batch.always_copy()  # One row is too little to be worth using again.
        self._width, self._dtype = batch.kind.width(batch.players), batch.kind.dtype
        self._actions, self._in_play, self._drawn_opponent = len(batch.action_names), False, 0
        # The batch's general path costs several times the move, so the usual keywords skip it.
        self._direct = not batch.kind.has_history and batch.illegal == "forfeit"
        self._direct &= batch.fewest_players == batch.players  # Or else rows need padding.
        self._engine: Callable[..., int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        if self.batch.busy:
            self.batch.refuse_second_call()
        if seed is not None:
            super().reset(seed=seed)
            self.batch.exclusively(self.batch.seed, seed)
        if self._direct and options is None:
            observation, _, _, _, info = self._call_engine(DEAL)
        else:
            observation, _, _, _, info = self._call_batch(self.batch.reset, options)
        self._in_play = True
        if not self._full_info:
            info.pop("illegal", None)
        info["opponent"] = self._drawn_opponent = self.batch.latest["opponent"].item()
        return observation, info

    def step(self, action: Any) -> Transition:
        if not self._in_play and not self.batch.busy:
            raise gymnasium.error.ResetNeeded("no episode is in play: call reset() first")
        if type(action) is not int or not 0 <= action < self._actions:
            action = checked_action(action, self._actions)
        return self._call_engine(action) if self._direct else self._call_batch(self._act, action)

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for them."""
        return self.batch.exclusively(self.batch.masks)[0]

    def state(self) -> Array:
        """Every hand, for a critic."""
        return super().state()[0]

    def render(self) -> Any:
        return self.batch.exclusively(self._frames, [0])[0]

    def _call_engine(self, order: int) -> Transition:
        batch = self.batch
        observation, mask = empty(self._width, self._dtype), empty(self._actions, _BYTE)
        engine = self._engine or self._find_engine(observation, mask)
        if batch.busy:
            batch.refuse_second_call()
        batch.busy = batch.dealt = True
        try:
            status = engine(batch.setups, order, observation, mask)
            if status != _LEARNER and status != _OVER:  # An opponent is slow, or in Python.
                step = batch.advance(np.full(1, RESUME))
                observation, mask = step.observations[0], step.masks[0]
        except BaseException:  # Ctrl-C too, which can find another seat to move.
            batch.dealt = self._in_play = False
            raise
        finally:
            batch.busy = False
        if status != _LEARNER or self._render_mode or self._adds_more:
            return self._transition(observation, mask)
        info = {"action_mask": mask, "opponent": self._drawn_opponent}
        return observation, 0.0, False, False, info

    def _find_engine(self, observation: Array, mask: Array) -> Callable[..., int]:
        self._engine = entry_point(advance_one, (self.batch.setups, DEAL, observation, mask))
        return self._engine

    def _call_batch(self, work: Callable[[Any], Step], argument: Any) -> Transition:
        try:
            seen, masks, _ = self.batch.exclusively(work, argument)
        finally:
            self._in_play &= self.batch.dealt
        if self.batch.kind.has_history:
            return self._transition({name: part[0] for name, part in seen.items()}, masks[0])
        return self._transition(seen[0], masks[0])

    def _act(self, action: int) -> Step:
        return self.batch.advance(self.batch.orders_for([action]))

    def _transition(self, observation: Observations, mask: Array) -> Transition:
        """Gymnasium's tuple, from the outcome that the engine has written."""
        outcome: Any = self.batch.outcomes.item(0)
        reward, points, opponent, _, done, won, winner, cut_short, illegal = outcome
        info = {"action_mask": mask, "opponent": opponent}
        if done:
            self._in_play = False
            info["points"], info["won"], info["winner"] = points, won, winner
        elif self._full_info:
            info["points"], info["won"], info["winner"] = 0, False, NOBODY
        if done or self._full_info or self.batch.illegal == "random":
            info["illegal"] = illegal
        if illegal:
            self.batch.warn_of_forfeits()
        if self._render_mode == "human":
            self.render()
        if self._with_mask:
            observation = self._shown(observation, mask)
        return observation, reward, done, cut_short, info
