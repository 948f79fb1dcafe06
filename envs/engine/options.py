"""What the player to move may do."""

from . import piles
from .jit import inline
from .machine import lowest, popcount
from .state import (
    CHALLENGE,
    MAY_CHALLENGE,
    MAY_DRAW,
    MAY_PASS,
    SUITS,
    Array,
    Draw4,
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
def matching(rules: Rulebook, top: int, suit: int) -> int:
    """The cards that go on this top card with this suit in force."""
    return rules.wilds | rules.of_suit[suit] | rules.same_rank[top]


@inline
def options(rules: Rulebook, table: Table) -> int:
    """The cards that the mover may play, and whether it may draw, pass or challenge."""
    public = table.public
    hand = piles.held(table.hands[public.to_move])
    playable = hand & matching(rules, public.top, public.suit)
    if rules.draw4 == Draw4.NO_SUIT and hand & rules.of_suit[public.suit]:
        playable &= ~rules.draw4s

    if public.phase == Phase.TURN:
        if playable and not rules.draw_freely:
            return playable
        return playable | _draw_or_pass(rules, public)
    if public.phase == Phase.DREW:
        playable &= table.secrets.drawn_card
        if not playable:
            return _draw_or_pass(rules, public)
        return playable | MAY_PASS if rules.play_drawn == PlayDrawn.MAY else playable
    if public.phase == Phase.STACK:
        return playable & rules.penalties & rules.same_rank[public.top] | MAY_DRAW
    if public.phase == Phase.CHALLENGE:
        return MAY_DRAW | MAY_CHALLENGE
    return 0


@inline
def _draw_or_pass(rules: Rulebook, public: Public) -> int:
    within_limit = rules.draw_limit == 0 or public.drawn < rules.draw_limit
    return MAY_DRAW if within_limit and can_take(rules, public) else MAY_PASS


@inline
def moves_of(rules: Rulebook, option: int) -> range:
    """An option's one move, or its four if it is a card that names a suit."""
    first = rules.move_of[option]
    return range(first, first + 1 + (SUITS - 1) * (rules.suit_namers >> option & 1))


@inline
def count_moves(rules: Rulebook, legal: int) -> int:
    return popcount(legal) + (SUITS - 1) * popcount(legal & rules.suit_namers)


@inline
def is_forced(rules: Rulebook, legal: int) -> bool:
    return count_moves(rules, legal) == 1


@inline
def first_move(rules: Rulebook, legal: int) -> int:
    return rules.move_of[lowest(legal)]


@inline
def list_moves(rules: Rulebook, legal: int, moves: Array) -> int:
    """Write the moves that these options allow, and return how many there are."""
    size = 0
    while legal:
        for move in moves_of(rules, lowest(legal)):
            moves[size] = move
            size += 1
        legal &= legal - 1
    return size


@inline
def allows(rules: Rulebook, legal: int, move: int) -> bool:
    option = rules.option_of[move]
    moves = moves_of(rules, option)
    return legal >> option & 1 != 0 and moves.start <= move < moves.stop


@inline
def call_is_due(rules: Rulebook, public: Public, move: int) -> bool:
    """Whether this move lays its player's second-to-last card in a game with the call."""
    return rules.uno_call & (move > CHALLENGE) & (public.hand_sizes[public.to_move] == 2)
