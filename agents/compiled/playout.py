"""Playing a move out in an imagined world, to see what it is worth."""

from wildsuit.envs.engine.jit import compiled, inline
from wildsuit.envs.engine.machine import array_at, copy_record, scratch
from wildsuit.envs.engine.options import first_move, is_forced, is_over, options
from wildsuit.envs.engine.scoring import reward
from wildsuit.envs.engine.state import MAX_MOVE_KINDS, Record, Rulebook, Table, record
from wildsuit.envs.engine.step import step

from .heuristic import habitual_move
from .network import RATING, favourite, rate_moves

MAX_PLAYOUT_MOVES = 1000
PLAN_BYTES = 64

# A search's settings. Its network, if it has one, follows in memory after PLAN_BYTES.
PLAN = record(
    for_wins="?", guided="?", simulations="i8", horizon="i8", trust="f8", caution="f8", margin="f8"
)


@inline
def plan_at(address: int) -> Record:
    return array_at(address, 1, PLAN)[0]


@compiled
def play_out(
    rules: Rulebook, world: Table, move: int, address: int, to_the_end: bool, table: Table
) -> float:
    """The mover's expected reward after this move. The game is played on `table`.

    Each seat plays on its own cards alone: by the network if there is one, else by the heuristic.
    The network's values at the mover's next few decisions stand in for most of the final reward,
    as they hold far less luck.
    """
    plan, public, seat = plan_at(address), table.public, world.public.to_move
    ratings = scratch(MAX_MOVE_KINDS, RATING)
    copy_record(table, world)
    estimate, unexplained, decisions = 0.0, 1.0, 0
    for _ in range(MAX_PLAYOUT_MOVES):
        step(rules, table, move, False)
        if is_over(public):
            return estimate + unexplained * reward(rules, table, seat, plan.for_wins)
        hand, legal = table.hands[public.to_move], options(rules, table)
        if is_forced(rules, legal):
            move = first_move(rules, legal)
        elif not plan.guided:
            move = habitual_move(rules, public, hand, legal)
        else:
            count = rate_moves(rules, public, hand, legal, address + PLAN_BYTES, ratings)
            rating = ratings[favourite(ratings[:count])]
            move = rating.move
            if public.to_move == seat:
                decisions += 1
                share = unexplained * (plan.trust if decisions < plan.horizon else 1.0)
                estimate, unexplained = estimate + share * rating.value, unexplained - share
                if decisions >= plan.horizon and not to_the_end:
                    break
    return estimate
