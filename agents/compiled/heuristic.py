"""A good player's habits. Each adds to a move's merit, and the best move is played."""

from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import ruled_out
from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import array_at, lowest, popcount
from wildsuit.envs.engine.options import matching, moves_of
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CHALLENGE,
    DRAW,
    MAY_CHALLENGE,
    MAY_DRAW,
    PASS,
    SUITS,
    Pile,
    Public,
    Rulebook,
)
from wildsuit.envs.engine.step import next_seat, previous_seat
import numpy as np

DANGER = 2  # An opponent with this few cards is about to go out.


def heuristic(rules: Rulebook, public: Public, hand: Pile, legal: int, _luck: int, _: int) -> int:
    return habitual_move(rules, public, hand, legal, array_at(_, 16, np.float64))


@compiled
def habitual_move(rules: Rulebook, public: Public, hand: Pile, legal: int, W) -> int:
    cards = legal & ANY_CARD
    if legal & MAY_CHALLENGE:
        return CHALLENGE if _suspects_bluff(rules, public) else DRAW
    if cards == 0:
        return DRAW if legal & MAY_DRAW else PASS
    # Keep wilds for when nothing else will do, until the end is near.
    rival_cards = public.hand_sizes[next_seat(rules, public, public.to_move)]
    if cards & ~rules.wilds and rival_cards > 1:
        cards &= ~rules.wilds

    best_move, best_merit = 0, -1e9
    while cards:
        card = lowest(cards)
        for move in moves_of(rules, card):
            merit = _merit(rules, public, hand, card, rules.suit_after[move], W)
            if merit > best_merit:
                best_move, best_merit = move, merit
        cards &= cards - 1
    return best_move


@inline
def _merit(rules: Rulebook, public: Public, hand: Pile, card: int, suit: int, W) -> float:
    rival = next_seat(rules, public, public.to_move)
    rival_cards = public.hand_sizes[rival]
    kept = piles.held(hand) & ~((1 << card) * (piles.copies(hand, card) == 1))
    followers = kept & matching(rules, card, suit)
    suited = rules.of_suit[suit]
    in_danger = rival_cards <= DANGER

    merit = W[0] * popcount(kept & suited)
    merit += W[1] * rules.value[card] * (rules.wilds >> card & 1 == 0)
    merit -= W[2] * (rules.wilds >> card & 1)
    merit -= W[3] * popcount(kept & rules.same_rank[card])
    merit += W[4] * _suits_in(rules, kept)
    if rules.turn_keepers >> card & 1:
        merit += W[5] if followers & ~rules.wilds else -W[6]
        merit += W[12] * (followers & rules.turn_keepers != 0)
    else:
        merit += W[7] * ruled_out(public, rival, suited) / rival_cards
        answers = matching(rules, card, suit) & ~rules.wilds
        merit -= (
            W[8]
            * (
                piles.count(rules.deck, answers)
                - piles.count(public.discards, answers)
                - piles.count(hand, answers)
            )
            * 52
            / rules.deck_size
        )
        merit -= W[9] * public.leaning[rival, suit]
        merit += W[13] * (kept & suited & (rules.turn_keepers | rules.penalties) != 0)
    if rules.penalties >> card & 1:
        merit += W[10] + W[11] * in_danger
    return merit


@inline
def _suits_in(rules: Rulebook, cards: int) -> int:
    suits = 0
    for suit in range(SUITS):
        suits += cards & rules.of_suit[suit] != 0
    return suits


@inline
def _suspects_bluff(rules: Rulebook, public: Public) -> bool:
    """Most draw 4s are honest, but a large hand seldom lacks a colour."""
    suspect = previous_seat(rules, public, public.to_move)
    cleared = ruled_out(public, suspect, rules.of_suit[public.covered_suit])
    return public.hand_sizes[suspect] - cleared >= 7
