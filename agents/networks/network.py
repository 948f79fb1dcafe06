"""A network as a player."""

import math

import numpy as np

from wildsuit.envs.compiler.intrinsics import lowest, scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine.options import list_moves
from wildsuit.envs.engine.piles import copies
from wildsuit.envs.engine.rng import fraction
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, Array, Known, Pile, Public, Rulebook, record

from .features import MOVE_WIDTH, WIDTH, describe_turn
from .layers import WORKSPACE, forward, header_at
from .objective import Objective
from .overrides import EVERYTHING, always_catch, override_unlearnt
from .simd import SLAB

LOGIT, VALUE = 0, 1  # A network's outputs.
_OUTPUTS = 2 * MAX_LEGAL_MOVES
_ROWS = MAX_LEGAL_MOVES * WIDTH + SLAB
RATING = record(move="i8", logit="f8", value="f8")  # `value` is the reward that it expects.


def network(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, key: int, address: int
) -> int:
    """The move that the network rates highest or, at a temperature, a sample."""
    room, temperature = scratch(MAX_LEGAL_MOVES, RATING), header_at(address).temperature
    if temperature == 0:
        legal = without_repeats(rules, hand, legal)
    ratings = room[: rate_moves(rules, public, hand, known, legal, address, room)]
    if temperature == 0:
        return ratings[favourite(ratings)].move
    to_probabilities(ratings, temperature)
    return ratings[sampled(ratings, key)].move


@inline
def without_repeats(rules: Rulebook, hand: Pile, legal: int) -> int:
    """The options, less each wild that differs from the one before only in its printed suit.

    It would get the same ratings, so it is never the favourite.
    """
    wilds = legal & rules.wilds
    while wilds & wilds - 1:
        first, wilds = lowest(wilds), wilds & wilds - 1
        if _traits(rules, hand, first) == _traits(rules, hand, lowest(wilds)):
            legal &= ~(1 << lowest(wilds))
    return legal


@inline
def _traits(rules: Rulebook, hand: Pile, card: int) -> tuple[int, ...]:
    held = copies(hand, card)
    return rules.rank[card], rules.value[card], rules.effect[card], rules.penalty[card], held


@inline
def sampled(ratings: Array, key: int) -> int:
    """The place of a rating, drawn after `to_probabilities`."""
    mark = fraction(key)
    for place in range(len(ratings)):
        mark -= ratings[place].logit
        if mark < 0:
            return place
    return favourite(ratings)


@kernel
def rate_views(
    address: int, books: Array, book_of: Array, views: Array, chances: Array, values: Array
) -> None:
    """Fill in the legal moves' probabilities, and each position's value under them."""
    room, temperature = scratch(MAX_LEGAL_MOVES, RATING), header_at(address).temperature
    for row in range(len(views)):
        view, rules = views[row], books[book_of[row]]
        count = rate_moves(rules, view.public, view.hand, view.known, view.options, address, room)
        to_probabilities(room[:count], temperature if temperature else 1.0)
        for place in range(count):
            chances[row, room[place].move] = room[place].logit
            values[row] += room[place].logit * room[place].value


@inline
def to_probabilities(ratings: Array, temperature: float) -> None:
    """Put each move's probability in place of its logit."""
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
    address = _suited(rules, public, address)
    header, moves = header_at(address), scratch(MAX_LEGAL_MOVES, np.int64)
    moves = moves[: list_moves(rules, legal, moves)]
    ratings, hidden = room[: len(moves)], scratch(WORKSPACE, np.float32)
    for place in range(len(ratings)):
        ratings[place].move = moves[place]
    rows, edition = scratch(_ROWS, np.float32), header.edition
    describe_turn(rules, public, hand, known, legal, header.objective, edition, moves, rows)
    rate_rows(address, rows, hidden, ratings)
    if header.learnt != EVERYTHING:
        override_unlearnt(rules, public, hand, legal, header.learnt, ratings)
    always_catch(rules, public, hand, legal, ratings)
    return len(ratings)


@inline
def _suited(rules: Rulebook, public: Public, address: int) -> int:
    """The first network of a chain that is for these rules and this aim, or else the last."""
    header = header_at(address)
    in_a_match = header.objective == Objective.MATCH and public.score.target > 0
    while header.next_offset and (
        header.for_matches != in_a_match or header.play_key != rules.play_key
    ):
        address += header.next_offset
        header = header_at(address)
    return address


@inline
def rate_rows(address: int, rows: Array, hidden: Array, ratings: Array) -> None:
    """Fill in the logits and values of one turn's moves. `hidden` is the network's workspace."""
    outputs = scratch(_OUTPUTS, np.float32)
    forward(address, rows, len(ratings), MOVE_WIDTH, hidden, outputs)
    for place in range(len(ratings)):
        ratings[place].logit = outputs[2 * place + LOGIT]
        ratings[place].value = outputs[2 * place + VALUE]


@inline
def favourite(ratings: Array) -> int:
    """The place of the rating with the highest logit."""
    best = 0
    for place in range(1, len(ratings)):
        if ratings[place].logit > ratings[best].logit:
            best = place
    return best
