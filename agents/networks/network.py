"""A network as a player."""

import numpy as np

from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import scratch
from wildsuit.envs.engine.options import call_is_due, lays_a_card, list_moves
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_LEGAL_MOVES,
    MAY_CATCH,
    MAY_SWAP,
    Array,
    Known,
    Pile,
    Public,
    Rulebook,
    record,
)
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.v0 import MAX_WIDTH

from ..scripted.heuristic import habitual_move
from .features import SURVEY, WIDTH, describe, survey_position
from .layers import WORKSPACE, forward, header_at, output

LOGIT, VALUE = 0, 1  # A move scorer's outputs.
HOARD = 10  # Cards.
RATING = record(move="i8", logit="f8", value="f8")  # `value` is the reward that it expects.


def network(
    rules: Rulebook, public: Public, hand: Pile, _known: Known, legal: int, _: int, address: int
) -> int:
    """The move that the network rates highest."""
    ratings = scratch(MAX_LEGAL_MOVES, RATING)
    count = rate_moves(rules, public, hand, legal, address, ratings)
    return ratings[favourite(ratings[:count])].move


@compiled
def rate_moves(
    rules: Rulebook, public: Public, hand: Pile, legal: int, address: int, ratings: Array
) -> int:
    """Rate the legal moves, and return how many there are."""
    header = header_at(address)
    moves = scratch(MAX_LEGAL_MOVES, np.int64)
    ratings = ratings[: list_moves(rules, legal, moves)]
    for place in range(len(ratings)):
        ratings[place].move = moves[place]

    seen = scratch(MAX_WIDTH, np.float32)
    v0.observe(rules, public, hand, public.to_move, legal, seen)
    if header.scores_moves:
        _rate_by_description(rules, seen, address, ratings)
    else:
        _rate_by_observation(rules, public, seen, address, ratings)
    unlearnt = not header.learnt_phases >> public.phase & 1
    if legal & ~ANY_CARD and (unlearnt or (header.scores_moves and _is_hoarding(rules, public))):
        _prefer_cards(rules, ratings)
    if legal & (MAY_CATCH | MAY_SWAP):  # Its features cannot tell these from other moves.
        habit, highest = (
            habitual_move(rules, public, hand, legal),
            ratings[favourite(ratings)].logit,
        )
        for place in range(len(ratings)):
            ratings[place].logit = highest - (ratings[place].move != habit)
    return len(ratings)


@inline
def _is_hoarding(rules: Rulebook, public: Public) -> bool:
    """Large hands are strange to a network, and it might draw from an endless stock for ever."""
    return rules.draw_freely and rules.reshuffle and public.hand_sizes[public.to_move] >= HOARD


@inline
def _prefer_cards(rules: Rulebook, ratings: Array) -> None:
    """For choices that a network has not learnt: play a card, else draw.

    The list has cards first, then draw, pass and challenge.
    """
    cards = 0
    for place in range(len(ratings)):
        cards += lays_a_card(rules, ratings[place].move)
    usual = max(cards, 1)
    highest = ratings[favourite(ratings[:usual])].logit
    for place in range(usual, len(ratings)):
        ratings[place].logit = highest - 1


@inline
def _rate_by_description(rules: Rulebook, seen: Array, address: int, ratings: Array) -> None:
    survey, row = scratch(1, SURVEY)[0], scratch(WIDTH, np.float32)
    hidden = scratch(WORKSPACE, np.float32)
    survey_position(rules, seen, survey)
    for place in range(len(ratings)):
        rating = ratings[place]
        describe(rules, seen, survey, rating.move, row)
        forward(address, row, hidden)
        rating.logit, rating.value = output(address, hidden, LOGIT), output(address, hidden, VALUE)


@inline
def _rate_by_observation(
    rules: Rulebook, public: Public, seen: Array, address: int, ratings: Array
) -> None:
    hidden = scratch(WORKSPACE, np.float32)
    # A network from a larger table sees its missing opponents as zeros.
    for column in range(v0.width(rules.players), header_at(address).inputs):
        seen[column] = 0
    forward(address, seen, hidden)
    has_call_actions = header_at(address).outputs > rules.v0_move_count
    for place in range(len(ratings)):
        rating = ratings[place]
        called = has_call_actions and call_is_due(rules, public, rating.move)
        rating.logit = output(address, hidden, rating.move + called * rules.v0_move_count)
        rating.value = 0.0


@inline
def favourite(ratings: Array) -> int:
    """The place of the rating with the highest logit."""
    best = 0
    for place in range(1, len(ratings)):
        if ratings[place].logit > ratings[best].logit:
            best = place
    return best
