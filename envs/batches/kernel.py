"""Many episodes in one call: the kernel under the environments, the arena and training.

Each table gets an order, which is an action or one of those below, and is played on until its
episode is over or Python has to answer. `advance_table` is that path for one table.
"""

import numba
import numpy as np

from ..compiler.intrinsics import array_at, call_at, prefetch, scratch
from ..compiler.jit import brief_kernel, compiled, inline, kernel
from ..engine.deal import deal, shuffle_deck
from ..engine.episodes import (
    BUDGET,
    EPISODE,
    MISCALL,
    NO_MOVE,
    Status,
    episode_reward,
    open_episode,
    play_on,
)
from ..engine.hands import known_to
from ..engine.options import allows, call_is_due, count_moves, is_over, list_moves, write_mask
from ..engine.policy import MICROSECONDS_A_CALL, decision_key, decision_number
from ..engine.rng import below, keyed, skipped
from ..engine.scoring import POINTS_PER_REWARD, has_won
from ..engine.seats import partner_of
from ..engine.state import (
    KNOWN,
    MAX_LEGAL_MOVES,
    MAX_MOVE_KINDS,
    MAX_SEATS,
    MAY_PASS,
    NOBODY,
    RULEBOOK,
    Array,
    Phase,
    Rulebook,
    Struct,
    record,
)
from ..observations.history import PAST, update_history
from .prefetching import prefetch_head, prefetch_rest

MAX_OPPONENTS = 256
_MICROSECONDS_WITH_THE_GIL = 1000
_KNOWN_BYTES, _PAST_BYTES = KNOWN.itemsize, PAST.itemsize

# Orders that stand in for an action.
DEAL = -1  # Begin an episode.
RESUME = -2  # Play on after a pause.
IDLE = -3  # Leave the table as it is.
PREPARE = -4  # Deal and make no move, so that another game can be put in its place.
DRAWN = -1  # In a line-up: the opponent that the episode has drawn.
FORFEIT, RANDOM = 0, 1  # What an illegal action leads to.
_FORFEITED = -2  # In place of a move.

SLICE = record(address="i8", size="i8")  # An array that Python keeps alive.
SETUP = record(  # All that the kernel knows of a batch.
    books=SLICE,
    policies=SLICE,
    episodes=SLICE,
    outcomes=SLICE,
    events=SLICE,  # `size` is each table's share, for these four.
    known=SLICE,
    rewards=SLICE,
    pasts=SLICE,
    skips_proofs="?",
    skips_clues="?",
    players="i8",  # At the largest table.
    target="i8",
    seat="i8",  # The learner's, or nobody's to draw one for each episode.
    lineup=("i4", MAX_SEATS),  # The policy of that seat, and of each higher one in turn.
    deals_again="?",  # At once, when an episode ends.
    # With 0, each table deals from its own stream. Otherwise a C function `(setup, episode, notes)`
    # is handed each free table. It opens the episode and stacks the stock, or returns 0 to stop.
    dealer="i8",
    dealers_notes="i8",
    has_learner="?",  # The rest is for one.
    observer="i8",  # The C function that writes its observation,
    historian="i8",  # and the one for its history: `historian`, which few batches need compiled.
    moves="i8",  # The actions without the call.
    illegal="i8",
    forfeits="i8",  # It rises with each, and falls with each episode played out.
    for_wins="?",
    manual_call="?",
    every_seat="?",  # The learner has them all, and each gets its reward.
    opponent_count="i8",
    opponents=("i4", MAX_OPPONENTS),
    partner_count="i8",  # With none, the partner's seat is as the line-up has it.
    partners=("i4", MAX_OPPONENTS),
)
SLICES = [name for name in SETUP.names or () if SETUP[name] == SLICE]
OUTCOME = record(
    reward="f8",
    points="i4",
    opponent="i2",
    status="i1",
    done="?",  # An episode ended in this step. The next five fields are of that one.
    won="?",
    winner="i1",
    out_of_moves="?",
    illegal="?",
)
HISTORIAN = numba.int64(*map(numba.from_dtype, (SETUP, EPISODE)), numba.int64, numba.int64)


