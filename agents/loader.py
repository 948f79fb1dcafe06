"""From an agent's name to the agent."""

import importlib
import inspect
import os
import re
import runpy
import sys
import warnings
from pathlib import Path
from typing import Any, TypeAlias

from wildsuit.envs.agent import Agent, CompiledAgent
from wildsuit.envs.checks import one_of, quoted
from wildsuit.envs.messages import error_text
from wildsuit.envs.rules import Rules, make_rules

from .networks.bot import Bot, NetworkAgent
from .networks.shipped import shipped_bot
from .scripted.baselines import random, simple
from .scripted.beginner import Beginner
from .scripted.heuristic import heuristic
from .search.expert import Expert

AgentSpec: TypeAlias = str | os.PathLike[str] | Agent

_HAND_WRITTEN = {"random": random, "simple": simple, "heuristic": heuristic}
BUILT_IN = ("beginner", *_HAND_WRITTEN, "trained", "expert")
_METHODS = "choose(view) or choose_batch(turns)"
BOT_FILE = "bot.safetensors"


class RulesWarning(UserWarning):
    """A bot plays under house rules other than those it was trained for."""


def load_agent(
    agent: AgentSpec,
    game: str | Rules = "crazy-eights",
    *,
    seed: int | None = None,
    **house_rules: Any,
) -> Agent:
    """The agent that a name, a path or `module:attribute` stands for. An agent stays as it is."""
    rules = make_rules(game, **house_rules)
    if not isinstance(agent, str | os.PathLike):
        return _users_agent(agent, quoted(agent))
    spec = os.fspath(agent)
    name, _, rest = spec.strip().partition(":")
    if isinstance(agent, str) and name.casefold() in BUILT_IN:
        return _built_in(name.casefold(), rest, rules, seed)
    if os.path.exists(spec) or isinstance(agent, os.PathLike):  # noqa: PTH110 (it never raises)
        return _network(spec, load_bot(spec, rules), rules)
    if names_code(spec):
        return _imported(*spec.strip().rsplit(":", 1))
    if re.search(r"[./\\]", spec):
        raise ValueError(f"{spec}: no such file or folder")
    return _built_in(one_of("agent", spec, BUILT_IN), "", rules, seed)


def load_bot(path: str | os.PathLike[str], rules: Rules | None = None) -> Bot:
    """The network in a bot file, a run's folder or a MaskablePPO zip.

    `rules` stand in for the house rules that a stock MaskablePPO does not store.
    """
    path = Path(path)
    if path.suffix.casefold() == ".zip" and not path.is_dir():
        from .networks.sb3_zip import read_zip  # Brings torch with it.

        return read_zip(path, rules or make_rules())
    if path.suffix.casefold() == ".py":
        raise ValueError(f"{path}: name the agent in it too, as in {path}:MyAgent")
    return Bot.load(path / BOT_FILE if path.is_dir() else path)


def names_code(spec: str) -> bool:
    """Whether loading this agent would import Python code, which a stored file must never cause."""
    source, _, attribute = spec.strip().rpartition(":")
    if source.casefold() in BUILT_IN or os.path.exists(spec):  # noqa: PTH110
        return False
    return bool(source) and all(part.isidentifier() for part in attribute.split("."))


def _built_in(name: str, options: str, rules: Rules, seed: int | None) -> Agent:
    if name == "expert":
        return Expert.from_options(options, rules, seed)
    if options:
        raise ValueError(f"{name} takes no options, but was given {quoted(options)}")
    if name == "beginner":
        return Beginner(seed)
    if name == "trained":
        return _network(name, shipped_bot(rules), rules, any_table=True)
    return CompiledAgent(name, _HAND_WRITTEN[name], seed=seed)


def _network(name: str, bot: Bot, rules: Rules, any_table: bool = False) -> NetworkAgent:
    agent = NetworkAgent(name, bot)
    agent.check_rules(rules)
    theirs, ours = bot.rules.as_dict(), rules.as_dict()
    differences = [
        f"{rule}={theirs[rule]} (here {ours[rule]})"
        for rule in rules.differences(bot.rules)
        if not (any_table and rule == "players") and rule != "lead"
    ]
    if differences:
        message = f"{name} was trained under other house rules: {', '.join(differences)}"
        warnings.warn(message, RulesWarning, stacklevel=3)
    return agent


def _imported(source: str, attribute: str) -> Agent:
    spec = f"{source}:{attribute}"
    if "" not in sys.path:
        sys.path.append("")  # The `wildsuit` command does not look in the current folder by itself.
    try:
        first, *others = attribute.split(".")
        if source.casefold().endswith(".py"):
            names = runpy.run_path(source)
        else:
            names = vars(importlib.import_module(source))
        if first not in names:
            raise AttributeError(f"{source} has no {first}")
        found = names[first]
        for name in others:
            found = getattr(found, name)
        if inspect.isclass(found) or (callable(found) and not isinstance(found, Agent)):
            found = found()
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {spec}: {error_text(error)}") from error
    return _users_agent(found, spec)


def _users_agent(agent: object, name: str) -> Agent:
    if inspect.isclass(agent) or not isinstance(agent, Agent):
        raise ValueError(f"{name} is not an agent: it must be an object with {_METHODS}")
    return agent
