"""Endgames in which no hidden card matters, solved exactly.

With two players and nothing left to draw, the other hand is known. At any table, a player that can
keep the turn until its hand is empty has a *run*, and need not care about the other hands. The
solver plays in one world, but a run counts only if each step would go the same way in all of them.
"""

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import ruled_out
from wildsuit.envs.engine.options import is_offer, is_over, lays_a_card, list_moves, options
from wildsuit.envs.engine.scoring import reward
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CARD_KINDS,
    MAX_LEGAL_MOVES,
    NOBODY,
    PASS,
    PROVED,
    TABLE,
    Array,
    Effect,
    MoveKind,
    Phase,
    Pile,
    Public,
    Rulebook,
    Struct,
    Table,
    record,
)
from wildsuit.envs.engine.step import step

MAX_DEPTH = 64
UNSOLVED = -np.inf
WORST, BEST = -1e3, 1e3
_MOVES_HANDS = 1 << Effect.SWAP | 1 << Effect.ROTATE

# Numba cannot cache a recursive function, so alpha-beta keeps its own stack of these.
FRAME = record(table=TABLE, low="f8", high="f8", untried="i8", moves=("i8", MAX_LEGAL_MOVES))


@compiled
def hidden_cards(rules: Rulebook, public: Public, hand: Pile) -> int:
    """The set of cards that the mover cannot place: none, if the other hand follows from the rest.

    Give it a view's facts. A world has made up the discards that nobody remembers.
    """
    all_named = piles.count(public.discards, ANY_CARD) == public.discard_size
    # Cards taken since a draw 4 was laid blur whether it was a bluff.
    blurred = public.pending > 0 and public.hand_sizes[public.laid_by] > public.kept
    no_more_draws = public.stock_size == 0 and not rules.reshuffle
    if rules.players == 2 and no_more_draws and all_named and not blurred:
        return 0
    return _unseen(rules, public, hand)


@compiled
def _unseen(rules: Rulebook, public: Public, hand: Pile) -> int:
    cards = 0
    for card in range(CARD_KINDS):
        seen = piles.copies(hand, card) + piles.copies(public.discards, card)
        cards |= (rules.copies[card] > seen) << card
    return cards


@inline
def may_have_a_run(rules: Rulebook, hand: Pile) -> bool:
    """A quick test that most hands fail."""
    return rules.sets or rules.jump_in or piles.count(hand, ANY_CARD & ~rules.turn_keepers) <= 1


@compiled
def assured_reward(
    rules: Rulebook,
    world: Table,
    hidden: int,
    move: int,
    for_wins: bool,
    floor: float,
    max_positions: int,
    run: Array,
) -> float:
    """The reward that this move makes sure of, or `floor` if that is more.

    `UNSOLVED` if it takes more positions than allowed. With `hidden` cards only a run is sure.
    Its moves go into `run`, which has room for `MAX_DEPTH`, and end with -1.
    """
    seat = world.public.to_move
    stack = scratch(MAX_DEPTH, FRAME)
    root, depth = stack[0], 0
    copy_record(root.table, world)
    root.low, root.high = floor, 1.0 if for_wins else BEST
    root.moves[0], root.untried = move, 1

    for _ in range(max_positions):
        frame = stack[depth]
        mine = frame.table.public.to_move == seat
        if frame.untried == 0 or frame.low >= frame.high:
            if depth == 0:
                return frame.low
            depth -= 1
            _back_up(stack[depth], seat, frame.low if mine else frame.high)
            continue
        if depth + 1 == MAX_DEPTH:
            break
        child = stack[depth + 1]
        copy_record(child.table, frame.table)
        frame.untried -= 1
        move = frame.moves[frame.untried]
        step(rules, child.table, move, False)
        if hidden and not _run_holds(rules, frame.table, move, child.table, seat, hidden):
            _back_up(frame, seat, WORST)
        elif is_over(child.table.public):
            _back_up(frame, seat, reward(rules, child.table, seat, for_wins))
            if hidden:  # A search that succeeds ends at the last card of a run.
                for place in range(depth + 1):
                    run[place] = stack[place].moves[stack[place].untried]
                run[depth + 1] = NOBODY
        else:
            legal = options(rules, child.table)
            if hidden and child.table.public.to_move != seat:
                legal &= ~ANY_CARD  # It is proved to have none to lay.
            child.untried = list_moves(rules, legal, child.moves)
            child.low, child.high = frame.low, frame.high
            depth += 1
    return UNSOLVED


@inline
def _back_up(frame: Struct, seat: int, value: float) -> None:
    """Narrow the frame's alpha-beta window by the value of one of its moves."""
    if frame.table.public.to_move == seat:
        frame.low = max(frame.low, value)
    else:
        frame.high = min(frame.high, value)


@compiled
def _run_holds(
    rules: Rulebook, before: Table, move: int, after: Table, seat: int, hidden: int
) -> bool:
    """Whether the seat's run goes on after this move, whatever the hidden cards are."""
    was, now = before.public, after.public
    lays, declines = lays_a_card(rules, move), move == PASS and is_offer(was)
    if is_over(now):
        return now.phase == Phase.WENT_OUT  # Other endings go by what the hands are worth.
    if was.to_move == seat and not (lays or declines or rules.kind_of[move] == MoveKind.CATCH):
        return False
    effects = was.effects | (1 << rules.effect[now.top] if lays else 0)
    if effects & _MOVES_HANDS and not is_offer(now):
        return False
    if now.hand_sizes[seat] > was.hand_sizes[seat] - lays:
        return False

    open_to_twins = (lays or declines) and now.phase != Phase.SET
    if rules.jump_in and open_to_twins:
        twin = 1 << now.top & ~rules.wilds
        for other in range(rules.players):
            if other != seat and _may_hold(rules, before, other, twin, seat, hidden):
                return False
    if now.to_move == seat or now.phase == Phase.JUMP_IN:
        return True
    if now.phase == Phase.STACK or now.phase == Phase.CHALLENGE:
        return not _may_hold(rules, after, now.to_move, rules.answers[now.top], seat, hidden)
    return False


@compiled
def _may_hold(
    rules: Rulebook, table: Table, other: int, cards: int, seat: int, hidden: int
) -> bool:
    """Whether the other seat may have one of these cards, for all that this seat can prove."""
    public = table.public
    cards &= hidden | _unseen(rules, public, table.hands[seat])  # A reshuffle hides more.
    return cards != 0 and ruled_out(public, other, cards, PROVED) < public.hand_sizes[other]