@kernel
def advance(
    setups: Array,
    first: int,
    orders: Array,
    rows: Array,
    masks: Array,
    histories: Array,
    numbers: Array,
    flags: Array,
    rewards: Array,
) -> int:
    """Carry out an action or order at each table from `first`, and write what its learner sees.

    `numbers` and `flags` describe each table's mover for a `Turns`, and `rewards` has every seat's.
    Those three are the whole batch's. They can be empty, as can `masks` and `histories`.
    Returns how many of the tables wait for something other than the learner.
    """
    setup, budget, unsettled = setups[0], scratch(1, BUDGET)[0], 0
    budget.nanoseconds = 1000 * MICROSECONDS_A_CALL
    for place in range(len(orders)):
        if orders[place] != IDLE:
            index = first + place
            episode = opened(setup, index)
            prefetch_head(setup, index)
            status = advance_table(setup, index, episode, orders[place], budget)
            prefetch_rest(setup, index)
            if status == Status.AGENT or status == Status.PAUSED:
                unsettled += 1
            elif len(masks):
                if flags.shape[1]:
                    describe_mover(setup, index, episode, numbers, flags, index)
                    _copy_rewards(setup, index, rewards)
                if len(histories):
                    call_at(setup.historian, (setup, episode, index, histories[place].ctypes.data))
                prefetch(masks[place].ctypes.data + 2 * masks.shape[1], MAX_MOVE_KINDS)
                show_learner(setup, episode, status.value, rows[place].ctypes.data, masks[place])
    return unsettled


@brief_kernel
def advance_one(setups: Array, order: int, row: Array, mask: Array) -> int:
    """`advance` for a lone table, where the call is most of the cost. Returns its status.

    Other threads wait meanwhile, so it soon pauses.
    """
    setup, budget = setups[0], scratch(1, BUDGET)[0]
    budget.nanoseconds = 1000 * _MICROSECONDS_WITH_THE_GIL
    episode = opened(setup, 0)
    status = advance_table(setup, 0, episode, order, budget)
    show_learner(setup, episode, status.value, row.ctypes.data, mask)
    return status.value


@inline
def episode_at(setup: Struct, index: int) -> Struct:
    return array_at(setup.episodes.address, setup.episodes.size, EPISODE)[index]


@inline
def rules_of(setup: Struct, episode: Struct) -> Rulebook:
    return array_at(setup.books.address, setup.books.size, RULEBOOK)[episode.book]


@inline
def outcome_of(setup: Struct, index: int) -> Struct:
    return array_at(setup.outcomes.address, setup.outcomes.size, OUTCOME)[index]


@inline
def _past_of(setup: Struct, index: int, seat: int) -> Struct:
    return array_at(setup.pasts.address + (index * setup.pasts.size + seat) * _PAST_BYTES, 1, PAST)[
        0
    ]


@inline
def opened(setup: Struct, index: int) -> Struct:
    """The episode at this table, with its log attached."""
    episode, known = episode_at(setup, index), setup.known
    log = episode.table.log
    kept = (setup.events.size > 0) & (log.size >= 0)  # Not if the game began before logs did.
    log.events = (setup.events.address + 8 * index * setup.events.size) * kept
    log.capacity = setup.events.size
    log.known = known.address + index * known.size * _KNOWN_BYTES if known.size else 0
    return episode


@inline
def advance_table(setup: Struct, index: int, episode: Struct, order: int, budget: Struct) -> Status:
    outcome, status, move = outcome_of(setup, index), Status.LEARNER, NO_MOVE
    if order >= 0:
        episode.asked |= 1 << episode.table.public.to_move
        if outcome.status == Status.AGENT:  # From an agent in Python, and already checked.
            move = order
        else:
            _clear(setup, index, outcome)
            move = _learners_move(setup, episode, order, outcome)
        if move == _FORFEITED:
            _forfeit(setup, index, episode, outcome)
            status = _begin(setup, index) if setup.deals_again else Status.OVER
            move = NO_MOVE
    elif order == DEAL or order == PREPARE:
        _clear(setup, index, outcome)
        status = _begin(setup, index)
        if order == PREPARE:
            return Status.PAUSED

    while status != Status.OVER:
        rules = rules_of(setup, episode)
        status, move = play_on(rules, setup.policies, episode, move, budget), NO_MOVE
        if status != Status.OVER:
            break
        if episode.decided:
            _report(setup, index, rules, episode, outcome)
        elif setup.has_learner:
            status = _ask_anyway(setup, index, episode)
            if episode.scored:
                break
            continue
        if setup.deals_again:
            status = _begin(setup, index)
    outcome.status, outcome.opponent = status.value, episode.opponent
    return status


