"""What a network plays for, and what a finished game pays towards that."""

import math
from enum import IntEnum

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.scoring import points, reward, side_tally
from wildsuit.envs.engine.state import MAX_SEATS, NOBODY, Array, Rulebook, Struct, Table

CARDS_LEFT = 3.5  # In a losing hand, typically.
# A race for points is a random walk, in which the square root of the distance has a fixed spread.
_LOGITS_PER_ROOT = 2.4
_MAX_GAIN = 4.0


class Objective(IntEnum):
    GAME = 0  # To win this game.
    POINTS = 1
    MATCH = 2  # To win the match or, without a target, this game.


@compiled
def payoff(rules: Rulebook, table: Table, seat: int, objective: int) -> float:
    """The seat's reward for a finished game that is not yet on the tally."""
    if objective == Objective.MATCH and table.public.score.target:
        return _match_gain(rules, table, seat)
    return reward(rules, table, seat, objective != Objective.POINTS)


@inline
def typical_winnings(rules: Rulebook) -> float:
    """About what one game pays its winner."""
    total = 0
    for card in range(len(rules.value)):
        total += rules.value[card] * rules.copies[card]
    return max(CARDS_LEFT * rules.players * total / rules.deck_size, 1.0)


@inline
def _match_gain(rules: Rulebook, table: Table, seat: int) -> float:
    """How far the game has moved the side's chance of the match. A typical win moves it by 1.

    This keeps one game as the unit of learning and of search, at one scale for every tally.
    """
    winner = table.public.winner
    if winner == NOBODY:
        return 0.0
    winnings = points(rules, table, winner)
    before, after, swing = match_chances(rules, table.public.score, seat, winner, winnings)
    return min(max((after - before) / (swing + 1e-9), -_MAX_GAIN), _MAX_GAIN)


@inline
def match_chances(
    rules: Rulebook, score: Struct, seat: int, winner: int, winnings: int
) -> tuple[float, float, float]:
    """The side's chance of the match before this result and after, and what a typical win adds."""
    typical = typical_winnings(rules)
    needs, ours = scratch(MAX_SEATS, np.float64)[: rules.sides], seat % rules.sides
    for side in range(rules.sides):
        needs[side] = (score.target - side_tally(rules, score, side)) / typical
    before = _chance(needs, ours, ours, 0.0)
    after = _chance(needs, ours, winner % rules.sides, winnings / typical)
    loss = 0.0
    for side in range(rules.sides):
        loss += (side != ours) * _chance(needs, ours, side, 1.0) / (rules.sides - 1)
    swing = (_chance(needs, ours, ours, 1.0) - loss) * (rules.sides - 1) / rules.sides
    return before, after, swing


@compiled
def _chance(needs: Array, ours: int, winner: int, winnings: float) -> float:
    """That our side wins the match, once the winner has these winnings too."""
    if winnings >= needs[winner]:
        return 1.0 * (winner == ours)
    own, odds = math.sqrt(needs[ours] + 1 - winnings * (winner == ours)), 0.0
    for side in range(len(needs)):
        root = math.sqrt(needs[side] + 1 - winnings * (side == winner))
        odds += math.exp(min(_LOGITS_PER_ROOT * (own - root), 30.0))
    return 1 / odds
