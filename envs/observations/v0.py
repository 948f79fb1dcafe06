"""Version 0 of the observation: what a seat knows, as a row of floats.

Stored bots read these columns. A change of meaning is a new version beside this one.
"""

from itertools import accumulate

import numpy as np

from ..engine import piles
from ..engine.clues import MAX_LEANING, MAX_SHED, fresh_cards, ruled_out
from ..engine.jit import compiled, inline
from ..engine.machine import lowest, paint
from ..engine.state import (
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
from ..engine.step import next_seat

VERSION = 0
CARD = np.float32(1 / 8)  # What one card adds to the size of a hand, suit or penalty.
STOCK_CARD = np.float32(1 / 64)
TOP_RANKS = RANKS + 2  # With UNO's two wilds.
PHASES = 3  # Drew, stack and challenge.
_MOST = MAX_CARDS * CARD

# name: (columns, lowest value, highest value)
OWN_SLICES = {
    "hand": (KINDS, 0, 8),
    "discards": (KINDS, 0, 8),
    "options": (OPTIONS, 0, 1),
    "top_rank": (TOP_RANKS, 0, 1),
    "suit": (SUITS, 0, 1),
    "hand_by_suit": (SUITS, 0, _MOST),
    "unseen_by_suit": (SUITS, 0, _MOST),
    "phase": (PHASES, 0, 1),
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
    """Write the first `width(rules.players)` columns of the row."""
    _write_pile(row, HAND, hand)
    _write_pile(row, DISCARDS, public.discards)
    paint(row, LEGAL, OPTIONS, (legal,), (1.0,))
    paint(row, TOP_RANK, TOP_RANKS, (1 << rules.rank[public.top],), (1.0,))
    paint(row, SUIT, SUITS, (1 << public.suit,), (1.0,))
    paint(row, PHASE, PHASES, (1 << public.phase >> Phase.DREW.value,), (1.0,))
    row[HAND_SIZE] = public.hand_sizes[seat] * CARD
    row[STOCK_SIZE] = public.stock_size * STOCK_CARD
    row[PENDING] = min(public.pending, MAX_CARDS) * CARD
    row[DRAWN] = public.drawn * CARD
    row[PASSES] = public.passes / rules.players
    row[MOVES] = public.moves / rules.max_moves
    in_each_suit = piles.count(rules.deck, rules.of_suit[0])
    for suit in range(SUITS):
        mine = piles.count(hand, rules.of_suit[suit])
        unseen = in_each_suit - mine - piles.count(public.discards, rules.of_suit[suit])
        row[HAND_BY_SUIT + suit] = np.float32(mine) * CARD
        row[UNSEEN_BY_SUIT + suit] = np.float32(unseen) * CARD
    _write_suits_lacked(rules, public, seat, row, OWN_LACKS)

    for block in range(OWN_WIDTH, width(rules.players), OPPONENT_WIDTH):
        seat = next_seat(rules, public, seat)
        _write_opponent(rules, public, seat, row, block)


@inline
def _write_opponent(rules: Rulebook, public: Public, seat: int, row: Array, block: int) -> None:
    cards, lacks = public.hand_sizes[seat], public.group_lacks[seat]
    row[block + CARDS] = cards * CARD
    row[block + FRESH] = np.float32(fresh_cards(public, seat)) * CARD
    row[block + SHED] = public.shed[seat] * CARD
    row[block + LACKS_WILD] = ruled_out(public, seat, rules.wilds) * (1 / max(cards, 1))
    _write_suits_lacked(rules, public, seat, row, block + LACKS_SUIT)
    ranks = _ranks_in(rules, lacks[0]), _ranks_in(rules, lacks[1]), _ranks_in(rules, lacks[2])
    paint(row, block + LACKS_RANK, RANKS, ranks, _shares(public, seat))
    for suit in range(SUITS):
        row[block + LEANING + suit] = public.leaning[seat, suit] / MAX_LEANING


@inline
def _write_suits_lacked(rules: Rulebook, public: Public, seat: int, row: Array, start: int) -> None:
    lacks = public.group_lacks[seat]
    suits = _suits_in(rules, lacks[0]), _suits_in(rules, lacks[1]), _suits_in(rules, lacks[2])
    paint(row, start, SUITS, suits, _shares(public, seat))


@inline
def _shares(public: Public, seat: int) -> tuple[float, float, float]:
    """The share of the hand that lacks what each group does: older groups lack it too."""
    sizes, share = public.group_sizes[seat], 1 / max(public.hand_sizes[seat], 1)
    return sizes[0] * share, (sizes[0] + sizes[1]) * share, (sizes[0] + sizes[1] + sizes[2]) * share


@inline
def _ranks_in(rules: Rulebook, cards: int) -> int:
    """The ranks that lie wholly in this set."""
    cards &= ~rules.wilds
    return cards & cards >> RANKS & cards >> 2 * RANKS & cards >> 3 * RANKS


@inline
def _suits_in(rules: Rulebook, cards: int) -> int:
    """The suits that lie wholly in this set."""
    suits = 0
    for suit in range(SUITS):
        suits |= (rules.of_suit[suit] & ~cards == 0) << suit
    return suits


@inline
def _write_pile(row: Array, start: int, pile: Pile) -> None:
    paint(row, start, KINDS, (pile.ones, pile.twos, pile.ones & pile.twos), (1.0, 2.0, 3.0))
    plentiful = pile.fours | pile.eights
    while plentiful:
        row[start + lowest(plentiful)] = piles.copies(pile, lowest(plentiful))
        plentiful &= plentiful - 1