@compiled
def _begin(setup: Struct, index: int) -> Status:
    """Seat the agents and deal, unless a dealer has no more episodes."""
    episode = episode_at(setup, index)
    if not setup.dealer:
        _draw_episode(setup, episode)
    elif not call_at(setup.dealer, (setup, episode, setup.dealers_notes)):
        return Status.OVER
    rules = rules_of(setup, episode)
    seat_agents(setup, rules, episode)
    log = episode.table.log
    log.size, log.skips_proofs, log.skips_clues = 0, setup.skips_proofs, setup.skips_clues
    deal(rules, opened(setup, index).table)
    if not log.events:
        log.size = -1
    for seat in range(setup.pasts.size):
        _past_of(setup, index, seat).events = 0
    return Status.LEARNER


@inline
def _draw_episode(setup: Struct, episode: Struct) -> None:
    """The table's next episode: its rules, the learner's seat, its opponent and its stock."""
    episode.number += 1
    open_episode(episode, setup.target)
    # Moves take their keys from the places from 0 up.
    episode.book = below(keyed(episode.agent_key, -4), setup.books.size)
    rules = rules_of(setup, episode)
    drawn_seat = below(keyed(episode.agent_key, -2), rules.players)
    episode.seat = drawn_seat if setup.seat == NOBODY else setup.seat
    episode.opponent = below(keyed(episode.agent_key, -3), setup.opponent_count)
    shuffle_deck(rules, episode.table.secrets, episode.deal_key)


@inline
def seat_agents(setup: Struct, rules: Rulebook, episode: Struct) -> None:
    seat = episode.seat + 0
    for place in range(rules.players):
        policy = setup.lineup[place]
        episode.policies[seat] = setup.opponents[episode.opponent] if policy == DRAWN else policy
        seat = seat + 1 if seat + 1 < rules.players else 0
    if setup.partner_count:
        drawn = below(keyed(episode.agent_key, -5), setup.partner_count)
        episode.policies[partner_of(rules, episode.seat)] = setup.partners[drawn]


@inline
def _ask_anyway(setup: Struct, index: int, episode: Struct) -> Status:
    """No game is dropped for ending before the learner had a choice.

    In one seat, the learner ends it with a pass. In every seat, it is asked for the first move.
    """
    if setup.every_seat:
        episode.number -= 1
        _begin(setup, index)
        episode.asks_forced = True
    else:
        episode.options = MAY_PASS
    return Status.LEARNER


@inline
def _learners_move(setup: Struct, episode: Struct, action: int, outcome: Struct) -> int:
    """What the action plays: a move, none if the game has ended, or `_FORFEITED`."""
    rules, called = rules_of(setup, episode), action >= setup.moves
    move = action - setup.moves * called
    episode.decided, episode.asks_forced = True, False
    idle_call = called and (not rules.uno_call or episode.scored)
    outcome.illegal = idle_call or not allows(rules, episode.options, move)
    if outcome.illegal and setup.illegal == FORFEIT:
        return _FORFEITED
    if episode.scored:
        return NO_MOVE
    if outcome.illegal:
        return _any_move(rules, episode)
    miscalled = setup.manual_call and called != call_is_due(rules, episode.table.public, move)
    return move + MISCALL * miscalled


@compiled
def _any_move(rules: Rulebook, episode: Struct) -> int:
    moves = scratch(MAX_LEGAL_MOVES, np.int64)
    list_moves(rules, episode.options, moves)
    key = keyed(decision_key(episode.agent_key, episode.table.public), -1)
    return moves[below(key, count_moves(rules, episode.options))]


@inline
def _rewards_address(setup: Struct, index: int) -> int:
    return setup.rewards.address + 8 * index * setup.rewards.size


@inline
def _pay(setup: Struct, index: int, seat: int, reward: float) -> None:
    array_at(_rewards_address(setup, index), setup.rewards.size, np.float64)[seat] = reward


