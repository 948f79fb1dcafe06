"""`Expert`: the search, with the network that suits the game and the objective."""

from typing import Self

import numpy as np

from wildsuit.envs.agent import CompiledAgent
from wildsuit.envs.checks import one_of, quoted, whole_number
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import UNO

from ..networks.layers import aligned
from ..networks.shipped import shipped_bot, values_hold
from .rollout import PLAN, PLAN_BYTES
from .search import search
from .tells import WEIGHTS

SIMULATIONS = 4000  # Divided by the players, as each of them lengthens a playout.
LONG_PLAYOUT_COST = 2  # Of one that runs to the end of the game, with no value to cut it short.
MAX_SIMULATIONS = 1_000_000


class Expert(CompiledAgent):
    """Searches over the hands that opponents may hold. A seed reproduces its moves.

    `simulations` is the most playouts for one move. A clear choice takes fewer.
    """

    def __init__(
        self,
        rules: Rules,
        objective: str = "win",
        simulations: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.rules = rules
        self.objective = one_of("objective", objective, ("win", "points"))
        guide = shipped_bot(rules, self.objective)
        trusted = values_hold(guide, rules, self.objective)
        if simulations is None:
            simulations = SIMULATIONS // rules.players // (1 if trusted else LONG_PLAYOUT_COST)
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)

        tells = tuple(weights[rules.deck.name == UNO.name] for weights in WEIGHTS.values())
        plan = np.array([(self.objective == "win", trusted, self.simulations, tells)], PLAN)
        settings = aligned(plan.tobytes().ljust(PLAN_BYTES, b"\0") + guide.packed().tobytes())
        super().__init__("expert", search, settings, seed)
        self.cost = 10 * self.simulations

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
            name = one_of("expert option", name, ("objective", "simulations"))
            if name in options:
                raise ValueError(f"expert's {name} is given twice")
            options[name] = value.strip()
        count = options.get("simulations")
        if count is not None and not (count.isdecimal() and len(count) < 20):
            raise ValueError(f"simulations must be a whole number, not {quoted(count)}")
        return cls(rules, options.get("objective", "win"), int(count) if count else None, seed)

    def check_rules(self, rules: Rules) -> None:
        if rules.deck.name != self.rules.deck.name:
            raise ValueError(
                f"expert was loaded for {self.rules.game} and cannot play {rules.game}"
            )
