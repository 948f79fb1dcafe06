"""Version 0 of the observation: what a seat knows, as a row of floats.

Stored bots read these columns. A change of meaning is a new version beside this one.
"""

from itertools import accumulate

import numpy as np

from . import piles
from .clues import MAX_LEANING, MAX_SHED, fresh_cards, ruled_out
from .jit import compiled, inline
from .machine import lowest
from .state import (
    GROUPS,
    KINDS,
    MAX_CARDS,
    MAX_SEATS,
    OPTIONS,
    RANKS,
    SUITS,
    Array,
    Phase,
    Pile,
    Public,
    Rulebook,
)
from .step import next_seat

VERSION = 0
CARD = np.float32(1 / 8)  # What one card adds to the size of a hand, suit or penalty.
STOCK_CARD = np.float32(1 / 64)
_MOST = MAX_CARDS * CARD

# name: (columns, lowest value, highest value)
OWN_SLICES = {
    "hand": (KINDS, 0, 8),
    "discards": (KINDS, 0, 8),
    "options": (OPTIONS, 0, 1),
    "top_rank": (RANKS + 2, 0, 1),
    "suit": (SUITS, 0, 1),
    "hand_by_suit": (SUITS, 0, _MOST),
    "unseen_by_suit": (SUITS, 0, _MOST),
    "phase": (3, 0, 1),
    "hand_size": (1, 0, _MOST),
    "stock_size": (1, 0, MAX_CARDS * STOCK_CARD),
    "pending": (1, 0, _MOST),
    "drawn": (1, 0, _MOST),
    "passes": (1, 0, 1),
    "moves": (1, 0, 1),
    "own_lacks": (SUITS, 0, 1),
}
OPPONENT_SLICES = {
    "cards": (1, 0, _MOST),
    "fresh": (1, 0, _MOST),
    "shed": (1, 0, MAX_SHED * CARD),
    "lacks_wild": (1, 0, 1),
    "lacks_suit": (SUITS, 0, 1),
    "lacks_rank": (RANKS, 0, 1),
    "leaning": (SUITS, -1, 1),
}

(
    HAND, DISCARDS, LEGAL, TOP_RANK, SUIT, HAND_BY_SUIT, UNSEEN_BY_SUIT, PHASE, HAND_SIZE,
    STOCK_SIZE, PENDING, DRAWN, PASSES, MOVES, OWN_LACKS, OWN_WIDTH,
) = accumulate((width for width, _, _ in OWN_SLICES.values()), initial=0)  # fmt: skip
(
    CARDS, FRESH, SHED, LACKS_WILD, LACKS_SUIT, LACKS_RANK, LEANING, OPPONENT_WIDTH,
) = accumulate((width for width, _, _ in OPPONENT_SLICES.values()), initial=0)  # fmt: skip
MAX_WIDTH = OWN_WIDTH + (MAX_SEATS - 1) * OPPONENT_WIDTH


@inline
def width(players: int) -> int:
    return OWN_WIDTH + (players - 1) * OPPONENT_WIDTH


@compiled
def observe(rules: Rulebook, public: Public, hand: Pile, seat: int, legal: int, row: Array) -> None:
    for column in range(len(row)):
        row[column] = 0
    _write_pile(row, HAND, hand)
    _write_pile(row, DISCARDS, public.discards)
    _add_set(row, LEGAL, legal, np.float32(1))
    row[TOP_RANK + rules.rank[public.top]] = row[SUIT + public.suit] = 1
    if Phase.DREW <= public.phase <= Phase.CHALLENGE:
        row[PHASE + public.phase - Phase.DREW] = 1
    row[HAND_SIZE] = public.hand_sizes[seat] * CARD
    row[STOCK_SIZE] = public.stock_size * STOCK_CARD
    row[PENDING] = min(public.pending, MAX_CARDS) * CARD
    row[DRAWN] = public.drawn * CARD
    row[PASSES] = public.passes / rules.players
    row[MOVES] = public.moves / rules.max_moves
    share = 1 / max(public.hand_sizes[seat], 1)
    for suit in range(SUITS):
        cards = rules.of_suit[suit]
        mine = piles.count(hand, cards)
        unplayed = piles.count(rules.deck, cards) - piles.count(public.discards, cards)
        row[HAND_BY_SUIT + suit] = mine * CARD
        row[UNSEEN_BY_SUIT + suit] = (unplayed - mine) * CARD
        row[OWN_LACKS + suit] = ruled_out(public, seat, cards) * share

    for block in range(OWN_WIDTH, width(rules.players), OPPONENT_WIDTH):
        seat = next_seat(rules, public, seat)
        _write_opponent(rules, public, seat, row, block)


@inline
def _write_opponent(rules: Rulebook, public: Public, seat: int, row: Array, block: int) -> None:
    row[block + CARDS] = public.hand_sizes[seat] * CARD
    row[block + FRESH] = fresh_cards(public, seat) * CARD
    row[block + SHED] = public.shed[seat] * CARD
    share = 1 / max(public.hand_sizes[seat], 1)
    row[block + LACKS_WILD] = ruled_out(public, seat, rules.wilds) * share
    for suit in range(SUITS):
        row[block + LACKS_SUIT + suit] = ruled_out(public, seat, rules.of_suit[suit]) * share
        row[block + LEANING + suit] = public.leaning[seat, suit] / MAX_LEANING
    # Older groups lack all that newer ones do, so a rank's share is set by the newest to lack it.
    cards = 0
    for group in range(GROUPS):
        if public.group_sizes[seat, group] > 0:
            cards += public.group_sizes[seat, group]
            lacks = public.group_lacks[seat, group] & ~rules.wilds
            ranks = lacks & lacks >> RANKS & lacks >> 2 * RANKS & lacks >> 3 * RANKS
            while ranks:
                row[block + LACKS_RANK + lowest(ranks)] = cards * share
                ranks &= ranks - 1


@inline
def _write_pile(row: Array, start: int, pile: Pile) -> None:
    _add_set(row, start, pile.ones, np.float32(1))
    _add_set(row, start, pile.twos, np.float32(2))
    if pile.fours | pile.eights:
        _add_set(row, start, pile.fours, np.float32(4))
        _add_set(row, start, pile.eights, np.float32(8))


@inline
def _add_set(row: Array, start: int, bits: int, amount: np.float32) -> None:
    while bits:
        row[start + lowest(bits)] += amount
        bits &= bits - 1
