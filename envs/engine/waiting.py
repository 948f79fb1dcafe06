"""Python's entry points for the tables of a batch that wait for a move."""

from . import piles
from .batch import (
    describe_mover,
    episode_at,
    opened,
    outcome_of,
    rules_of,
    seat_agents,
    show_learner,
)
from .episodes import MISCALL, Status
from .hands import known_to
from .jit import kernel
from .machine import call_at, lowest
from .options import allows, options, write_mask
from .rng import keyed, widened
from .seats import seat_ahead
from .state import KINDS, NOBODY, Array
from .views import look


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
def write_learners_masks(setups: Array, masks: Array) -> None:
    for index in range(len(masks)):
        status = outcome_of(setups[0], index).status
        show_learner(setups[0], episode_at(setups[0], index), status, 0, masks[index])


@kernel
def observe_movers(setups: Array, observer: int, tables: Array, rows: Array) -> None:
    for row in range(len(tables)):
        episode = opened(setups[0], tables[row])
        rules, table = rules_of(setups[0], episode), episode.table
        seat = table.public.to_move
        facts = rules, table.public, table.hands[seat], known_to(rules, table, seat)
        call_at(observer, (*facts, options(rules, table), seat, rows[row].ctypes.data))


@kernel
def view_movers(setups: Array, tables: Array, views: Array) -> None:
    for row in range(len(tables)):
        episode = opened(setups[0], tables[row])
        look(rules_of(setups[0], episode), episode.table, episode.table.public.to_move, views[row])


@kernel
def first_outside(actions: Array, count: int) -> int:
    """The first row whose action is not from 0 to `count - 1`, or -1.

    NumPy's `max` would use AVX-512, after which some Xeons run the whole step a quarter slower.
    """
    signs = 0
    for row in range(len(actions)):
        signs |= actions[row] | count - 1 - actions[row]
    for row in range(len(actions) * (signs < 0)):
        if not 0 <= actions[row] < count:
            return row
    return NOBODY


@kernel
def give_orders(setups: Array, tables: Array, moves: Array, orders: Array) -> int:
    """Make an agent's moves the tables' orders. Returns the first illegal one's row, or -1."""
    for row in range(len(tables)):
        episode = episode_at(setups[0], tables[row])
        if not allows(rules_of(setups[0], episode), episode.options, moves[row] % MISCALL):
            return row
        orders[tables[row]] = moves[row]
    return NOBODY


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
                counts[index, places * KINDS + lowest(cards)] = piles.copies(hand, lowest(cards))
                cards &= cards - 1
