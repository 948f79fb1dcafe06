"""Who has won a finished game or match, and what it pays."""

from ..compiler.jit import compiled, inline
from . import piles
from .seats import on_one_side, partner_of
from .state import NOBODY, Lead, Rulebook, Struct, Table

POINTS_PER_REWARD = 100
MAX_SCORELESS = 100  # After so many games in a row that pay nothing, a match goes to its leader.


@compiled
def lowest_hand(rules: Rulebook, table: Table) -> int:
    """The seat whose hand is worth least, or nobody if another side's is worth the same."""
    winner, least = NOBODY, 1 << 30
    for seat in range(rules.players):
        value = piles.value(rules, table.hands[seat])
        if value < least:
            winner, least = seat, value
        elif value == least and not (winner != NOBODY and on_one_side(rules, winner, seat)):
            winner = NOBODY
    return winner


@compiled
def points(rules: Rulebook, table: Table, seat: int) -> int:
    """Each loser pays the winner what its hand is worth beyond the winner's."""
    winner = table.public.winner
    if winner == NOBODY:
        return 0
    least, total = piles.value(rules, table.hands[winner]), 0
    for loser in range(rules.players):
        if (seat == winner or seat == loser) and not on_one_side(rules, winner, loser):
            total += piles.value(rules, table.hands[loser]) - least
    return total if seat == winner else -total


@inline
def has_won(rules: Rulebook, winner: int, seat: int) -> bool:
    return winner != NOBODY and on_one_side(rules, winner, seat)


@inline
def win_reward(rules: Rulebook, winner: int, seat: int) -> float:
    if winner == NOBODY:
        return 0.0
    return 1.0 if on_one_side(rules, winner, seat) else -1.0 / (rules.sides - 1)


@inline
def points_reward(own: int, partners: int) -> float:
    """Partners get the mean of their points. Without teams, a seat is its own partner."""
    return (own + partners) / (2 * POINTS_PER_REWARD)


@compiled
def reward(rules: Rulebook, table: Table, seat: int, for_wins: bool) -> float:
    """The seat's reward for a finished game. Both kinds sum to zero over the table."""
    if for_wins:
        return win_reward(rules, table.public.winner, seat)
    own = points(rules, table, seat)
    return points_reward(own, points(rules, table, partner_of(rules, seat)) if rules.teams else own)


@inline
def side_tally(rules: Rulebook, score: Struct, seat: int) -> int:
    return score.tally[seat] + rules.teams * score.tally[partner_of(rules, seat)]


@compiled
def add_game(rules: Rulebook, score: Struct, winner: int, winnings: int) -> None:
    """Put a finished game on a match's score, which then says who leads the next."""
    if winner != NOBODY:
        score.tally[winner] += winnings
    score.scoreless = 0 if winnings else score.scoreless + 1
    if rules.lead == Lead.ROTATE:
        score.leader = (score.leader + 1) % rules.players
    elif rules.lead == Lead.WINNER and winner != NOBODY:
        score.leader = winner

    if score.target and winnings and side_tally(rules, score, winner) >= score.target:
        score.over, score.winner = True, winner
    elif score.target and score.scoreless == MAX_SCORELESS:
        score.over, score.winner, most = True, NOBODY, -1
        for seat in range(rules.sides):
            tally = side_tally(rules, score, seat)
            if tally >= most:
                score.winner = seat if tally > most else NOBODY
                most = tally
