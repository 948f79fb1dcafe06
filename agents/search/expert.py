"""`Expert`: the search, with the shipped networks and beliefs."""

import numpy as np

from wildsuit.envs.agent_api.interruptible import InterruptibleAgent
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import one_of, whole_number

from ..networks.bot import Bot
from ..networks.layers import aligned, chained
from ..networks.objective import Objective
from ..networks.shipped import shipped_networks
from .beliefs import shipped_beliefs
from .rollout import PLAN, PLAN_BYTES
from .search import search

SIMULATIONS = 4000  # Divided by the players, as each of them lengthens a playout.
PATIENCE = 16_000  # Divided likewise. A longer search moves to a thread that Ctrl-C can stop.
MAX_SIMULATIONS = 1_000_000


class Expert(InterruptibleAgent):
    """Searches over the hands that opponents may hold. A seed reproduces its moves.

    `simulations` is the most playouts for one move. A clear choice takes fewer. To `win` is to
    win the match if there is one, unless `for_match` is off. `guide` stands in for the shipped
    networks.
    """

    def __init__(
        self,
        rules: Rules,
        objective: str = "win",
        simulations: int | None = None,
        seed: int | None = None,
        *,
        for_match: bool = True,
        guide: Bot | None = None,
    ) -> None:
        self.rules = rules
        self.objective = one_of("objective", objective, ("win", "points"))
        if simulations is None:
            simulations = SIMULATIONS // rules.players
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)

        aim = Objective.MATCH if for_match else Objective.GAME
        aim = Objective.POINTS if self.objective == "points" else aim
        networks = (chained([guide.packed(0, aim)]) if guide else shipped_networks(aim)).tobytes()
        patience = PATIENCE // rules.players
        plan = np.array([(patience, aim, self.simulations, PLAN_BYTES + len(networks))], PLAN)
        block = plan.tobytes().ljust(PLAN_BYTES, b"\0") + networks + shipped_beliefs().tobytes()
        super().__init__("expert", search, aligned(block), seed)
        self.cost = 25 * self.simulations
