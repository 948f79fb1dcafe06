"""What the ids make: the environments of `envs`, with a loader for the agents that users name."""

from typing import TYPE_CHECKING, Any

from .agents.loader import load_for_mix
from .envs.adapters.base import wants_text
from .envs.adapters.gymnasium_env import GymEnv
from .envs.adapters.gymnasium_text import TextEnv, TextVectorEnv
from .envs.adapters.gymnasium_vector import GymVectorEnv
from .envs.utils.checks import one_of
from .registration import ENVIRONMENTS

if TYPE_CHECKING:
    from .envs.adapters.sb3_vec_env import SB3VecEnv


def make_env(**keywords: Any) -> GymEnv:
    return (TextEnv if wants_text(keywords) else GymEnv)(load_for_mix, **keywords)


vars(make_env)["metadata"] = GymEnv.metadata  # `gymnasium.make` looks here for the render modes.


def make_vector_env(**keywords: Any) -> GymVectorEnv:
    return (TextVectorEnv if wants_text(keywords) else GymVectorEnv)(load_for_mix, **keywords)


def make_sb3_vec_env(
    id: str, n_envs: int = 1, *, seed: int | None = None, **keywords: Any
) -> "SB3VecEnv":
    """One compiled batch as a Stable-Baselines3 `VecEnv`. It takes `gymnasium.make`'s keywords."""
    from .envs.adapters.sb3_vec_env import SB3VecEnv  # Brings torch with it.

    game = ENVIRONMENTS[one_of("environment id", id, ENVIRONMENTS)]
    return SB3VecEnv(load_for_mix, n_envs, seed, keywords.pop("game", game), **keywords)
