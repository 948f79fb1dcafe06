"""Columns that every version of the observation has."""

from ..engine import piles
from ..engine.jit import inline
from ..engine.machine import lowest, paint
from ..engine.state import KINDS, RANKS, SUITS, Array, Pile, Public, Rulebook

TOP_RANKS = RANKS + 2  # With the joker, or UNO's two wilds.


@inline
def write_pile(row: Array, start: int, pile: Pile) -> None:
    paint(row, start, KINDS, (pile.ones, pile.twos, pile.ones & pile.twos), (1, 2, 3))
    plentiful = pile.fours | pile.eights
    while plentiful:
        row[start + lowest(plentiful)] = piles.copies(pile, lowest(plentiful))
        plentiful &= plentiful - 1


@inline
def suits_lacked(rules: Rulebook, public: Public, seat: int, account: int) -> tuple[int, int, int]:
    """For each group of the seat's cards, the set of suits that it wholly lacks."""
    lacks = public.clues[seat].lacks[account]
    return _suits_in(rules, lacks[0]), _suits_in(rules, lacks[1]), _suits_in(rules, lacks[2])


@inline
def ranks_lacked(rules: Rulebook, lacks: Array) -> tuple[int, int, int]:
    return _ranks_in(rules, lacks[0]), _ranks_in(rules, lacks[1]), _ranks_in(rules, lacks[2])


@inline
def _ranks_in(rules: Rulebook, cards: int) -> int:
    cards &= ~rules.wilds
    return cards & cards >> RANKS & cards >> 2 * RANKS & cards >> 3 * RANKS


@inline
def _suits_in(rules: Rulebook, cards: int) -> int:
    suits = 0
    for suit in range(SUITS):
        suits |= (rules.of_suit[suit] & ~cards == 0) << suit
    return suits
