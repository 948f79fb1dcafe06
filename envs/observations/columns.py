"""Columns that every version of the observation has."""

from ..compiler.intrinsics import lowest, paint, popcount, subsets
from ..compiler.jit import inline
from ..engine import piles
from ..engine.state import CARD_KINDS, RANKS, SUITS, Array, Pile, Public, Rulebook

TOP_RANKS = RANKS + 2  # With the joker, or UNO's two wilds.


@inline
def write_pile(rules: Rulebook, row: Array, start: int, pile: Pile) -> None:
    if not rules.has_twins:
        paint(row, start, CARD_KINDS, (pile.ones,), (1,))
        return
    paint(row, start, CARD_KINDS, (pile.ones, pile.twos, pile.ones & pile.twos), (1, 2, 3))
    plentiful = pile.fours | pile.eights
    while plentiful:
        row[start + lowest(plentiful)] = piles.copies(pile, lowest(plentiful))
        plentiful &= plentiful - 1


@inline
def count_by_suit(rules: Rulebook, pile: Pile) -> int:
    """A byte for each suit, so that all four are added at once."""
    counts = _by_suit(rules, pile.ones)
    if rules.has_twins:
        counts += 2 * _by_suit(rules, pile.twos)
        if pile.fours | pile.eights:
            counts += 4 * _by_suit(rules, pile.fours) + 8 * _by_suit(rules, pile.eights)
    return counts


@inline
def _by_suit(rules: Rulebook, cards: int) -> int:
    counts = 0
    for suit in range(SUITS):
        counts |= popcount(cards & rules.of_suit[suit]) << 8 * suit
    return counts


@inline
def suits_lacked(rules: Rulebook, public: Public, seat: int, account: int) -> tuple[int, int, int]:
    """For each group of the seat's cards, the set of suits that it wholly lacks."""
    lacks = public.clues[seat].lacks[account]
    return suits_in(rules, lacks[0]), suits_in(rules, lacks[1]), suits_in(rules, lacks[2])


@inline
def ranks_lacked(rules: Rulebook, lacks: Array) -> tuple[int, int, int]:
    return ranks_in(rules, lacks[0]), ranks_in(rules, lacks[1]), ranks_in(rules, lacks[2])


@inline
def suits_in(rules: Rulebook, cards: int) -> int:
    """The set of suits whose every card is among these."""
    return subsets(rules.of_suit, SUITS, cards)


@inline
def ranks_in(rules: Rulebook, cards: int) -> int:
    cards &= ~rules.wilds
    cards &= cards >> 2 * RANKS
    return cards & cards >> RANKS
