"""`Expert`: the search, with the network that suits the game and the objective."""

import numpy as np

from wildsuit.envs.agent import CompiledAgent
from wildsuit.envs.checks import one_of, whole_number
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

    def check_rules(self, rules: Rules) -> None:
        if rules.deck.name != self.rules.deck.name:
            raise ValueError(
                f"expert was loaded for {self.rules.game} and cannot play {rules.game}"
            )
