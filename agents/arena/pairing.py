"""`Pairing`: two agents and the deals that they play."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wildsuit.envs.agent import answers_in_batches, is_compiled
from wildsuit.envs.batch import Batch, Entrant
from wildsuit.envs.engine.batch import DEAL, RESULT
from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules import Rules

_TABLES = 1024  # For an agent that answers in batches. Its `slot_count` never changes.


@dataclass(frozen=True)
class Pairing:
    """The challenger plays each deal from each side, and the opponent fills the other seats.

    Cards and the agents' random numbers follow from the two streams and the deal's number, so a
    deal is the same anywhere.
    """

    challenger: Entrant
    opponent: Entrant
    rules: Rules
    deal_stream: int
    agent_stream: int
    target: int | None = None  # With one, a deal is a whole match.

    @property
    def compiled(self) -> bool:
        """Whether the engine can play whole games without coming back to Python."""
        return is_compiled(self.challenger.agent) and is_compiled(self.opponent.agent)

    @property
    def batched(self) -> bool:
        return answers_in_batches(self.challenger.agent) or answers_in_batches(self.opponent.agent)

    def play(self, deals: range, wanted: Callable[[], bool] = lambda: True) -> Array:
        """The challenger's `results[deal, side]`, unless they are no longer wanted."""
        rules = self.rules
        # Otherwise one table, so that an agent that keeps state meets its games in a fixed order.
        batch = Batch([rules], _TABLES if self.batched else 1, self.target)
        ours = rules.side_of(0)
        batch.seat_agents(
            [self.challenger if n in ours else self.opponent for n in range(rules.players)]
        )
        batch.episodes["deal_stream"] = self.deal_stream
        batch.episodes["agent_stream"] = self.agent_stream
        results, setup = np.zeros((len(deals), rules.sides), RESULT), batch.setup
        setup["results"], setup["deals_again"] = (results.ctypes.data, results.size), True
        setup["first_deal"], setup["shuffled_deal"] = deals.start, -1
        batch.run(np.full(batch.size, DEAL), wanted=wanted)
        return results
