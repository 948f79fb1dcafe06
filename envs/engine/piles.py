"""Piles of cards in no order, counted a whole set at a time.

Bit `card` of `ones`, `twos`, `fours` and `eights` spells that card's count in binary. So "how many
hearts" or "how many playable cards" takes four popcounts, whatever the size of the pile.
"""

from ..compiler.intrinsics import lowest, popcount
from ..compiler.jit import inline
from .state import NO_SUIT, RANKS, Array, Pile, Rulebook


@inline
def clear(pile: Pile) -> None:
    pile.ones = pile.twos = pile.fours = pile.eights = 0


@inline
def add(pile: Pile, card: int) -> None:
    carry = 1 << card
    pile.ones, carry = pile.ones ^ carry, pile.ones & carry
    pile.twos, carry = pile.twos ^ carry, pile.twos & carry
    pile.fours, carry = pile.fours ^ carry, pile.fours & carry
    pile.eights ^= carry


@inline
def remove(pile: Pile, card: int) -> None:
    borrow = 1 << card
    pile.ones, borrow = pile.ones ^ borrow, ~pile.ones & borrow
    pile.twos, borrow = pile.twos ^ borrow, ~pile.twos & borrow
    pile.fours, borrow = pile.fours ^ borrow, ~pile.fours & borrow
    pile.eights ^= borrow


@inline
def keep(pile: Pile, cards: int) -> None:
    """Remove every card that is not in the set."""
    pile.ones, pile.twos = pile.ones & cards, pile.twos & cards
    pile.fours, pile.eights = pile.fours & cards, pile.eights & cards


@inline
def differing(pile: Pile, other: Pile) -> int:
    """The set of cards of which the two piles have different numbers."""
    low = pile.ones ^ other.ones | pile.twos ^ other.twos
    return low | pile.fours ^ other.fours | pile.eights ^ other.eights


@inline
def exchange(pile: Pile, other: Pile) -> None:
    pile.ones, other.ones = other.ones, pile.ones
    pile.twos, other.twos = other.twos, pile.twos
    pile.fours, other.fours = other.fours, pile.fours
    pile.eights, other.eights = other.eights, pile.eights


@inline
def printed_suit(card: int) -> int:
    return (card & 63) // RANKS  # The mask spares the steps that round a negative number down.


@inline
def suit_of(rules: Rulebook, card: int) -> int:
    return NO_SUIT if rules.wilds >> card & 1 else printed_suit(card)


@inline
def held(pile: Pile) -> int:
    """The set of cards of which the pile has any."""
    return pile.ones | pile.twos | pile.fours | pile.eights


@inline
def count(pile: Pile, cards: int) -> int:
    """How many of the pile's cards are in the set."""
    total = popcount(pile.ones & cards) + 2 * popcount(pile.twos & cards)
    if pile.fours | pile.eights:
        total += 4 * popcount(pile.fours & cards) + 8 * popcount(pile.eights & cards)
    return total


@inline
def copies(pile: Pile, card: int) -> int:
    return count(pile, 1 << card)


@inline
def nth(bits: int, n: int) -> int:
    """The position of a set's n-th bit, from 0."""
    for earlier in range(3):  # Most are among the first few, and a loop's end is hard to predict.
        bits &= bits - (earlier < n)
    for _ in range(3, n):
        bits &= bits - 1
    return lowest(bits)


@inline
def value(rules: Rulebook, pile: Pile) -> int:
    total, cards = 0, held(pile)
    while cards:
        card = lowest(cards)
        total += rules.value[card] * copies(pile, card)
        cards &= cards - 1
    return total


@inline
def lay_out(pile: Pile, row: Array) -> int:
    """Write the pile's cards into a row, and return how many there are."""
    size, cards = 0, held(pile)
    while cards:
        card = lowest(cards)
        for _ in range(copies(pile, card)):
            row[size] = card
            size += 1
        cards &= cards - 1
    return size