@inline
def _copy_rewards(setup: Struct, index: int, rewards: Array) -> None:
    paid = array_at(_rewards_address(setup, index), setup.rewards.size, np.float64)
    done = outcome_of(setup, index).done  # Or else they are zeros, and not worth fetching.
    for seat in range(len(paid)):
        rewards[index, seat] = paid[seat] if done else 0


@inline
def _clear(setup: Struct, index: int, outcome: Struct) -> None:
    outcome.illegal = False
    if outcome.done:
        _clear_ending(setup, index, outcome)


@compiled
def _clear_ending(setup: Struct, index: int, outcome: Struct) -> None:
    for seat in range(setup.rewards.size * setup.every_seat):
        _pay(setup, index, seat, 0.0)
    outcome.reward, outcome.points, outcome.winner = 0.0, 0, 0
    outcome.done = outcome.won = outcome.out_of_moves = False


@compiled
def _report(setup: Struct, index: int, rules: Rulebook, episode: Struct, outcome: Struct) -> None:
    if setup.forfeits:
        setup.forfeits = max(setup.forfeits - 4, 0)
    outcome.done, outcome.winner = True, episode.winner
    outcome.reward = episode_reward(rules, episode, episode.seat, setup.for_wins)
    outcome.points = episode.points[episode.seat]
    outcome.won = has_won(rules, episode.winner, episode.seat)
    outcome.out_of_moves = episode.table.public.phase == Phase.OUT_OF_MOVES and not setup.target
    for seat in range(rules.players * setup.every_seat):
        _pay(setup, index, seat, episode_reward(rules, episode, seat, setup.for_wins))


@compiled
def _forfeit(setup: Struct, index: int, episode: Struct, outcome: Struct) -> None:
    """It pays less than any episode played out. The other seats get nothing for a blunder."""
    rules = rules_of(setup, episode)
    worst = (rules.players - 1) * setup.target
    for card in range(rules.deck_size):
        worst += rules.value[rules.deck_cards[card]]
    setup.forfeits += 1
    outcome.done, outcome.points, outcome.winner = True, -worst, NOBODY
    outcome.reward = -1.0 if setup.for_wins else -worst / POINTS_PER_REWARD
    if setup.every_seat:
        _pay(setup, index, episode.table.public.to_move, outcome.reward)


@inline
def learners_seat(setup: Struct, episode: Struct) -> int:
    return episode.table.public.to_move if setup.every_seat else episode.seat


@inline
def describe_mover(
    setup: Struct, index: int, episode: Struct, numbers: Array, flags: Array, row: int
) -> None:
    """Write the table's column of each array that a `Movers` holds."""
    outcome, seat = outcome_of(setup, index), episode.table.public.to_move
    numbers[0, row], numbers[1, row] = seat, index * setup.players + seat
    numbers[2, row] = skipped(episode.agent_key, decision_number(episode.table.public))
    flags[0, row] = episode.asked >> seat & 1 == 0
    flags[1, row], flags[2, row] = outcome.done, outcome.illegal


@inline
def show_learner(setup: Struct, episode: Struct, status: int, row: int, mask: Array) -> None:
    """Write the learner's mask and, unless the row's address is 0, its observation."""
    rules, table, seat = rules_of(setup, episode), episode.table, learners_seat(setup, episode)
    legal = episode.options if status == Status.LEARNER else 0
    plays = legal != 0 and not is_over(table.public)
    write_mask(rules, legal if plays else MAY_PASS, mask)  # Samplers cannot take an empty mask.
    if setup.manual_call and plays and rules.uno_call:
        for move in range(setup.moves):
            mask[setup.moves + move] = mask[move]
    if row:
        facts = rules, table.public, table.hands[seat], known_to(rules, table, seat), legal, seat
        call_at(setup.observer, (*facts, row))


def historian(setup: Struct, episode: Struct, index: int, address: int) -> int:
    """Write the learner's history."""
    table, seat = episode.table, learners_seat(setup, episode)
    past = _past_of(setup, index, seat * setup.every_seat)
    if past.game != episode.agent_key:  # A match has gone on to its next game.
        past.game, past.events = episode.agent_key, 0
    events = array_at(table.log.events, table.log.size, np.int64)
    update_history(rules_of(setup, episode), table.public, events, seat, past, address)
    return 0
