"""Endgames in which no hidden card matters, solved exactly.

With two players and nothing left to draw, the other hand is known. At any table, a player that can
keep the turn until its hand is empty need not care about the other hands.
"""

import numpy as np

from wildsuit.envs.engine import piles
from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import copy_record, scratch
from wildsuit.envs.engine.options import is_over, list_moves, options
from wildsuit.envs.engine.scoring import reward
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_LEGAL_MOVES,
    TABLE,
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

# Numba cannot cache a recursive function, so alpha-beta keeps its own stack of these.
FRAME = record(table=TABLE, low="f8", high="f8", untried="i8", moves=("i8", MAX_LEGAL_MOVES))


@inline
def all_is_known(rules: Rulebook, public: Public) -> bool:
    all_named = piles.count(public.discards, ANY_CARD) == public.discard_size
    return rules.players == 2 and public.stock_size == 0 and not rules.reshuffle and all_named


@compiled
def assured_reward(
    rules: Rulebook, world: Table, move: int, for_wins: bool, floor: float, max_positions: int
) -> float:
    """The reward that this move makes sure of, or `floor` if that is more.

    `UNSOLVED` if it takes more positions than allowed.
    """
    seat, known = world.public.to_move, all_is_known(rules, world.public)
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
            _learn(stack[depth], seat, frame.low if mine else frame.high)
            continue
        if depth + 1 == MAX_DEPTH:
            break
        child = stack[depth + 1]
        copy_record(child.table, frame.table)
        frame.untried -= 1
        step(rules, child.table, frame.moves[frame.untried], False)
        if is_over(child.table.public):
            _learn(frame, seat, reward(rules, child.table, seat, for_wins))
        elif known or child.table.public.to_move == seat:
            legal = options(rules, child.table)
            child.untried = list_moves(rules, legal if known else legal & ANY_CARD, child.moves)
            child.low, child.high = frame.low, frame.high
            depth += 1
    return UNSOLVED


@inline
def _learn(frame: Struct, seat: int, value: float) -> None:
    if frame.table.public.to_move == seat:
        frame.low = max(frame.low, value)
    else:
        frame.high = min(frame.high, value)
