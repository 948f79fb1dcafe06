"""A network as a player."""

import math

import numpy as np

from wildsuit.envs.engine.jit import compiled, inline, kernel
from wildsuit.envs.engine.machine import scratch
from wildsuit.envs.engine.options import call_is_due, lays_a_card, list_moves
from wildsuit.envs.engine.rng import below
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_LEGAL_MOVES,
    MAY_CATCH,
    Array,
    Known,
    Phase,
    Pile,
    Public,
    Rulebook,
    record,
)
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.observations.summary import MAX_WIDTH as MAX_BYTES
from wildsuit.envs.observations.v0 import MAX_WIDTH

from ..scripted.heuristic import habitual_move
from . import features, features_v1
from .features import SURVEY
from .features_v1 import WIDTH
from .layers import WORKSPACE, forward, header_at, output

LOGIT, VALUE = 0, 1  # A move scorer's outputs.
HOARD = 10  # Cards.
RATING = record(move="i8", logit="f8", value="f8")  # `value` is the reward that it expects.


def network(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, key: int, address: int
) -> int:
    """The move that the network rates highest or, at a temperature, a sample."""
    room, temperature = scratch(MAX_LEGAL_MOVES, RATING), header_at(address).temperature
    ratings = room[: rate_moves(rules, public, hand, known, legal, address, room)]
    if temperature == 0:
        return ratings[favourite(ratings)].move
    _to_probabilities(ratings, temperature)
    mark = below(key, 1 << 22) / (1 << 22)
    for place in range(len(ratings)):
        mark -= ratings[place].logit
        if mark < 0:
            return ratings[place].move
    return ratings[favourite(ratings)].move


@kernel
def rate_views(
    address: int, books: Array, book_of: Array, views: Array, chances: Array, values: Array
) -> None:
    """Fill in the legal moves' probabilities, and each position's value under them."""
    room, temperature = scratch(MAX_LEGAL_MOVES, RATING), header_at(address).temperature
    for row in range(len(views)):
        view, rules = views[row], books[book_of[row]]
        count = rate_moves(rules, view.public, view.hand, view.known, view.options, address, room)
        _to_probabilities(room[:count], temperature if temperature else 1.0)
        for place in range(count):
            chances[row, room[place].move] = room[place].logit
            values[row] += room[place].logit * room[place].value


@inline
def _to_probabilities(ratings: Array, temperature: float) -> None:
    highest, total = ratings[favourite(ratings)].logit, 0.0
    for place in range(len(ratings)):
        ratings[place].logit = math.exp((ratings[place].logit - highest) / temperature)
        total += ratings[place].logit
    for place in range(len(ratings)):
        ratings[place].logit /= total


@compiled
def rate_moves(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, address: int, room: Array
) -> int:
    """Rate the legal moves, and return how many there are."""
    header, moves = header_at(address), scratch(MAX_LEGAL_MOVES, np.int64)
    ratings = room[: list_moves(rules, legal, moves)]
    for place in range(len(ratings)):
        ratings[place].move = moves[place]

    seen, old = scratch(MAX_BYTES, np.uint8), scratch(MAX_WIDTH, np.float32)
    if header.observation == summary.VERSION:
        summary.observe(rules, public, hand, known, legal, public.to_move, seen)
        features_v1.as_v0(rules, seen, old)
    else:
        v0.observe(rules, public, hand, public.to_move, legal, old)
    if header.scores_moves:
        _rate_by_features(rules, seen, old, address, ratings)
    else:
        _rate_by_observation(rules, public, old, address, ratings)

    unlearnt = not header.learnt_phases >> public.phase & 1
    if legal & MAY_CATCH or (unlearnt and public.phase == Phase.SWAP):
        _prefer(habitual_move(rules, public, hand, legal), ratings)
    elif legal & ~ANY_CARD and (unlearnt or (header.scores_moves and _is_hoarding(rules, public))):
        _prefer_cards(rules, ratings)
    return len(ratings)


@inline
def _is_hoarding(rules: Rulebook, public: Public) -> bool:
    """Large hands are strange to a network, and it might draw from an endless stock for ever."""
    return rules.draw_freely and rules.reshuffle and public.hand_sizes[public.to_move] >= HOARD


@inline
def _prefer(move: int, ratings: Array) -> None:
    """For a catch, which no opponent in training allows, and for a swap that was never learnt."""
    for place in range(len(ratings)):
        ratings[place].logit = -4.0 * (ratings[place].move != move)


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
def _rate_by_features(
    rules: Rulebook, seen: Array, old: Array, address: int, ratings: Array
) -> None:
    survey, row = scratch(1, SURVEY)[0], scratch(WIDTH, np.float32)
    hidden = scratch(WORKSPACE, np.float32)
    features.survey_position(rules, old, survey)
    for place in range(len(ratings)):
        rating = ratings[place]
        if header_at(address).observation == summary.VERSION:
            features_v1.describe(rules, seen, old, survey, rating.move, row)
        else:
            features.describe(rules, old, survey, rating.move, row[: features.WIDTH])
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
