"""A `torch.nn.Module` from observations to logits, as an agent."""

from collections.abc import Sequence
from typing import Any

import torch

from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import Array
from wildsuit.envs.observations.kinds import kind_named
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import quoted

from .agent import ModelAgent, evaluating
from .spaces import Actions


class ModuleAgent(ModelAgent):
    """The module gets floats like its own weights, and returns logits or `(logits, values)`."""

    def __init__(
        self, name: str, module: torch.nn.Module, temperature: float = 0.0, seed: int | None = None
    ) -> None:
        kind = kind_named(getattr(module, "observation", "summary"))
        super().__init__(name, kind.name, getattr(module, "skip_forced", True), temperature, seed)
        self.module = module
        # A `forward` that a user wrote may keep what it has seen.
        self.memoryless = all(type(m).__module__.startswith("torch.nn.") for m in module.modules())

    def _forward(self, turns: Turns, rating: bool) -> tuple[torch.Tensor, Array | None]:
        like = next((each for each in self.module.parameters() if each.is_floating_point()), None)

        def as_tensor(array: Array) -> torch.Tensor:
            return torch.from_numpy(array).to(torch.empty(0) if like is None else like)

        seen = turns.observe(self.observation)
        if isinstance(seen, dict):
            given: Any = {name: as_tensor(part) for name, part in seen.items()}
        else:
            given = as_tensor(seen)
        try:
            with evaluating(self.module):
                outputs = self.module(given)
        except RuntimeError as error:  # As when its first layer is for another kind or table.
            raise ValueError(
                f"{self.name} failed on observation={self.observation!r} "
                f"for {max(rules.players for rules in turns.rules)} players: {error}"
            ) from error

        is_pair = isinstance(outputs, tuple | list) and len(outputs) == 2
        logits, values = outputs if is_pair else (outputs, None)
        rows = len(turns)
        if not (torch.is_tensor(logits) and logits.ndim == 2 and len(logits) == rows):
            raise ValueError(
                f"{self.name} must return logits of shape ({rows}, actions), not {_told(logits)}"
            )
        if not rating or values is None:
            return logits, None
        if not (torch.is_tensor(values) and values.shape in ((rows,), (rows, 1))):
            raise ValueError(
                f"{self.name} must return values of shape ({rows},), not {_told(values)}"
            )
        return logits, values.float().flatten().numpy(force=True)

    def _check_actions(self, count: int, mix: Sequence[Rules]) -> None:
        if not (actions := Actions.counted(count)):
            wanted = len(mix[0].deck.moves)
            raise ValueError(f"{self.name} gives {count} logits, but there are {wanted} actions")
        for rules in mix:
            actions.check_rules(self.name, rules)


def _told(output: Any) -> str:
    return str(tuple(output.shape)) if torch.is_tensor(output) else quoted(output)
