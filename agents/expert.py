"""`Expert`: the search, with the network that suits the game and the objective."""

from typing import Self

import numpy as np

from wildsuit.envs.agent import CompiledAgent
from wildsuit.envs.checks import one_of, quoted, whole_number
from wildsuit.envs.rules import Rules

from .compiled.layers import aligned
from .compiled.playout import PLAN, PLAN_BYTES
from .compiled.search import search
from .shipped import fitting_bot

SIMULATIONS = 2000
MAX_SIMULATIONS = 1_000_000


class Expert(CompiledAgent):
    """Searches over the hands that opponents may hold. A seed reproduces its moves."""

    def __init__(
        self,
        rules: Rules,
        objective: str = "win",
        simulations: int = SIMULATIONS,
        seed: int | None = None,
    ) -> None:
        self.rules = rules
        self.objective = one_of("objective", objective, ("win", "points"))
        simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        guide = fitting_bot(rules, self.objective)
        plan = np.array(
            [(self.objective == "win", guide is not None, simulations, 2, 0.5, 1.0, 4.0)], PLAN
        )
        network = guide.packed().tobytes() if guide else b""
        settings = aligned(plan.tobytes().ljust(PLAN_BYTES, b"\0") + network)
        super().__init__("expert", search, settings, seed)

    @classmethod
    def from_options(cls, text: str, rules: Rules, seed: int | None) -> Self:
        """From what follows `expert:`, as in `objective=points,simulations=500`."""
        options = {}
        for option in filter(str.strip, text.split(",")):
            name, equals, value = option.partition("=")
            if not equals:
                raise ValueError(
                    f"expert's options look like objective=points, not {quoted(option)}"
                )
            options[one_of("expert option", name, ("objective", "simulations"))] = value.strip()
        count = options.get("simulations", str(SIMULATIONS))
        simulations = int(count) if count.isdecimal() and len(count) < 20 else count
        return cls(rules, options.get("objective", "win"), simulations, seed)  # type: ignore[arg-type]

    def check_rules(self, rules: Rules) -> None:
        if rules.deck is not self.rules.deck:
            raise ValueError(
                f"expert was loaded for {self.rules.game} and cannot play {rules.game}"
            )
