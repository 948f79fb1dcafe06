"""The environments as users make them: by id, with opponents and house rules as keywords."""

from typing import TYPE_CHECKING, Any

from .agents.loader import load_agent
from .envs.adapters.gymnasium_env import GymEnv
from .envs.adapters.gymnasium_vector import GymVectorEnv
from .envs.adapters.one_seat import Opponents
from .envs.batches.learner import KEYWORDS, LearnerBatch
from .envs.observations.kinds import kind_named
from .envs.rules import Rules, make_rules, split_keywords
from .envs.utils.checks import one_of
from .registration import ENVIRONMENTS

if TYPE_CHECKING:
    from .envs.adapters.sb3_vec_env import SB3VecEnv

_KEYWORDS = ("game", "opponent", "partner", "render_mode", "seat", *KEYWORDS)


class SingleEnv(GymEnv):
    """What `gymnasium.make` returns for a `-v0` id."""

    version = 0

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        super().__init__(_opponents(self.version, 1, **keywords), render_mode)


class SingleEnvV1(SingleEnv):
    version = 1


class VectorEnv(GymVectorEnv):
    """What `gymnasium.make_vec` returns for a `-v0` id."""

    version = 0

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        opponents = _opponents(self.version, num_envs, **keywords)
        super().__init__(opponents, render_mode, max_episode_steps)


class VectorEnvV1(VectorEnv):
    version = 1


def make_sb3_vec_env(
    id: str,
    n_envs: int = 1,
    *,
    seed: int | None = None,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    **keywords: Any,
) -> "SB3VecEnv":
    """One compiled batch as a Stable-Baselines3 `VecEnv`. It takes `gymnasium.make`'s keywords."""
    from .envs.adapters.sb3_vec_env import SB3VecEnv  # Brings torch with it.

    game, version = ENVIRONMENTS[one_of("environment id", id, ENVIRONMENTS)]
    opponents = _opponents(version, n_envs, **{"game": game} | keywords)
    opponents.batch.seed(seed)
    return SB3VecEnv(opponents.batch, opponents, render_mode, max_episode_steps)


def _opponents(
    version: int,
    size: int,
    /,
    game: str | Rules = "crazy-eights",
    opponent: Any = "heuristic",
    partner: Any = None,
    **keywords: Any,
) -> Opponents:
    options, house_rules = split_keywords(keywords, _KEYWORDS)
    if version == 0 and kind_named(options.setdefault("observation", "v0")).name != "v0":
        raise ValueError(f"observation={options['observation']!r} needs a -v1 id")
    batch = LearnerBatch([make_rules(game, **house_rules)], size, v0_actions=not version, **options)
    return Opponents(batch, load_agent, opponent, partner)
