"""Builds a saved model's policy again, from classes that are known and the zip's tensors."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box, Dict, Discrete
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor
from torch.overrides import TorchFunctionMode

from wildsuit.agents.networks.sb3_policies import sb3_policy
from wildsuit.envs.files.schema import parse_json
from wildsuit.envs.utils.checks import quoted
from wildsuit.envs.utils.messages import error_text

from .normalisers import spaces_behind
from .raw import require_raw
from .sb3_zip import SavedModel, class_name


def _by_name(classes: Iterable[type]) -> dict[str, type]:
    return {f"{each.__module__}.{each.__qualname__}": each for each in classes}


_STOCK = (PPO, MaskablePPO, RecurrentPPO, DQN, QRDQN)  # A2C and TRPO have PPO's policies.
_ACTIVATIONS = (
    "CELU ELU GELU Hardsigmoid Hardswish Hardtanh Identity LeakyReLU LogSigmoid Mish PReLU ReLU "
    "ReLU6 SELU SiLU Sigmoid Softplus Softsign Tanh Tanhshrink"
)
_CLASSES = {
    "activation_fn": ("activation", _by_name(getattr(torch.nn, n) for n in _ACTIVATIONS.split())),
    "features_extractor_class": (
        "features extractor",
        _by_name([FlattenExtractor, CombinedExtractor]),
    ),
}
_ONLY_FOR_TRAINING = ("optimizer_class", "optimizer_kwargs")
_PASS_THE_MODEL = "so load the model in Python, and pass that as the agent"


def rebuild(saved: SavedModel, normaliser: object) -> BasePolicy:
    """The policy, or a `ValueError` that says why it cannot play."""
    options = _options(saved)
    spaces = spaces_behind(normaliser, saved.parts, saved.action_count)
    if normaliser is None:
        require_raw(saved.traces, spaces)
    actions, boxes = Discrete(saved.action_count), _boxes(saved)
    policy_class = _policy_class(saved)
    if not all(np.isfinite(tensor).all() for tensor in saved.tensors.values()):
        raise ValueError("it holds NaN or infinite weights")
    # As pairs they stay in their saved order, in which the policy joins them.
    seen = boxes[""] if "" in boxes else Dict(list(boxes.items()))
    try:
        # Its first weights are drawn at random, which must not disturb the caller's numbers.
        with torch.random.fork_rng(devices=[]), _NoLargerThan(saved):
            policy = policy_class(seen, actions, _no_rate, **options).float()
        tensors = {name: torch.from_numpy(array) for name, array in saved.tensors.items()}
        policy.load_state_dict(tensors)
    except Exception as error:  # The keywords can be anything that JSON can hold.
        raise ValueError(
            f"its weights do not fit its policy_kwargs: {error_text(error)}"
        ) from error
    policy.skip_forced = saved.skip_forced
    policy.set_training_mode(False)
    return policy


def _boxes(saved: SavedModel) -> dict[str, Any]:
    """Of the shapes that it reads. Bounds do not change a network, so all have a hand's."""
    parts = saved.parts
    if not all(0 < len(shape) < 3 and 0 < math.prod(shape) < 10**6 for shape, _ in parts.values()):
        raise ValueError(f"it reads no rows that can be built again, {_PASS_THE_MODEL}")
    try:
        return {name: Box(0, 8, part.shape, np.dtype(part.dtype)) for name, part in parts.items()}
    except TypeError as error:
        raise ValueError(f"it reads no arrays of numbers: {error}") from error


def _policy_class(saved: SavedModel) -> Any:
    """A zip names the class's module in plain text. Its spaces and tensors tell the rest."""
    if saved.policy_module == sb3_policy.__module__:
        parts = {name.partition(".")[0] for name in saved.tensors}
        return sb3_policy(
            DQN if "q_net" in parts else RecurrentPPO if "lstm_actor" in parts else PPO
        )
    prefix = "Mlp" if "" in saved.parts else "MultiInput"
    stock = {
        f"a class in {policy.__module__}": policy
        for algorithm in _STOCK
        for alias, policy in algorithm.policy_aliases.items()
        if alias.startswith(prefix)
    }
    return _known("policy", f"a class in {saved.policy_module}", stock)


def _options(saved: SavedModel) -> dict[str, Any]:
    options = {n: value for n, value in saved.options.items() if n not in _ONLY_FOR_TRAINING}
    for name, value in options.items():
        if name in _CLASSES:
            what, classes = _CLASSES[name]
            options[name] = _known(what, class_name(value), classes)
        elif isinstance(value, str):
            options[name] = _with_plain_numbers(name, value)
    return options | {"optimizer_class": _no_optimiser}


def _with_plain_numbers(name: str, printed: str) -> Any:
    """A search over settings often gives NumPy's integers, which SB3 can only store as text."""
    text = re.sub(r"np\.u?int\d+\((\d+)\)", r"\1", printed)
    try:
        return parse_json(text.translate(str.maketrans("'()", '"[]')))
    except ValueError:
        raise ValueError(
            f"its {quoted(name)} is stored only as a pickle, which is not run"
        ) from None


def _known(what: str, name: str, classes: dict[str, type]) -> Any:
    if name not in classes:
        raise ValueError(
            f"it has a custom {what}, {quoted(name)}, and no code is run from a zip, "
            + _PASS_THE_MODEL
        )
    return classes[name]


def _no_rate(_progress: float) -> float:
    return 0.0


def _no_optimiser(*_: Any, **__: Any) -> None:
    """Making torch's first optimiser takes seconds."""


class _NoLargerThan(TorchFunctionMode):
    """Stops a network that outgrows the saved one while it is built, before memory is touched."""

    def __init__(self, saved: SavedModel) -> None:
        super().__init__()
        # Some policies make layers that they then replace.
        self._tensors = 4 * len(saved.tensors) + 100
        self._numbers = 4 * sum(tensor.size for tensor in saved.tensors.values()) + 10**7

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **kwargs or {})
        if func is torch.empty:
            self._tensors, self._numbers = self._tensors - 1, self._numbers - result.numel()
            if min(self._tensors, self._numbers) < 0:
                raise ValueError("they describe a far larger network")
        return result
