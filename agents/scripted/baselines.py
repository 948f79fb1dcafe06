"""The two yardsticks. Published figures rest on them, so they never change."""

from wildsuit.envs.compiler.intrinsics import popcount
from wildsuit.envs.compiler.jit import inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.options import count_moves, first_move
from wildsuit.envs.engine.policy import ignores_clues
from wildsuit.envs.engine.rng import below, keyed
from wildsuit.envs.engine.state import (
    ANY_CARD,
    DRAW,
    MAY_CATCH,
    MAY_DRAW,
    MAY_SWAP,
    PASS,
    SUITS,
    Known,
    Pile,
    Public,
    Rulebook,
)


@ignores_clues
def random(
    rules: Rulebook, _public: Public, _hand: Pile, _known: Known, legal: int, key: int, _: int
) -> int:
    """Uniformly among the legal moves."""
    plain, naming = legal & ~rules.suit_namers & ~MAY_SWAP, legal & rules.suit_namers
    place = below(key, count_moves(rules, legal))
    if place < popcount(plain):
        return rules.move_of[piles.nth(plain, place)]
    place -= popcount(plain)
    if legal & MAY_SWAP:
        return first_move(rules, MAY_SWAP) + place
    card = piles.nth(naming, place // rules.suit_count)
    return rules.move_of[card] + piles.nth(rules.suits_in_play, place % rules.suit_count)


@ignores_clues
def simple(
    rules: Rulebook, _public: Public, hand: Pile, _known: Known, legal: int, key: int, _: int
) -> int:
    """A random card, wilds last, naming its longest suit.

    It never challenges, always catches, and swaps with any seat.
    """
    if legal & MAY_CATCH:
        return first_move(rules, MAY_CATCH)
    if legal & MAY_SWAP:
        return first_move(rules, MAY_SWAP) + below(key, rules.players - 1)
    cards = legal & ANY_CARD & ~rules.wilds
    if cards == 0:
        cards = legal & rules.wilds
    if cards == 0:
        return DRAW if legal & MAY_DRAW else PASS
    card = piles.nth(cards, below(key, popcount(cards)))
    if rules.suit_namers >> card & 1:
        return rules.move_of[card] + _longest_suit(rules, hand, keyed(key, 0))
    return rules.move_of[card]


@inline
def _longest_suit(rules: Rulebook, hand: Pile, key: int) -> int:
    longest, most = 0, -1
    for suit in range(SUITS):
        length = piles.count(hand, rules.of_suit[suit])
        if length > most:
            longest, most = 0, length
        longest |= (length == most) << suit
    longest &= rules.suits_in_play
    return piles.nth(longest, below(key, popcount(longest)))
