"""From an agent's name to the agent."""

import importlib
import inspect
import os
import re
import runpy
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from wildsuit.envs.agent_api.agent import Agent, CompiledAgent, name_of
from wildsuit.envs.files.disk import reading
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.utils.checks import one_of, quoted, whole_number
from wildsuit.envs.utils.messages import error_text

from .networks.bot import FLAT, Bot, NetworkAgent
from .networks.shipped import Trained
from .one_per_seat import OnePerSeat
from .scripted.baselines import simple
from .scripted.beginner import Beginner
from .scripted.heuristic import heuristic
from .scripted.uniform import Uniform
from .search.expert import Expert
from .spec import BOT_FILE, BUILT_IN, parse_spec, read_options

Model: TypeAlias = Any  # Of Stable-Baselines3 or torch, which are not imported until one is used.
AgentSpec: TypeAlias = str | os.PathLike[str] | Agent | Model

_HAND_WRITTEN = {"simple": simple, "heuristic": heuristic}
_METHODS = "choose(view) or choose_batch(turns)"
_SB3_CLASSES = (
    "stable_baselines3.common.base_class.BaseAlgorithm",
    "stable_baselines3.common.policies.BasePolicy",
)


class RulesWarning(UserWarning):
    """A bot plays under house rules other than those it was trained for."""


def load_agent(
    agent: AgentSpec,
    game: str | Rules = "crazy-eights",
    *,
    seed: int | None = None,
    normaliser: Any = None,
    **house_rules: Any,
) -> Agent:
    """The agent that a name, a path, `module:attribute` or a model stands for.

    An agent stays as it is, with its own seed. `normaliser` is for a Stable-Baselines3 model or
    zip: the `VecNormalize` or `NormalizeObservation` that it was trained behind, or a function from
    `turns` to the observations that it reads.
    """
    seed = None if seed is None else whole_number("seed", seed, 0)
    loaded = _load(agent, make_rules(game, **house_rules), seed, normaliser)
    if normaliser is not None and getattr(loaded, "normaliser", None) is not normaliser:
        raise ValueError(
            f"{name_of(agent)} takes no normaliser: "
            "that is for a model that Stable-Baselines3 trained, or its zip"
        )
    return loaded


def load_for_mix(
    spec: AgentSpec, mix: Sequence[Rules], *, seed: int | None = None, one_seat: bool = False
) -> Agent:
    """One agent for all these rules. `expert` searches as it does at the smallest table.

    Unless it is to have just `one_seat` in a game, a class or function makes an object for each.
    """
    smallest, players = min(mix, key=lambda r: r.players), max(rules.players for rules in mix)
    agent: Any = _load(spec, smallest, seed, None, 1 if one_seat or players == 2 else players)
    if agent is not spec and hasattr(agent, "trained_for"):
        foreign = (r for r in mix if _unlearnt(agent, r))
        if (rules := next(foreign, smallest)) is not smallest:
            _fitted(agent, rules)
    return agent


def _load(
    agent: AgentSpec, rules: Rules, seed: int | None, normaliser: Any, seats: int = 1
) -> Agent:
    if not isinstance(agent, str | os.PathLike):
        return _from_object(agent, "", "", rules, seed, normaliser)
    spec, name = parse_spec(agent), os.fspath(agent)
    if spec.built_in:
        return _built_in(spec.name, spec.options, rules, seed)
    if spec.file or isinstance(agent, os.PathLike):
        return _from_file(Path(spec.file or spec.name), name, spec.options, rules, seed, normaliser)
    if spec.is_code:
        found = _imported(spec.name, seats)
        return _from_object(found, name.strip(), spec.options, rules, seed, normaliser)
    if re.search(r"[./\\]", spec.name):
        raise ValueError(f"{spec.name}: no such file or folder")
    return _built_in(one_of("agent", spec.name, BUILT_IN), spec.options, rules, seed)


def load_bot(path: str | os.PathLike[str]) -> Bot:
    """The network in a bot file, a run's folder or a run's zip."""
    path = Path(path)
    if _is_zip(path):
        from .networks.models.zip_agent import zip_bot  # Brings torch with it.

        return zip_bot(path)
    if path.suffix.casefold() == ".py":
        raise ValueError(f"{path}: name the agent in it too, as in {path}:MyAgent")
    return Bot.load(path / BOT_FILE if path.is_dir() else path)


def _built_in(name: str, options: str, rules: Rules, seed: int | None) -> Agent:
    if name == "expert":
        return _expert(read_options(name, options, ("objective", "simulations")), rules, seed)
    if name in ("trained", "reference"):
        return _trained(name, read_options(name, options, ("temperature", "objective")), seed)
    read_options(name, options, ())
    if name == "beginner":
        return Beginner(seed)
    if name == "random":
        return Uniform(seed)
    return CompiledAgent(name, _HAND_WRITTEN[name], seed=seed)


