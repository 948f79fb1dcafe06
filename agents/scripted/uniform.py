"""`Uniform`: the `random` yardstick, with the probabilities that it plays by."""

from wildsuit.envs.agent_api.agent import CompiledAgent, require_turn
from wildsuit.envs.game_state.view import View

from .baselines import random


class Uniform(CompiledAgent):
    def __init__(self, seed: int | None = None) -> None:
        super().__init__("random", random, seed=seed)

    def probabilities(self, view: View) -> dict[str, float]:
        """Each legal move, without the call, and how often it is chosen."""
        require_turn(view)
        moves = view.legal_moves()
        return dict.fromkeys(moves, 1 / len(moves))
