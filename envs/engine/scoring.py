"""Who has won a finished game, and what it pays."""

from . import piles
from .jit import compiled
from .state import NOBODY, Rulebook, Table

POINTS_PER_REWARD = 100


@compiled
def lowest_hand(rules: Rulebook, table: Table) -> int:
    """The seat whose hand is worth least, or nobody if several are."""
    winner, least = NOBODY, 1 << 30
    for seat in range(rules.players):
        value = piles.value(rules, table.hands[seat])
        if value <= least:
            winner, least = seat if value < least else NOBODY, value
    return winner


@compiled
def points(rules: Rulebook, table: Table, seat: int) -> int:
    """Each loser pays the winner what its hand is worth beyond the winner's."""
    winner = table.public.winner
    if winner == NOBODY:
        return 0
    least = piles.value(rules, table.hands[winner])
    if seat != winner:
        return least - piles.value(rules, table.hands[seat])
    total = 0
    for loser in range(rules.players):
        total += piles.value(rules, table.hands[loser]) - least
    return total


@compiled
def reward(rules: Rulebook, table: Table, seat: int, for_wins: bool) -> float:
    """The seat's reward for a finished game. Both kinds sum to zero over the table."""
    winner = table.public.winner
    if not for_wins:
        return points(rules, table, seat) / POINTS_PER_REWARD
    if winner == NOBODY:
        return 0.0
    return 1.0 if seat == winner else -1.0 / (rules.players - 1)
