"""Python's entry points for a batch's tables, other than those that play."""

import numpy as np

from ..compiler.intrinsics import array_at, call_at, lowest
from ..compiler.jit import brief_kernel, kernel
from ..engine import piles
from ..engine.episodes import MISCALL, Status
from ..engine.hands import known_to
from ..engine.options import allows, options, write_mask
from ..engine.rng import keyed, widened
from ..engine.seats import seat_ahead
from ..engine.state import CARD_KINDS, NOBODY, Array
from ..engine.views import look
from ..observations.history import write_history
from .kernel import (
    DEAL,
    describe_mover,
    episode_at,
    opened,
    outcome_of,
    rules_of,
    seat_agents,
    show_learner,
)


@kernel
def list_waiting(
    setups: Array, tables: Array, numbers: Array, flags: Array, masks: Array
) -> tuple[int, int]:
    """Describe the tables that wait for one agent in Python, with its moves without the call.

    Returns its place and their number, or nobody's place if some table has paused.
    """
    setup, policy, count = setups[0], NOBODY, 0
    for index in range(setup.episodes.size):
        status = outcome_of(setup, index).status
        if status == Status.PAUSED:
            return NOBODY, 0
        if status == Status.AGENT:
            episode = episode_at(setup, index)
            asked = episode.policies[episode.table.public.to_move]
            policy = asked if count == 0 else policy
            if asked == policy:
                tables[count] = index
                describe_mover(setup, index, episode, numbers, flags, count)
                write_mask(rules_of(setup, episode), episode.options, masks[count])
                count += 1
    return policy, count


@kernel
def draw_keys(streams: Array, keys: Array) -> None:
    for row in range(len(keys)):
        keys[row] = widened(keyed(streams[row], 0))


@kernel
def show_learners(setups: Array, rows: Array, masks: Array, histories: Array) -> None:
    """Write each learner's mask, and its part of the other arrays unless they are empty."""
    for index in range(len(masks)):
        setup, episode = setups[0], opened(setups[0], index)
        row = int(np.int64(rows[index].ctypes.data)) if len(rows) else 0
        show_learner(setup, episode, outcome_of(setup, index).status, row, masks[index])
        if len(histories):
            call_at(setup.historian, (setup, episode, index, histories[index].ctypes.data))


@kernel
def observe_movers(setups: Array, observer: int, tables: Array, rows: Array) -> None:
    for row in range(len(tables)):
        episode = opened(setups[0], tables[row])
        rules, table = rules_of(setups[0], episode), episode.table
        seat = table.public.to_move
        facts = rules, table.public, table.hands[seat], known_to(rules, table, seat)
        call_at(observer, (*facts, options(rules, table), seat, rows[row].ctypes.data))


@kernel
def histories_of_movers(setups: Array, tables: Array, rows: Array) -> None:
    for row in range(len(tables)):
        episode = opened(setups[0], tables[row])
        rules, public = rules_of(setups[0], episode), episode.table.public
        events = array_at(episode.table.log.events, episode.table.log.size, np.int64)
        write_history(rules, public, events, public.to_move, rows[row].ctypes.data)


@kernel
def view_movers(setups: Array, tables: Array, views: Array) -> None:
    for row in range(len(tables)):
        episode = opened(setups[0], tables[row])
        look(rules_of(setups[0], episode), episode.table, episode.table.public.to_move, views[row])


@kernel
def give_orders(setups: Array, tables: Array, moves: Array, orders: Array) -> int:
    """Make an agent's moves the tables' orders. Returns the first illegal one's row, or -1."""
    for row in range(len(tables)):
        episode = episode_at(setups[0], tables[row])
        if not allows(rules_of(setups[0], episode), episode.options, moves[row] % MISCALL):
            return row
        orders[tables[row]] = moves[row]
    return NOBODY


# These two stand in for a dozen calls of NumPy, which are slow once a step has emptied the cache.


@brief_kernel
def write_orders(actions: Array, count: int, finished: Array, orders: Array) -> bool:
    """Each table's action or, if it has finished, a deal. Returns whether all are in range."""
    outside = False
    for table in range(len(actions)):
        outside |= (actions[table] < 0) | (actions[table] >= count)
        orders[table] = DEAL if finished[table] else actions[table]
    return not outside


@brief_kernel
def split_outcomes(
    outcomes: Array, rewards: Array, points: Array, opponents: Array, winners: Array, flags: Array
) -> bool:
    """Copy each field to an array, and return whether any episode has ended.

    The rows of `flags` are `out_of_moves`, `won`, `illegal` and `done`, two that are all true, and
    then more of `done`.
    """
    ended = False
    for table, outcome in enumerate(outcomes):
        rewards[table], points[table] = outcome.reward, outcome.points
        opponents[table], winners[table] = outcome.opponent, outcome.winner
        flags[0, table], flags[1, table] = outcome.out_of_moves, outcome.won
        flags[2, table], flags[3, table] = outcome.illegal, outcome.done
        ended |= outcome.done
    for row in range(4, len(flags)):
        for table in range(len(outcomes)):
            flags[row, table] = flags[3, table] | (row < 6)
    return ended


@kernel
def reseat(setups: Array, index: int) -> None:
    episode = episode_at(setups[0], index)
    seat_agents(setups[0], rules_of(setups[0], episode), episode)


@kernel
def count_hands(setups: Array, seats: Array, counts: Array) -> None:
    """Every hand, in the order of play from each table's seat, into rows of zeros."""
    for index in range(len(counts)):
        episode = episode_at(setups[0], index)
        rules, table = rules_of(setups[0], episode), episode.table
        for places in range(rules.players):
            hand = table.hands[seat_ahead(rules, table.public, seats[index], places)]
            cards = piles.held(hand)
            while cards:
                counts[index, places * CARD_KINDS + lowest(cards)] = piles.copies(
                    hand, lowest(cards)
                )
                cards &= cards - 1
