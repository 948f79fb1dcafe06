"""A good player's habits. Each adds to a move's merit, and the best move is played.

The weights were fitted against `simple` in both games at once, and rounded.
"""

from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import ruled_out
from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import lowest, popcount
from wildsuit.envs.engine.options import is_forced, matching, moves_of
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CHALLENGE,
    DRAW,
    MAY_CHALLENGE,
    MAY_DRAW,
    PASS,
    Pile,
    Public,
    Rulebook,
)
from wildsuit.envs.engine.step import next_seat, previous_seat

NEARLY_OUT = 2
SUSPICIOUS_HAND = 7


def heuristic(rules: Rulebook, public: Public, hand: Pile, legal: int, _luck: int, _: int) -> int:
    return habitual_move(rules, public, hand, legal)


@compiled
def habitual_move(rules: Rulebook, public: Public, hand: Pile, legal: int) -> int:
    if legal & MAY_CHALLENGE:
        return CHALLENGE if _suspects_bluff(rules, public) else DRAW
    # Play whenever you can.
    cards = legal & ANY_CARD
    if cards == 0:
        return DRAW if legal & MAY_DRAW else PASS
    # Keep wilds for when nothing else will do, unless the next player is about to go out.
    rival = next_seat(rules, public, public.to_move)
    if cards & ~rules.wilds and public.hand_sizes[rival] > 1:
        cards &= ~rules.wilds
    if is_forced(rules, cards):
        return rules.move_of[lowest(cards)]

    best_move, best_merit = 0, -1e9
    while cards:
        card = lowest(cards)
        for move in moves_of(rules, card):
            merit = _merit(rules, public, hand, rival, card, rules.suit_after[move])
            if merit > best_merit:
                best_move, best_merit = move, merit
        cards &= cards - 1
    return best_move


@inline
def _merit(rules: Rulebook, public: Public, hand: Pile, rival: int, card: int, suit: int) -> float:
    kept = piles.held(hand) & ~((piles.copies(hand, card) == 1) << card)
    answers = matching(rules, card, suit) & ~rules.wilds
    rival_cards = public.hand_sizes[rival]

    # Stay in your longest suit.
    merit = 2.8 * popcount(kept & rules.of_suit[suit])
    # Keep cards of one rank together, as they lead from suit to suit.
    merit -= 2.1 * popcount(kept & rules.same_rank[card])
    # Shed dear cards first, but not wilds.
    merit += -3.7 if rules.wilds >> card & 1 else 0.03 * rules.value[card]
    # Hit a player who is nearly out.
    merit += 8.0 * (rules.penalties >> card & 1) * (rival_cards <= NEARLY_OUT)

    if rules.turn_keepers >> card & 1:
        # Do not waste an extra turn that you cannot use, and save a run of them for the end.
        merit -= 6.0 * (kept & answers == 0)
        return merit - 4.8 * (kept & answers & rules.turn_keepers != 0)

    # Leave the next player a suit that it lacks or avoids, and few cards to answer with.
    merit += 1.1 * ruled_out(public, rival, rules.of_suit[suit]) / rival_cards
    merit -= 0.3 * public.leaning[rival, suit]
    unplayed = piles.count(rules.deck, answers) - piles.count(public.discards, answers)
    return merit - 14.0 * (unplayed - piles.count(hand, answers)) / rules.deck_size


@inline
def _suspects_bluff(rules: Rulebook, public: Public) -> bool:
    """Most draw 4s are honest, but a large hand seldom lacks a colour."""
    suspect = previous_seat(rules, public, public.to_move)
    cleared = ruled_out(public, suspect, rules.of_suit[public.covered_suit])
    return public.hand_sizes[suspect] - cleared >= SUSPICIOUS_HAND
