"""What the player to move may do."""

from . import piles
from .jit import compiled, inline
from .machine import lowest, popcount
from .state import (
    MAY_CATCH,
    MAY_CHALLENGE,
    MAY_DRAW,
    MAY_PASS,
    MAY_SWAP,
    Array,
    Draw4,
    MoveKind,
    Phase,
    PlayDrawn,
    Public,
    Rulebook,
    Table,
)
from .stock import can_take


@inline
def is_over(public: Public) -> bool:
    return public.phase >= Phase.WENT_OUT


@inline
def is_offer(public: Public) -> bool:
    return Phase.SET <= public.phase <= Phase.OFFER


@inline
def matching(rules: Rulebook, top: int, suit: int) -> int:
    """The cards that go on this top card with this suit in force."""
    return rules.on_suit[suit] | rules.same_rank[top]


@inline
def barred(rules: Rulebook, public: Public) -> int:
    """The cards that the mover may not lay because they would be its last."""
    return rules.never_last * (public.hand_sizes[public.to_move] == 1)


@inline
def options(rules: Rulebook, table: Table) -> int:
    """The cards that the mover may lay, and its other moves."""
    public = table.public
    hand = piles.held(table.hands[public.to_move])
    usable = hand & ~barred(rules, public)
    if rules.draw4 == Draw4.NO_SUIT and hand & rules.of_suit[public.suit]:
        usable &= ~rules.draw4s
    playable = usable & matching(rules, public.top, public.suit)

    if public.phase == Phase.TURN:
        if playable and not rules.draw_freely:
            return playable | _catch(public)
        return playable | draw_or_pass(rules, public) | _catch(public)
    if public.phase == Phase.DREW:
        playable &= table.secrets.drawn_card
        if not playable:
            return draw_or_pass(rules, public)
        return playable | MAY_PASS if rules.play_drawn == PlayDrawn.MAY else playable
    return _answers(rules, public, usable)


@compiled
def _answers(rules: Rulebook, public: Public, usable: int) -> int:
    """The options in the phases that answer the card just laid."""
    if public.phase == Phase.STACK or public.phase == Phase.CHALLENGE:
        challenge = MAY_CHALLENGE * can_be_challenged(rules, public.top)
        return usable & rules.answers[public.top] | MAY_DRAW | challenge | _catch(public)
    if public.phase == Phase.SWAP:
        return MAY_SWAP | _catch(public)
    if public.phase == Phase.SET:
        return usable & rules.same_rank[public.top] | MAY_PASS
    if public.phase == Phase.JUMP_IN:
        return usable & 1 << public.top | MAY_PASS
    return 0


@inline
def draw_or_pass(rules: Rulebook, public: Public) -> int:
    within_limit = rules.draw_limit == 0 or public.drawn < rules.draw_limit
    return MAY_DRAW if within_limit and can_take(rules, public) else MAY_PASS


@inline
def _catch(public: Public) -> int:
    return MAY_CATCH * (public.exposed & ~(1 << public.to_move) != 0)


@inline
def can_be_challenged(rules: Rulebook, card: int) -> bool:
    return (rules.draw4 == Draw4.CHALLENGE) & (rules.draw4s >> card & 1 != 0)


@inline
def lays_a_card(rules: Rulebook, move: int) -> bool:
    return rules.kind_of[move] == MoveKind.CARD


@inline
def count_moves(rules: Rulebook, legal: int) -> int:
    """A card that names a suit is one move for each suit, and a swap one for each other seat."""
    further_suits = (rules.suit_count - 1) * popcount(legal & rules.suit_namers)
    return popcount(legal) + further_suits + (rules.players - 2) * (legal & MAY_SWAP != 0)


@inline
def is_forced(rules: Rulebook, legal: int) -> bool:
    return count_moves(rules, legal) == 1


@inline
def first_move(rules: Rulebook, legal: int) -> int:
    option = lowest(legal)
    return rules.move_of[option] + lowest(rules.move_sets[option])


@inline
def list_moves(rules: Rulebook, legal: int, moves: Array) -> int:
    """Write the moves that these options allow, and return how many there are."""
    size = 0
    while legal:
        first, variants = rules.move_of[lowest(legal)], rules.move_sets[lowest(legal)]
        while variants:
            moves[size] = first + lowest(variants)
            size += 1
            variants &= variants - 1
        legal &= legal - 1
    return size


@inline
def write_mask(rules: Rulebook, legal: int, mask: Array, with_call: int) -> None:
    """Mark the legal moves, and each again at its place plus `with_call`."""
    for action in range(len(mask)):
        mask[action] = 0
    while legal:
        first, variants = rules.move_of[lowest(legal)], rules.move_sets[lowest(legal)]
        while variants:
            mask[first + lowest(variants)] = mask[first + lowest(variants) + with_call] = 1
            variants &= variants - 1
        legal &= legal - 1


@inline
def allows(rules: Rulebook, legal: int, move: int) -> bool:
    option = rules.option_of[move]
    place = move - rules.move_of[option]
    return (
        legal >> option & 1 != 0 and 0 <= place < 16 and rules.move_sets[option] >> place & 1 != 0
    )


@inline
def call_is_due(rules: Rulebook, public: Public, move: int) -> bool:
    """Whether this move lays its player's second-to-last card in a game with the call."""
    second_to_last = public.hand_sizes[public.to_move] == 2
    return (rules.uno_call != 0) & lays_a_card(rules, move) & second_to_last
