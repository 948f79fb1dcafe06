"""What changes observations on their way to a model."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import DtypeObservation, FlattenObservation, NormalizeObservation
from stable_baselines3.common.vec_env import VecNormalize

from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.observations.kinds import Observations
from wildsuit.envs.utils.checks import quoted

from .spaces import MASK, Part, Parts, Spaces


def own_function(normaliser: object) -> Callable[[Turns], Observations] | None:
    """The normaliser, if it is a function of the user's."""
    if normaliser is None or isinstance(normaliser, VecNormalize | NormalizeObservation):
        return None
    if not callable(normaliser):
        raise ValueError(
            "a normaliser is a VecNormalize, a NormalizeObservation or a function from turns to "
            f"observations, not {quoted(normaliser)}"
        )
    return normaliser


def spaces_behind(normaliser: object, parts: Parts, action_count: int) -> Spaces:
    """Those of the environment within the normaliser, for a model that reads these parts."""
    if isinstance(normaliser, NormalizeObservation):  # It makes floats of `compact`.
        if inner := next(changing_wrappers(normaliser.env), None):
            raise ValueError(f"{inner} lies within the normaliser: pass a function that does both")
        dtype = str(normaliser.env.observation_space.dtype)
        parts = {name: Part(part.shape, dtype) for name, part in parts.items()}
    return Spaces.of(parts, action_count, any_parts=bool(own_function(normaliser)))


def normalised(normaliser: Any, spaces: Spaces, turns: Turns) -> Observations:
    """What the model is to read. The normaliser's statistics stay as they are."""
    if function := own_function(normaliser):
        return function(turns)
    seen = spaces.observe(turns)
    if isinstance(normaliser, NormalizeObservation):
        moments = normaliser.obs_rms
        return np.float32((seen - moments.mean) / np.sqrt(moments.var + normaliser.epsilon))
    return seen if normaliser is None else normaliser.normalize_obs(seen)


def changing_wrappers(env: Any) -> Iterator[str]:
    """The names of the wrappers round this environment that may change an observation's numbers."""
    while isinstance(env, gymnasium.Wrapper):
        spaces = env.env.observation_space, env.observation_space
        had, has = (MASK in getattr(space, "spaces", ()) for space in spaces)
        harmless = has > had or isinstance(env, DtypeObservation | FlattenObservation)
        if isinstance(env, gymnasium.ObservationWrapper) and not harmless:
            yield type(env).__name__
        env = env.env
