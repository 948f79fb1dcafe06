"""What a card's worth is judged by: the table before it is taken, and the card's traits there.

After any change here, run benchmarks/fit_luck.py.
"""

import math

from wildsuit.envs.compiler.intrinsics import lowest
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.log import Cause
from wildsuit.envs.engine.options import matching
from wildsuit.envs.engine.seats import on_one_side, partner_of
from wildsuit.envs.engine.state import ANY_CARD, SUITS, Array, PlayDrawn, Rulebook, Struct

from .outlook import OUTLOOK, add_outlook
from .replay import cards_to_come

_HAND_FEATURES, _TABLE_FEATURES = 19, 18
_MEAN_OUTLOOK = 2 * _HAND_FEATURES + _TABLE_FEATURES  # Where it starts.
FEATURES = _MEAN_OUTLOOK + OUTLOOK
_CARD_SETS = 31
TRAITS = _CARD_SETS + 1 + OUTLOOK  # Then come the card's value, and the outlook with it.
_POINTS = 25  # Card values are counted in these.


@compiled
def write_features(rules: Rulebook, replay: Struct, seat: int, cause: int, row: Array) -> None:
    """The table as it stands for the seat that is about to take a card."""
    rival = _next_seat(rules, replay, seat)
    _write_hand(rules, replay, seat, rival, row)
    _write_hand(rules, replay, rival, seat, row[_HAND_FEATURES:])

    size, fewest = _size(replay, seat), _size(replay, rival)
    for other in range(rules.players):
        if not on_one_side(rules, seat, other):
            fewest = min(fewest, _size(replay, other))
    stock, live = piles.count(replay.stock, ANY_CARD), matching(rules, replay.top, replay.suit)
    penalised, last_stock = cause != Cause.DRAW, not rules.reshuffle
    table = (
        1.0,  # For the biases.
        1.0 * penalised,
        min(cards_to_come(rules, replay, cause), 4) / 2,
        min(replay.taken, 6) / 3,
        math.tanh((size - fewest) / 4),
        1 / max(fewest, 1),
        rules.teams / max(_size(replay, partner_of(rules, seat)), 1),
        2 * piles.count(replay.stock, live) / stock,
        last_stock * min(stock, 30) / 30,
        last_stock * 4 / (3 + stock),
        1.0 * rules.reshuffle,
        1.0 * (rules.play_drawn == PlayDrawn.NEVER),
        1.0 * (rules.draw_limit != 1),
        1.0 * rules.penalty_skips,
        1.0 * (rules.stacking != 0),
        1.0 * rules.hands_move,
        1.0 * (rules.players > 2),
        2 - 4 / rules.sides,
    )
    for place in range(_TABLE_FEATURES):
        row[2 * _HAND_FEATURES + place] = table[place]

    for place in range(_MEAN_OUTLOOK, FEATURES):
        row[place] = 0
    cards = piles.held(replay.stock) * (rules.players == 2)
    while cards:
        chance = piles.copies(replay.stock, lowest(cards)) / stock
        add_outlook(rules, replay, seat, cause, lowest(cards), chance, row[_MEAN_OUTLOOK:])
        cards &= cards - 1


@compiled
def _write_hand(rules: Rulebook, replay: Struct, seat: int, other: int, row: Array) -> None:
    hand, size, plain = replay.hands[seat], _size(replay, seat), ~rules.wilds
    live = matching(rules, replay.top, replay.suit) & plain
    unanswered = plain & ~_followers(rules, piles.held(replay.hands[other]))
    suits, longest = 0, 0
    for suit in range(SUITS):
        length = piles.count(hand, rules.of_suit[suit])
        suits, longest = suits + (length > 0), max(longest, length)
    features = (
        1.0 * (size == 1),
        1.0 * (size == 2),
        1.0 * (size == 3),
        2 / (1 + size),
        min(size, 16) / 6,
        min(piles.value(rules, hand) / _POINTS, 12.0) / 4,
        _few(hand, rules.wilds),
        _few(hand, rules.wilds & rules.penalties),
        _few(hand, plain & rules.turn_keepers),
        _few(hand, plain & rules.penalties),
        _few(hand, _heavy_penalties(rules)),
        _few(hand, live),
        _few(hand, live & rules.turn_keepers),
        _few(hand, live & rules.penalties),
        _few(hand, unanswered),
        1.0 * (piles.held(hand) & (live | rules.wilds) == 0),
        2 / (1 + piles.count(hand, plain & ~rules.turn_keepers)),  # The turns that it needs.
        suits / 3,
        longest / max(size, 1),
    )
    for place in range(_HAND_FEATURES):
        row[place] = features[place]


