"""The kinds of decision, by what differs between two moves."""

from wildsuit.envs.game_state.history import OFFERS
from wildsuit.envs.game_state.view import View
from wildsuit.envs.rules.cards import CATCH

DECISIONS = {
    "wild": "whether to spend a wild",
    "suit": "which suit to name",
    "card": "which other card to lay",
    "draw": "whether to play at all",
    "answer": "to stack, take or challenge",
    "swap": "whether to swap, and with whom",
    "offer": "to add to a set or jump in",
    "call": "to call, or catch a missed call",
}


def kind_of(view: View, played: str | int, better: str | int) -> str:
    """Which of `DECISIONS` the mover took otherwise. Both moves are legal in its view."""
    (action, called), rules = view.read_move(played), view.rules
    moves = rules.deck.moves[action], rules.deck.moves[view.read_move(better)[0]]
    cards = [move.card for move in moves if move.card]
    if called != view.call_is_due(action) or any(move.name == CATCH for move in moves):
        return "call"
    if view.phase in OFFERS:
        return "offer"
    if view.phase == "swap":
        return "swap"
    both_name = all(move.named_suit for move in moves)
    if both_name and cards[0].rank == cards[1].rank and moves[0].named_suit != moves[1].named_suit:
        return "suit"
    if view.pending_penalty:
        return "answer"
    if len(cards) < 2:
        return "draw"
    if any(card.wild for card in cards):
        return "wild"
    hands_move = {rules.effect_of(card) in ("swap", "rotate") for card in cards}
    return "swap" if len(hands_move) > 1 else "card"
