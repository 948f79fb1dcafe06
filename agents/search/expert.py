"""`Expert`: the search, with the shipped networks and beliefs."""

import numpy as np

from wildsuit.envs.agent_api.agent import StatelessAgent
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, NOBODY
from wildsuit.envs.game_state.view import View
from wildsuit.envs.rules import Rules
from wildsuit.envs.utils.checks import one_of, whole_number

from ..beliefs.beliefs import Beliefs
from ..networks.bot import Bot
from ..networks.layers import aligned, chained
from ..networks.objective import Objective
from ..networks.shipped import shipped_networks
from . import search
from .rollout import PLAN, PLAN_BYTES, TRANSPOSITION, TRANSPOSITIONS

SIMULATIONS = 4000  # Divided by the players, as each of them lengthens a playout.
MAX_SIMULATIONS = 1_000_000
ROUND = 32  # Worlds between looks at which moves are still in the race. Ctrl-C is heard then too.
SWEEPS = 1  # Between two worlds. More would make them less alike, but cost more than a playout.


class Expert(StatelessAgent):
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
        super().__init__("expert", seed)
        self.rules = rules
        self.objective = one_of("objective", objective, ("win", "points"))
        if simulations is None:
            simulations = SIMULATIONS // rules.players
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)

        aim = Objective.MATCH if for_match else Objective.GAME
        aim = Objective.POINTS if self.objective == "points" else aim
        networks = chained([guide.packed(0, aim)]) if guide else shipped_networks(aim)
        plan = np.array([(aim, self.simulations)], PLAN).tobytes().ljust(PLAN_BYTES, b"\0")
        self.settings = aligned(plan + networks.tobytes())

    def move(self, view: View, key: int) -> int:
        if len(legal := view.legal_actions()) == 1:
            return legal[0]
        book, address, beliefs = view.book, self.settings.ctypes.data, Beliefs(view, key)
        room = np.zeros(MAX_LEGAL_MOVES, search.CANDIDATE)
        solved, count = search.begin(book, view.record, beliefs.worlds(1, SWEEPS), address, room)
        if solved != NOBODY:
            return solved
        candidates, rated = room[:count], np.zeros(TRANSPOSITIONS, TRANSPOSITION)
        racing, left = count, self.simulations
        while racing > 1 and (size := min(ROUND, left // racing)):
            left -= size * racing
            racing = search.race(book, beliefs.worlds(size, SWEEPS), address, candidates, rated)
        return search.winner(candidates)
