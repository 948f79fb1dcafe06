"""What a seat's moves give away about its hand. All of it is public, and no rule depends on it.

A player who draws lacks everything that matched. That stays true of the cards it held then, so its
hand falls into *groups* by age, oldest first, each with the set of cards it cannot contain. Cards
taken since the last such moment are *fresh*, and could be anything. Where the rules let a player
hold back a playable card, these are presumptions and not certainties.
"""

from .jit import inline
from .state import GROUPS, SUITS, Phase, Public, Rulebook

MAX_LEANING = 3
MAX_SHED = 15
_MAX_GROUPED = 127


@inline
def forget_clues(public: Public, seat: int) -> None:
    public.shed[seat] = 0
    for group in range(GROUPS):
        public.group_sizes[seat, group] = public.group_lacks[seat, group] = 0
    for suit in range(SUITS):
        public.leaning[seat, suit] = 0


@inline
def fresh_cards(public: Public, seat: int) -> int:
    fresh = public.hand_sizes[seat] + 0
    for group in range(GROUPS):
        fresh -= public.group_sizes[seat, group]
    return fresh


@inline
def ruled_out(public: Public, seat: int, cards: int) -> int:
    """How many of the seat's cards can be none of this set."""
    total = 0
    for group in range(GROUPS):
        total += public.group_sizes[seat, group] * (cards & ~public.group_lacks[seat, group] == 0)
    return total


@inline
def note_lack(public: Public, seat: int, lacked: int) -> None:
    """The seat has shown that it holds none of these cards."""
    sizes, lacks = public.group_sizes[seat], public.group_lacks[seat]
    fresh = fresh_cards(public, seat)
    if fresh > 0 and public.hand_sizes[seat] <= _MAX_GROUPED:
        # Make room by closing up an empty group, or else by merging the two oldest.
        if sizes[2] > 0:
            if sizes[1] > 0:
                sizes[0] += sizes[1]
                lacks[0] = lacks[1]
            sizes[1], lacks[1] = sizes[2], lacks[2]
        sizes[2], lacks[2] = fresh, 0
    for group in range(GROUPS):
        lacks[group] |= lacked
    public.shed[seat] = public.leaning[seat, public.suit] = 0


@inline
def note_play(rules: Rulebook, public: Public, seat: int, card: int, suit: int) -> None:
    """The seat is about to lay this card, which leaves this suit in force."""
    _note_leaning(rules, public, seat, card, suit)
    sizes = public.group_sizes[seat]
    # Charging the oldest group that could have held it assumes the least about the rest.
    for group in range(GROUPS):
        if (sizes[group] > 0) & (public.group_lacks[seat, group] >> card & 1 == 0):
            sizes[group] -= 1
            return
    if fresh_cards(public, seat) > 0:
        public.shed[seat] += (public.shed[seat] < MAX_SHED) & (public.phase != Phase.DREW)
        return
    # The seat had held this card back.
    for group in range(GROUPS - 1, -1, -1):
        if sizes[group] > 0:
            sizes[group] -= 1
            return


@inline
def _note_leaning(rules: Rulebook, public: Public, seat: int, card: int, suit: int) -> None:
    """Players move to suits they hold and away from suits they lack, most of all with a wild."""
    leaning = public.leaning[seat]
    named = rules.suit_namers >> card & 1
    chosen = public.phase == Phase.TURN
    switched = suit != public.suit
    leaning[public.suit] = max(leaning[public.suit] - (1 + named) * chosen * switched, -MAX_LEANING)
    gain = 2 * named + (1 - named) * chosen * (2 * switched - 1)
    leaning[suit] = min(max(max(leaning[suit], 0) + gain, 0), MAX_LEANING)