@compiled
def write_surprise(
    rules: Rulebook, replay: Struct, seat: int, cause: int, card: int, features: Array, row: Array
) -> None:
    """Each trait of the card taken, less its mean over the stock.

    Every card of the stock was as likely to come, so each of these has a mean of zero.
    """
    traits, stock = _card_sets(rules, replay, seat), piles.count(replay.stock, ANY_CARD)
    for place in range(_CARD_SETS):
        row[place] = (traits[place] >> card & 1) - piles.count(replay.stock, traits[place]) / stock
    row[_CARD_SETS] = (rules.value[card] - replay.stock_value / stock) / _POINTS
    outlook = row[_CARD_SETS + 1 :]
    for place in range(OUTLOOK):
        outlook[place] = -features[_MEAN_OUTLOOK + place]
    if rules.players == 2:
        add_outlook(rules, replay, seat, cause, card, 1.0, outlook)


@inline
def _card_sets(rules: Rulebook, replay: Struct, seat: int) -> tuple[int, ...]:
    """The traits that a card has or lacks, each as the set of cards that have it."""
    hand, rivals_hand = replay.hands[seat], replay.hands[_next_seat(rules, replay, seat)]
    plain = ~rules.wilds
    own, theirs = piles.held(hand) & plain, piles.held(rivals_hand) & plain
    live = matching(rules, replay.top, replay.suit) & plain
    keepers, penalties = rules.turn_keepers & plain, rules.penalties & plain
    attacks = keepers | penalties
    own_suits, their_suits = _suits_of(rules, own), _suits_of(rules, theirs)
    own_ranks, their_ranks = _ranks_of(rules, own), _ranks_of(rules, theirs)
    followed, unanswered = own_suits | own_ranks, plain & ~(their_suits | their_ranks)
    next_suits, next_ranks = _suits_of(rules, theirs & live), _ranks_of(rules, theirs & live)
    own_long = their_long = their_best = most = 0
    for suit in range(SUITS):
        cards = rules.of_suit[suit]
        own_long |= cards * (piles.count(hand, cards) > 1)
        length = piles.count(rivals_hand, cards)
        their_long |= cards * (length > 1)
        if length > most:
            their_best, most = cards, length
    return (
        rules.wilds,
        rules.wilds & rules.penalties,
        keepers,
        penalties,
        _heavy_penalties(rules),
        live,
        live & keepers,
        live & penalties,
        rules.of_suit[replay.suit],
        own_suits,
        own_long,
        own_ranks,
        own_suits & ~their_suits,
        their_suits,
        their_long,
        their_best,
        their_ranks,
        unanswered,
        next_suits,
        next_ranks,
        live & unanswered,
        live & followed,
        live & followed & keepers,
        live & _followers(rules, own & attacks),
        live & _followers(rules, theirs & attacks),
        live & their_suits & ~rules.of_suit[replay.suit],
        keepers & followed,
        attacks & their_suits,
        attacks & (next_suits | next_ranks),
        _followers(rules, own & keepers),
        _followers(rules, own & live),
    )


@compiled
def _followers(rules: Rulebook, cards: int) -> int:
    """What can be laid on one of these cards, wilds aside."""
    return _suits_of(rules, cards) | _ranks_of(rules, cards)


@inline
def _suits_of(rules: Rulebook, cards: int) -> int:
    found = 0
    for suit in range(SUITS):
        found |= rules.of_suit[suit] * (cards & rules.of_suit[suit] != 0)
    return found


@inline
def _ranks_of(rules: Rulebook, cards: int) -> int:
    found, left = 0, cards & ~rules.wilds
    while left:
        found |= rules.same_rank[lowest(left)]
        left &= ~found
    return found


@compiled
def _heavy_penalties(rules: Rulebook) -> int:
    found, left = 0, rules.penalties & ~rules.wilds
    while left:
        found |= (left & -left) * (rules.penalty[lowest(left)] > 2)
        left &= left - 1
    return found


@inline
def _few(hand: Struct, cards: int) -> float:
    return min(piles.count(hand, cards), 4) / 2


@inline
def _size(replay: Struct, seat: int) -> int:
    return piles.count(replay.hands[seat], ANY_CARD)


@inline
def _next_seat(rules: Rulebook, replay: Struct, seat: int) -> int:
    return (seat + replay.direction + rules.players) % rules.players
