"""What the player to move may do."""

from ..compiler.intrinsics import lowest, popcount
from ..compiler.jit import compiled, inline
from . import piles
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
    """The cards that the mover may not lay: as its last, or on a wild."""
    as_last = rules.never_last * (public.hand_sizes[public.to_move] == 1)
    return as_last | rules.wilds * bars_wilds(rules, public.top)


@inline
def bars_wilds(rules: Rulebook, top: int) -> bool:
    return not rules.wild_on_wild and rules.wilds >> top & 1 != 0


@inline
def options(rules: Rulebook, table: Table) -> int:
    """The cards that the mover may lay, and its other moves."""
    public = table.public
    pile = table.hands[public.to_move]
    hand = piles.held(pile) if rules.has_twins else pile.ones
    if rules.holds_back:
        hand = _usable(rules, public, hand)
    if public.phase > Phase.DREW or public.exposed:
        return _answers(rules, public, hand)
    playable = hand & matching(rules, public.top, public.suit)
    if public.phase == Phase.TURN:
        return _in_a_turn(rules, public, playable)
    playable &= table.secrets.drawn_card
    if not playable:
        return draw_or_pass(rules, public)
    return playable | MAY_PASS if rules.play_drawn == PlayDrawn.MAY else playable


@compiled
def _usable(rules: Rulebook, public: Public, hand: int) -> int:
    """The hand, less what the rules on last cards, wilds and draw 4s hold back."""
    held_back = rules.draw4 == Draw4.NO_SUIT and hand & rules.of_suit[public.suit] != 0
    return hand & ~barred(rules, public) & ~(rules.draw4s * held_back)


@inline
def _in_a_turn(rules: Rulebook, public: Public, playable: int) -> int:
    may_decline = (playable == 0) | rules.draw_freely  # A branch could not be predicted.
    return playable | draw_or_pass(rules, public) & -may_decline


@compiled
def _answers(rules: Rulebook, public: Public, hand: int) -> int:
    """The options in answer to the card just laid, or to the call that was missed with it."""
    catch = MAY_CATCH * (public.exposed & ~(1 << public.to_move) != 0)
    if public.phase == Phase.TURN:
        return _in_a_turn(rules, public, hand & matching(rules, public.top, public.suit)) | catch
    if public.phase == Phase.STACK or public.phase == Phase.CHALLENGE:
        challenge = MAY_CHALLENGE * can_be_challenged(rules, public.top)
        return hand & rules.answers[public.top] | MAY_DRAW | challenge | catch
    if public.phase == Phase.SWAP:
        return MAY_SWAP | catch
    if public.phase == Phase.SET:
        return hand & rules.same_rank[public.top] | MAY_PASS
    if public.phase == Phase.JUMP_IN:
        return hand & 1 << public.top | MAY_PASS
    return 0


@inline
def draw_or_pass(rules: Rulebook, public: Public) -> int:
    within_limit = rules.draw_limit == 0 or public.drawn < rules.draw_limit
    return MAY_DRAW if within_limit and can_take(rules, public) else MAY_PASS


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
    return alternatives(rules, legal) == 0


@inline
def alternatives(rules: Rulebook, legal: int) -> int:
    """The options that make for a choice: all but the first, and any with several moves."""
    return legal & (legal - 1 | rules.suit_namers | MAY_SWAP)


@inline
def first_move(rules: Rulebook, legal: int) -> int:
    """Of options that name no suit."""
    return rules.move_of[lowest(legal)]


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
def write_mask(rules: Rulebook, legal: int, mask: Array) -> None:
    """Mark the legal moves."""
    for action in range(len(mask)):
        mask[action] = 0
    several = legal & (rules.suit_namers | MAY_SWAP)
    left = legal ^ several
    while left:
        single = left
        for _ in range(3):  # Marking one again costs less than a loop's end that was not foreseen.
            mask[first_move(rules, single)], left = 1, single & single - 1
            single = left if left else single
    while several:
        first, variants = rules.move_of[lowest(several)], rules.move_sets[lowest(several)]
        while variants:
            mask[first + lowest(variants)] = 1
            variants &= variants - 1
        several &= several - 1


@inline
def allows(rules: Rulebook, legal: int, move: int) -> bool:
    return legal >> rules.needs[move] & 1 != 0


@inline
def call_is_due(rules: Rulebook, public: Public, move: int) -> bool:
    """Whether this move lays its player's second-to-last card in a game with the call."""
    second_to_last = public.hand_sizes[public.to_move] == 2
    return rules.uno_call != 0 and lays_a_card(rules, move) & second_to_last
