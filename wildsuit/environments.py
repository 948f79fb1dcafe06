"""The environments as users make them: by id, with opponents and house rules as keywords."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .agents.loader import AgentSpec, load_agent
from .envs.adapters.gymnasium_env import TableEnv
from .envs.adapters.gymnasium_vector import TableVectorEnv
from .envs.batch import Batch
from .envs.checks import one_of
from .envs.rules import Rules, make_rules, split_keywords
from .registration import GAMES

if TYPE_CHECKING:
    from .envs.adapters.sb3_vec_env import TableVecEnv

_BATCH_KEYWORDS = ("reward", "seat", "skip_forced", "illegal", "call", "threads")
_KEYWORDS = ("game", "opponent", "render_mode", *_BATCH_KEYWORDS)


class SingleEnv(TableEnv):
    """What `gymnasium.make` returns."""

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        super().__init__(_batch(1, **keywords), render_mode)


class VectorEnv(TableVectorEnv):
    """What `gymnasium.make_vec` returns."""

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **keywords: Any) -> None:
        super().__init__(_batch(num_envs, **keywords), render_mode)


def make_sb3_vec_env(
    id: str,
    n_envs: int = 1,
    *,
    seed: int | None = None,
    render_mode: str | None = None,
    **keywords: Any,
) -> "TableVecEnv":
    """One compiled batch as a Stable-Baselines3 `VecEnv`. It takes `gymnasium.make`'s keywords."""
    from .envs.adapters.sb3_vec_env import TableVecEnv  # Brings torch with it.

    keywords.setdefault("game", GAMES[one_of("environment id", id, GAMES)])
    batch = _batch(n_envs, **keywords)
    batch.seed(seed)
    return TableVecEnv(batch, render_mode)


def _batch(
    size: int,
    /,
    game: str | Rules = "crazy-eights",
    opponent: AgentSpec | Sequence[AgentSpec] = "heuristic",
    **keywords: Any,
) -> Batch:
    options, house_rules = split_keywords(keywords, _KEYWORDS)
    rules = make_rules(game, **house_rules)
    specs: Any = opponent if isinstance(opponent, list | tuple) else [opponent]
    return Batch(rules, size, [load_agent(spec, rules) for spec in specs], **options)
