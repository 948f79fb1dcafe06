"""Playing a move out in an imagined world, to see what it is worth."""

from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import array_at, copy_record, scratch
from wildsuit.envs.engine.options import first_move, is_forced, is_over, options
from wildsuit.envs.engine.scoring import reward
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, Rulebook, Struct, Table, record
from wildsuit.envs.engine.step import step

from ..networks.network import RATING, favourite, rate_moves
from .tells import TELLS

MAX_PLAYOUT_MOVES = 400
HORIZON = 3  # The mover's decisions after which the network's value stands for the rest.
EARLY_SHARE = 0.25  # Of what is still unexplained, for the value at each decision before that.

# A search's settings. Its network follows in memory, on the next cache line.
PLAN = record(for_wins="?", trusts_values="?", simulations="i8", tells=TELLS)
PLAN_BYTES = -(-PLAN.itemsize // 64) * 64


@inline
def plan_at(address: int) -> Struct:
    return array_at(address, 1, PLAN)[0]


@compiled
def rollout(
    rules: Rulebook,
    world: Table,
    move: int,
    miscalled: bool,
    address: int,
    to_the_end: bool,
    table: Table,
) -> float:
    """The mover's expected reward after this move. The game is played on `table`.

    The network plays each seat, on that seat's cards alone. Where it was trained for this game, its
    values at the mover's next few decisions stand in for the final reward: they hold far less luck.
    """
    plan, public, seat = plan_at(address), table.public, world.public.to_move
    ratings = scratch(MAX_LEGAL_MOVES, RATING)
    copy_record(table, world)
    estimate, unexplained, decisions = 0.0, 1.0, 0
    for made in range(MAX_PLAYOUT_MOVES):
        step(rules, table, move, miscalled and made == 0)
        if is_over(public):
            return estimate + unexplained * reward(rules, table, seat, plan.for_wins)
        hand, legal = table.hands[public.to_move], options(rules, table)
        if is_forced(rules, legal):
            move = first_move(rules, legal)
            continue
        count = rate_moves(
            rules, public, hand, rules.nothing_known, legal, address + PLAN_BYTES, ratings
        )
        rating = ratings[favourite(ratings[:count])]
        move = rating.move
        if public.to_move == seat and plan.trusts_values:
            decisions += 1
            share = unexplained * (EARLY_SHARE if decisions < HORIZON else 1.0)
            estimate, unexplained = estimate + share * rating.value, unexplained - share
            if decisions >= HORIZON and not to_the_end:
                break
    return estimate
