"""Crazy Eights and UNO as reinforcement-learning environments.

Names are imported on first use, so that `wildsuit --help` does not wait for Numba or torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .envs.utils.version import RELEASE
from .registration import register_with_gymnasium

if TYPE_CHECKING:
    from .agents.arena.cluster import Cluster as Cluster
    from .agents.arena.evaluate import evaluate as evaluate
    from .agents.arena.result import Interrupted as Interrupted
    from .agents.arena.tournament import tournament as tournament
    from .agents.beliefs.beliefs import sample_hands as sample_hands
    from .agents.benchmark.score import score as score
    from .agents.diagnosis.diagnose import diagnose as diagnose
    from .agents.experiments.exploit import exploit as exploit
    from .agents.experiments.exploitability import exploitability as exploitability
    from .agents.experiments.sweep import sweep as sweep
    from .agents.loader import RulesWarning as RulesWarning
    from .agents.loader import load_agent as load_agent
    from .agents.networks.sb3_policies import sb3_policy as sb3_policy
    from .agents.search.advice import advise as advise
    from .agents.search.review import review as review
    from .agents.suite.tasks import benchmark_task as benchmark_task
    from .environments import make_sb3_vec_env as make_sb3_vec_env
    from .envs.adapters.openspiel import openspiel_agent as openspiel_agent
    from .envs.adapters.openspiel import openspiel_game as openspiel_game
    from .envs.adapters.pettingzoo_aec import pettingzoo_env as pettingzoo_env
    from .envs.adapters.tables import make_tables as make_tables
    from .envs.agent_api.failure import AgentFailure as AgentFailure
    from .envs.agent_api.text_agent import TextAgent as TextAgent
    from .envs.files.record import Record as Record
    from .envs.files.rules_file import load_rules as load_rules
    from .envs.game_state.view import IllegalMove as IllegalMove
    from .envs.game_state.view import View as View
    from .envs.games.game import Game as Game
    from .envs.games.match import Match as Match
    from .envs.games.position import position as position
    from .envs.observations.kinds import observation_slices as observation_slices
    from .envs.rules import Rules as Rules
    from .envs.rules import make_rules as make_rules

__version__ = RELEASE

_HOMES = {
    "AgentFailure": "envs.agent_api.failure",
    "Cluster": "agents.arena.cluster",
    "Game": "envs.games.game",
    "IllegalMove": "envs.game_state.view",
    "Interrupted": "agents.arena.result",
    "Match": "envs.games.match",
    "Record": "envs.files.record",
    "Rules": "envs.rules.house_rules",
    "RulesWarning": "agents.loader",
    "TextAgent": "envs.agent_api.text_agent",
    "View": "envs.game_state.view",
    "advise": "agents.search.advice",
    "benchmark_task": "agents.suite.tasks",
    "diagnose": "agents.diagnosis.diagnose",
    "evaluate": "agents.arena.evaluate",
    "exploit": "agents.experiments.exploit",
    "exploitability": "agents.experiments.exploitability",
    "load_agent": "agents.loader",
    "load_rules": "envs.files.rules_file",
    "make_rules": "envs.rules.house_rules",
    "make_sb3_vec_env": "environments",
    "make_tables": "envs.adapters.tables",
    "observation_slices": "envs.observations.kinds",
    "openspiel_agent": "envs.adapters.openspiel",
    "openspiel_game": "envs.adapters.openspiel",
    "pettingzoo_env": "envs.adapters.pettingzoo_aec",
    "position": "envs.games.position",
    "review": "agents.search.review",
    "sample_hands": "agents.beliefs.beliefs",
    "sb3_policy": "agents.networks.sb3_policies",
    "score": "agents.benchmark.score",
    "sweep": "agents.experiments.sweep",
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
