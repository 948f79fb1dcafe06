"""Crazy Eights and UNO as reinforcement-learning environments.

Names are imported on first use, so that `wildsuit --help` does not wait for NumPy and Numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .registration import register_with_gymnasium

if TYPE_CHECKING:
    from .agents.advice import advise as advise
    from .agents.arena.cluster import Cluster as Cluster
    from .agents.arena.exploit import exploit as exploit
    from .agents.arena.failure import AgentFailure as AgentFailure
    from .agents.arena.match import evaluate as evaluate
    from .agents.arena.result import Interrupted as Interrupted
    from .agents.arena.sweep import sweep as sweep
    from .agents.arena.tournament import tournament as tournament
    from .agents.loader import RulesWarning as RulesWarning
    from .agents.loader import load_agent as load_agent
    from .environments import make_sb3_vec_env as make_sb3_vec_env
    from .envs.game import Game as Game
    from .envs.position import position as position
    from .envs.record import Record as Record
    from .envs.rules import Rules as Rules
    from .envs.rules import make_rules as make_rules
    from .envs.rules_file import load_rules as load_rules
    from .envs.spaces import observation_slices as observation_slices
    from .envs.view import IllegalMove as IllegalMove
    from .envs.view import View as View
    from .envs.zoo import pettingzoo_env as pettingzoo_env

__version__ = "0.1.0"

_HOMES = {
    "AgentFailure": "agents.arena.failure",
    "Cluster": "agents.arena.cluster",
    "Game": "envs.game",
    "IllegalMove": "envs.view",
    "Interrupted": "agents.arena.result",
    "Record": "envs.record",
    "Rules": "envs.rules",
    "RulesWarning": "agents.loader",
    "View": "envs.view",
    "advise": "agents.advice",
    "evaluate": "agents.arena.match",
    "exploit": "agents.arena.exploit",
    "load_agent": "agents.loader",
    "load_rules": "envs.rules_file",
    "make_rules": "envs.rules",
    "make_sb3_vec_env": "environments",
    "observation_slices": "envs.spaces",
    "pettingzoo_env": "envs.zoo",
    "position": "envs.position",
    "sweep": "agents.arena.sweep",
    "tournament": "agents.arena.tournament",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wildsuit' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"wildsuit.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


register_with_gymnasium()
