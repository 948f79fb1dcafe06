"""Playing a move out in a sampled world, to see what it is worth."""

from wildsuit.envs.compiler.intrinsics import array_at, copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.options import first_move, is_forced, is_over, options
from wildsuit.envs.engine.rng import keyed
from wildsuit.envs.engine.state import (
    MAX_LEGAL_MOVES,
    Array,
    Public,
    Rulebook,
    Struct,
    Table,
    record,
)
from wildsuit.envs.engine.step import step

from ..networks.network import RATING, favourite, rate_moves, without_repeats
from ..networks.objective import Objective, payoff

MAX_PLAYOUT_MOVES = 400
HORIZON = 3  # The mover's decisions after which the network's value stands for the rest.
EARLY_SHARE = 0.25  # Weight of each earlier value estimate, as in TD(lambda).

# A search's settings. Its networks follow in memory, on the next cache line.
PLAN = record(objective="i8", simulations="i8")
PLAN_BYTES = -(-PLAN.itemsize // 64) * 64

# A transposition table: many worlds bring a seat to the same decision, which is then rated once.
TRANSPOSITION = record(key="i8", move="i4", value="f4")
TRANSPOSITIONS = 1 << 12


@inline
def plan_at(address: int) -> Struct:
    return array_at(address, 1, PLAN)[0]


@inline
def plays_for_game(plan: Struct, public: Public) -> bool:
    """Whether only winning this game counts, and not its points or the match."""
    in_a_match = plan.objective == Objective.MATCH and public.score.target > 0
    return plan.objective != Objective.POINTS and not in_a_match


@inline
def clear(transpositions: Array) -> None:
    for place in range(len(transpositions)):
        transpositions[place].key = -1


@compiled
def rollout(
    rules: Rulebook,
    world: Table,
    move: int,
    miscalled: bool,
    address: int,
    to_the_end: bool,
    table: Table,
    transpositions: Array,
) -> float:
    """The mover's expected reward after this move. The game is played on `table`.

    The network plays each seat, on that seat's cards alone. Its values at the mover's next few
    decisions stand in for the final reward: they hold far less luck.
    """
    plan, public, seat = plan_at(address), table.public, world.public.to_move
    copy_record(table, world)
    estimate, unexplained, decisions, line = 0.0, 1.0, 0, 0
    for made in range(MAX_PLAYOUT_MOVES):
        step(rules, table, move, miscalled and made == 0)
        if is_over(public):
            return estimate + unexplained * payoff(rules, table, seat, plan.objective)
        # Who moves next tells how a challenge went.
        line, legal = keyed(line, move << 4 | public.to_move), options(rules, table)
        if is_forced(rules, legal):
            move = first_move(rules, legal)
            continue
        choice = _choice(rules, table, legal, line, address + PLAN_BYTES, transpositions)
        move = choice.move
        if public.to_move == seat:
            decisions += 1
            share = unexplained * (EARLY_SHARE if decisions < HORIZON else 1.0)
            estimate, unexplained = estimate + share * choice.value, unexplained - share
            if decisions >= HORIZON and not to_the_end:
                break
    return estimate


@inline
def _choice(
    rules: Rulebook, table: Table, legal: int, line: int, network: int, transpositions: Array
) -> Struct:
    """The network's move and its value. `line` is a hash of the moves since the search's root."""
    public, hand = table.public, table.hands[table.public.to_move]
    key = keyed(keyed(keyed(keyed(line, legal), hand.ones), hand.twos), hand.fours)
    key = keyed(keyed(key, hand.eights), public.discards.ones)  # Unnamed discards vary by world.
    entry = transpositions[key & TRANSPOSITIONS - 1]
    if entry.key != key:
        ratings, legal = scratch(MAX_LEGAL_MOVES, RATING), without_repeats(rules, hand, legal)
        count = rate_moves(rules, public, hand, rules.nothing_known, legal, network, ratings)
        best = ratings[favourite(ratings[:count])]
        entry.key, entry.move, entry.value = key, best.move, best.value
    return entry