def _expert(options: dict[str, str], rules: Rules, seed: int | None) -> Agent:
    count = options.get("simulations")
    if count is not None and not (count.isdecimal() and len(count) < 20):
        raise ValueError(f"simulations must be a whole number, not {quoted(count)}")
    return Expert(rules, options.get("objective", "win"), int(count) if count else None, seed)


def _trained(name: str, options: dict[str, str], seed: int | None) -> Agent:
    objective = one_of("objective", options.get("objective", "win"), ("win", "points"))
    return Trained(objective, _temperature(options), seed, name)


def _from_file(
    path: Path, name: str, options: str, rules: Rules, seed: int | None, normaliser: Any
) -> Agent:
    temperature = _temperature(read_options(str(path), options, ("temperature",)))
    if _is_zip(path):
        from .networks.models.zip_agent import zip_agent  # Brings torch with it.

        return _fitted(zip_agent(path, name, rules, temperature, seed, normaliser), rules)
    if (bot := load_bot(path)).architecture == FLAT:
        from .networks.models.flat import FlatAgent  # Brings torch with it.

        return _fitted(FlatAgent(name, bot, temperature, seed), rules)
    return _fitted(NetworkAgent(name, bot, temperature, seed), rules)


def _from_object(
    found: Any, name: str, options: str, rules: Rules, seed: int | None, normaliser: Any
) -> Agent:
    if isinstance(found, Agent) and not inspect.isclass(found):
        read_options(name, options, ())
        return found
    if not _is_model(found):
        raise ValueError(
            f"{name or quoted(found)} is not an agent: it must be an object with {_METHODS}, "
            "a Stable-Baselines3 model or a torch.nn.Module"
        )
    name = name or name_of(found)
    temperature = _temperature(read_options(name, options, ("temperature",)))
    if _is_one_of(getattr(found, "_orig_mod", found), _SB3_CLASSES):  # Also if compiled.
        from .networks.models.sb3_model import SB3Agent, model_of

        found = model_of(found) if normaliser is None else found
        return _fitted(SB3Agent(name, found, temperature, seed, normaliser), rules)
    from .networks.models.torch_module import ModuleAgent

    return _fitted(ModuleAgent(name, found, temperature, seed), rules)


def _is_model(found: object) -> bool:
    return _is_one_of(found, (*_SB3_CLASSES, "torch.nn.Module"))


def _is_one_of(found: object, classes: tuple[str, ...]) -> bool:
    """Whoever has made such an object has imported its library, so there is no need to here."""
    places = (each.rpartition(".") for each in classes)
    return any(isinstance(found, getattr(sys.modules.get(m), name, ())) for m, _, name in places)


def _is_zip(path: Path) -> bool:
    """Stable-Baselines3 adds no `.zip` to a name with a dot in it, such as `ppo_0.5`."""
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return False
    with reading(path), path.open("rb") as file:
        return path.suffix.casefold() == ".zip" or file.read(4) == b"PK\x03\x04"


def _temperature(options: dict[str, str]) -> float:
    text = options.get("temperature", "0")
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"temperature must be a number, not {quoted(text)}") from None


def _fitted(agent: Any, rules: Rules) -> Agent:
    """Refuse a network that cannot play here, and warn of one that learnt other rules."""
    agent.check_rules(rules)
    if not hasattr(agent, "trained_for") or getattr(agent, "is_generalist", False):
        return agent
    theirs, ours = agent.trained_for.as_dict(), rules.as_dict()
    differences = [f"{rule}={theirs[rule]} (here {ours[rule]})" for rule in _unlearnt(agent, rules)]
    if differences:
        message = f"{agent.name} was trained under other house rules: {', '.join(differences)}"
        warnings.warn(message, RulesWarning, stacklevel=5)
    return agent


def _unlearnt(agent: Any, rules: Rules) -> list[str]:
    """The house rules that differ from those it was trained under, but for who leads."""
    return [rule for rule in rules.differences(agent.trained_for) if rule != "lead"]


def _imported(spec: str, seats: int) -> object:
    source, attribute = spec.rsplit(":", 1)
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
        ready = isinstance(found, Agent) or _is_model(found)
        if inspect.isclass(found) or (callable(found) and not ready):
            make, found = found, found()
            # One that answers in batches has slots to keep its seats apart.
            if seats > 1 and hasattr(found, "choose") and not hasattr(found, "choose_batch"):
                found = OnePerSeat([found, *(make() for _ in range(seats - 1))])
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {spec}: {error_text(error)}") from error
    return found
