"""Fixed answers that override a network's, for choices that it cannot have learnt.

A network for the `v0` observation was never shown the rules. With these, a stored bot of that kind
still plays sensibly under rules other than its own.
"""

from wildsuit.envs.compiler.jit import inline
from wildsuit.envs.engine.options import lays_a_card
from wildsuit.envs.engine.state import ANY_CARD, MAY_CATCH, Array, Phase, Pile, Public, Rulebook
from wildsuit.envs.rules import Rules

from ..scripted.heuristic import habitual_move

HOARD = 10  # With so many cards, it no longer draws by choice from an endless stock.


def learnt_phases(rules: Rules) -> int:
    """The set of phases in which these rules offer more than a choice among cards."""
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
def override_unlearnt(
    rules: Rulebook, public: Public, hand: Pile, legal: int, learnt: int, ratings: Array
) -> None:
    """For a `v0` network. `learnt` is the `learnt_phases` of the rules that it was trained for."""
    if public.phase == Phase.SWAP:
        _prefer(habitual_move(rules, public, hand, legal), ratings)
    elif legal & ~ANY_CARD:
        endless = rules.draw_freely and rules.reshuffle
        hoarding = endless and public.hand_sizes[public.to_move] >= HOARD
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
