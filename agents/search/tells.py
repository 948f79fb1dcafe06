"""What a player's choices suggest about the cards it still holds.

The engine's clues say what a hand cannot contain. Tells are softer: each one multiplies the odds
of some cards by `exp(weight * strength)`. `benchmarks/fit_tells.py` fits the weights.
"""

import math

from wildsuit.envs.engine.clues import fresh_cards, ruled_out
from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.seats import previous_seat
from wildsuit.envs.engine.state import (
    KINDS,
    PRESUMED,
    RANKS,
    SUITS,
    Array,
    Phase,
    Public,
    Rulebook,
    Struct,
    record,
)

# name: (weight with the standard deck, weight with UNO's)
WEIGHTS = {
    # What is left of a hand that has been played from is rich in the cards that players save.
    "saved_wild": (0.42, 0.30),
    "saved_turn_keeper": (0.37, -0.48),
    "saved_penalty": (0.20, -0.10),
    "saved_value": (0.01, 0.42),
    # But they are seldom saved to the very end.
    "wild_at_the_end": (0.19, -0.76),
    "turn_keeper_at_the_end": (-0.62, -0.12),
    # A player who drew and passed may have kept a wild.
    "drawn_wild": (0.00, -0.46),
    # Players move to suits they hold, and away from suits they lack.
    "leans_to_suit": (0.46, 0.52),
    "leans_from_suit": (-0.67, -0.47),
    # The top card speaks loudest.
    "followed_suit": (-0.33, -0.53),
    "wild_after_wild": (-0.28, 0.30),
    "named_suit": (1.73, 2.08),
    "left_suit_by_rank": (-0.28, -0.46),
    "left_suit_by_wild": (-3.45, -3.86),
    "rank_used_to_leave": (-0.55, -0.71),
}
TELLS = record(**dict.fromkeys(WEIGHTS, "f8"))
ODDS = record(of_card=("f8", KINDS))  # One for each seat.


@compiled
def read_tells(rules: Rulebook, public: Public, tells: Struct, odds: Array) -> None:
    """Fill in how much likelier than by chance each seat is to hold each card."""
    for seat in range(rules.players):
        for card in range(KINDS):
            weight = 0.0
            if rules.wilds >> card & 1:
                weight = _of_a_wild(rules, public, tells, seat)
            elif card < SUITS * RANKS:
                weight = _from_habits(rules, public, tells, seat, card)
                weight += _from_leaning(public, tells, seat, card // RANKS)
                if _laid_the_top_card(rules, public, seat):
                    weight += _from_top_card(rules, public, tells, seat, card)
            odds[seat].of_card[card] = math.exp(weight)


@inline
def _sifted(public: Public, seat: int) -> float:
    """How far the seat's hand consists of cards that it has passed over."""
    fresh = fresh_cards(public, seat, PRESUMED)
    return (
        math.log1p(public.clues[seat].shed / max(fresh, 1))
        * fresh
        / max(public.hand_sizes[seat], 1)
    )


@inline
def _near_the_end(public: Public, seat: int) -> float:
    return (public.clues[seat].shed > 0) / max(public.hand_sizes[seat], 1) ** 2


@inline
def _of_a_wild(rules: Rulebook, public: Public, tells: Struct, seat: int) -> float:
    fresh = fresh_cards(public, seat, PRESUMED)
    drawn = public.hand_sizes[seat] - fresh - ruled_out(public, seat, rules.wilds, PRESUMED)
    after_wild = _laid_the_top_card(rules, public, seat) * (rules.wilds >> public.top & 1)
    return (
        tells.saved_wild * _sifted(public, seat)
        + tells.wild_at_the_end * _near_the_end(public, seat)
        + tells.drawn_wild * drawn / max(drawn + fresh, 1)
        + tells.wild_after_wild * after_wild
    )


@inline
def _from_habits(rules: Rulebook, public: Public, tells: Struct, seat: int, card: int) -> float:
    keeps_turn = rules.turn_keepers >> card & 1
    saved = tells.saved_turn_keeper * keeps_turn + tells.saved_value * rules.value[card] / 10
    saved += tells.saved_penalty * (rules.penalties >> card & 1)
    at_the_end = tells.turn_keeper_at_the_end * keeps_turn
    return saved * _sifted(public, seat) + at_the_end * _near_the_end(public, seat)


@inline
def _from_leaning(public: Public, tells: Struct, seat: int, suit: int) -> float:
    leaning, size = public.clues[seat].leaning[suit], max(public.hand_sizes[seat], 1)
    if leaning > 0:
        return tells.leans_to_suit * leaning / size
    return tells.leans_from_suit * -leaning / math.sqrt(size)


@inline
def _laid_the_top_card(rules: Rulebook, public: Public, seat: int) -> bool:
    """Whether this seat seems to have just played, by choice, from cards it has not given away."""
    just_moved = seat == previous_seat(rules, public, public.to_move) and public.phase == Phase.TURN
    return just_moved and public.clues[seat].shed > 0 and not rules.turn_keepers >> public.top & 1


@inline
def _from_top_card(rules: Rulebook, public: Public, tells: Struct, seat: int, card: int) -> float:
    suit, by_wild = card // RANKS, rules.wilds >> public.top & 1
    switched = public.suit != public.covered_suit
    if suit == public.suit and by_wild:
        return tells.named_suit / public.hand_sizes[seat]
    if suit == public.suit:
        return tells.followed_suit * (not switched)
    if suit == public.covered_suit:
        return tells.left_suit_by_wild if by_wild else tells.left_suit_by_rank
    return tells.rank_used_to_leave * switched * (rules.rank[card] == rules.rank[public.top])
