"""The two yardsticks. Published figures rest on them, so they never change."""

from wildsuit.envs.engine import piles
from wildsuit.envs.engine.jit import inline
from wildsuit.envs.engine.machine import popcount
from wildsuit.envs.engine.options import count_moves
from wildsuit.envs.engine.rng import below, keyed
from wildsuit.envs.engine.state import (
    ANY_CARD,
    DRAW,
    MAY_DRAW,
    PASS,
    SUITS,
    Pile,
    Public,
    Rulebook,
)


def random(rules: Rulebook, _public: Public, _hand: Pile, legal: int, luck: int, _: int) -> int:
    """Uniformly among the legal moves."""
    plain = legal & ~rules.suit_namers
    place = below(luck, count_moves(rules, legal))
    if place < popcount(plain):
        return rules.move_of[piles.nth(plain, place)]
    place -= popcount(plain)
    return rules.move_of[piles.nth(legal & rules.suit_namers, place // SUITS)] + place % SUITS


def simple(rules: Rulebook, _public: Public, hand: Pile, legal: int, luck: int, _: int) -> int:
    """A random card, wilds last, naming its longest suit. It never challenges."""
    cards = legal & ANY_CARD & ~rules.wilds
    if cards == 0:
        cards = legal & rules.wilds
    if cards == 0:
        return DRAW if legal & MAY_DRAW else PASS
    card = piles.nth(cards, below(luck, popcount(cards)))
    if rules.suit_namers >> card & 1:
        return rules.move_of[card] + _longest_suit(rules, hand, keyed(luck, 0))
    return rules.move_of[card]


@inline
def _longest_suit(rules: Rulebook, hand: Pile, luck: int) -> int:
    longest, most = 0, -1
    for suit in range(SUITS):
        length = piles.count(hand, rules.of_suit[suit])
        if length > most:
            longest, most = 0, length
        longest |= (length == most) << suit
    return piles.nth(longest, below(luck, popcount(longest)))
