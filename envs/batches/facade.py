"""`Facade`: what every environment over a `LearnerBatch` does alike."""

import copy
from collections.abc import Iterable
from typing import Any, Self

from ..rules.house_rules import RULES
from .learner import KEYWORDS, LearnerBatch
from .render import checked_render_mode, render

# Python would let these be set, and the tables would play on as before.
FIXED = frozenset({*KEYWORDS, *RULES, "game", "seat", "max_episode_steps", "action_names", "rules"})
SEATED = frozenset({"opponent", "opponents", "partner"})


class Facade:
    batch: LearnerBatch
    render_mode: str | None

    @property
    def action_names(self) -> list[str]:
        return list(self.batch.action_names)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in FIXED:
            raise AttributeError(f"{name} is fixed when the environment is made: make another")
        if name in SEATED and not hasattr(type(self), name):
            takes_opponents = hasattr(self, "set_opponents")
            hint = "call set_opponents" if takes_opponents else "every seat is yours"
            raise AttributeError(f"there is no {name} to set: {hint}")
        super().__setattr__(name, checked_render_mode(value) if name == "render_mode" else value)

    def __copy__(self) -> Self:
        """Two environments that shared their tables would each lose track of them."""
        return copy.deepcopy(self)

    def _frames(self, tables: Iterable[int]) -> list[Any]:
        return [render(self.batch.view(table), self.render_mode) for table in tables]
