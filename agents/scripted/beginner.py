"""An opponent for a first game, or for a child."""

import random

from wildsuit.envs.agent_api.agent import require_turn
from wildsuit.envs.game_state.view import View
from wildsuit.envs.rules.cards import CATCH

FORGETS_THE_CALL = 0.3


class Beginner:
    """Spends its wilds first, leaves suits that it is short of, and sometimes forgets the call."""

    name = "beginner"
    calls = memoryless = True

    def __init__(self, seed: int | None = None) -> None:
        self._random = random.Random(seed)

    def reseed(self, number: int) -> None:
        self._random.seed(number)

    def choose(self, view: View) -> str:
        require_turn(view)
        deck, actions = view.rules.deck, view.legal_actions()
        suits = [card.suit for card in map(deck.card, view.hand) if not card.wild]

        def appeal(action: int) -> tuple[float, ...]:
            move, whim = deck.moves[action], self._random.random()
            if move.card is None:
                return 0, move.name not in (CATCH, "challenge"), whim
            return 1, move.card.wild, -suits.count(move.named_suit or move.card.suit), whim

        action, remembers = max(actions, key=appeal), self._random.random() >= FORGETS_THE_CALL
        return view.spelt(action, remembers and view.call_is_due(action))
