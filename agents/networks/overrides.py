"""Fixed answers that override a network's, for choices that it cannot have learnt.

With these, a bot that was trained under one set of rules still plays sensibly under others.
"""

from wildsuit.envs.compiler.jit import inline
from wildsuit.envs.engine.options import lays_a_card
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAY_CATCH,
    MAY_CHALLENGE,
    Array,
    Effect,
    Phase,
    Pile,
    Public,
    Rulebook,
)
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.rulebook import rulebook

from ..scripted.heuristic import habitual_move

HOARD = 10  # With so many cards, it no longer draws by choice from an endless stock.
# What a network has learnt is a set of bits: one for each phase that gave it a choice, and these.
ENDLESS_STOCK, CHALLENGE_IN_A_STACK = 1 << len(Phase), 2 << len(Phase)
EVERYTHING = -1


def learnt_under(rules: Rules) -> int:
    """The choices, beyond that of a card, which these rules offer."""
    offers = {
        1 << Phase.TURN: rules.draw_freely,
        1 << Phase.DREW: rules.play_drawn == "may",
        1 << Phase.STACK: rules.stacking,
        1 << Phase.CHALLENGE | CHALLENGE_IN_A_STACK: rules.draw4 == "challenge",
        1 << Phase.SWAP: rules.players > 2 and Effect.SWAP in rulebook(rules)[0]["effect"],
        1 << Phase.SET: rules.sets,
        1 << Phase.JUMP_IN: rules.jump_in,
        ENDLESS_STOCK: rules.draw_freely and rules.reshuffle,
    }
    return sum(bits for bits in offers if offers[bits])


def learnt_from_v0(rules: Rules) -> int:
    """For a stored bot that reads `v0`, whose training did not teach it not to hoard."""
    return learnt_under(rules) & ~ENDLESS_STOCK | CHALLENGE_IN_A_STACK


@inline
def always_catch(rules: Rulebook, public: Public, hand: Pile, legal: int, ratings: Array) -> None:
    """Nobody misses the call in training, so no network has met a catch."""
    if legal & MAY_CATCH:
        _prefer(habitual_move(rules, public, hand, legal), ratings)


@inline
def override_unlearnt(
    rules: Rulebook, public: Public, hand: Pile, legal: int, learnt: int, ratings: Array
) -> None:
    knows_the_phase = learnt >> public.phase & 1
    if public.phase == Phase.SWAP:
        if not knows_the_phase:
            _prefer(habitual_move(rules, public, hand, legal), ratings)
    elif legal & ~ANY_CARD:
        endless = rules.draw_freely and rules.reshuffle and not learnt & ENDLESS_STOCK
        if not knows_the_phase or (endless and public.hand_sizes[public.to_move] >= HOARD):
            _prefer_cards(rules, ratings)
        elif legal & MAY_CHALLENGE and not learnt & CHALLENGE_IN_A_STACK:
            ratings[len(ratings) - 1].logit = ratings[0].logit - 4  # The challenge is listed last.


@inline
def _prefer(move: int, ratings: Array) -> None:
    for place in range(len(ratings)):
        ratings[place].logit = -4.0 * (ratings[place].move != move)


@inline
def _prefer_cards(rules: Rulebook, ratings: Array) -> None:
    """Play a card, else draw. The list has cards first, then draw, pass and challenge."""
    usual, highest = 1, ratings[0].logit
    while usual < len(ratings) and lays_a_card(rules, ratings[usual].move):
        usual, highest = usual + 1, max(highest, ratings[usual].logit)
    for place in range(usual, len(ratings)):
        ratings[place].logit = highest - 1
