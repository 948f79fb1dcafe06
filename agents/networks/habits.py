"""Fixed answers for choices that a network cannot have learnt.

A network for version 0 of the observation is not shown the rules. Stored bots of that kind play
under any rules by these habits.
"""

from wildsuit.envs.compiler.jit import inline
from wildsuit.envs.engine.options import lays_a_card
from wildsuit.envs.engine.state import ANY_CARD, MAY_CATCH, Array, Phase, Pile, Public, Rulebook
from wildsuit.envs.rules import Rules

from ..scripted.heuristic import habitual_move

HOARD = 10  # Cards.


def learnt_phases(rules: Rules) -> int:
    """The set of those in which these rules offer a choice other than which card."""
    offers = {
        Phase.TURN: rules.draw_freely,
        Phase.DREW: rules.play_drawn == "may",
        Phase.STACK: bool(rules.stacking),
        Phase.CHALLENGE: rules.draw4 == "challenge",
    }
    return sum(1 << phase for phase in offers if offers[phase])


@inline
def always_catch(rules: Rulebook, public: Public, hand: Pile, legal: int, ratings: Array) -> None:
    """Nobody misses the call in training, so no network has met a catch."""
    if legal & MAY_CATCH:
        _prefer(habitual_move(rules, public, hand, legal), ratings)


@inline
def follow_habits(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    legal: int,
    learnt: int,
    may_hoard: bool,
    ratings: Array,
) -> None:
    if public.phase == Phase.SWAP:
        _prefer(habitual_move(rules, public, hand, legal), ratings)
    elif legal & ~ANY_CARD:
        endless = rules.draw_freely and rules.reshuffle
        hoarding = may_hoard and endless and public.hand_sizes[public.to_move] >= HOARD
        if hoarding or not learnt >> public.phase & 1:
            _prefer_cards(rules, ratings)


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
