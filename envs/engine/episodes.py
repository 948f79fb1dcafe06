"""Games as a learner meets them: its move, then every other move until it is asked again."""

from enum import IntEnum

from ..observations.v0 import observe
from .jit import compiled, inline, kernel
from .machine import lowest, prefetch
from .options import allows, call_is_due, is_forced, is_over, moves_of, options
from .policy import IN_PYTHON, POLICY, ask
from .rng import below, keyed
from .scoring import points, reward
from .state import MAY_PASS, NOBODY, PASS, RULEBOOK, TABLE, Array, Phase, Record, record
from .step import step
from .stock import deal

MAX_OPPONENTS = 256
_LOOKAHEAD = 2  # A large batch's tables come from memory, in the time that two steps take.

# Orders that stand in for an action.
DEAL, RESUME, IDLE = -1, -2, -3


class Status(IntEnum):
    PLAYING = 0
    WAITING = 1  # For an opponent written in Python.
    TERMINATED = 2
    TRUNCATED = 3
    FORFEITED = 4


SETUP = record(
    rules=RULEBOOK,
    seat="i8",  # The learner's, or nobody's to draw one per episode.
    for_wins="?",
    skip_forced="?",
    manual_call="?",
    forfeit_reward="f8",
    forfeit_points="i8",
    opponent_count="i8",
    opponents=(POLICY, MAX_OPPONENTS),
)
EPISODE = record(
    deal_key="i8",
    luck_key="i8",
    options="i8",  # The learner's, while it is asked.
    number="u4",
    seat="i1",
    asked="?",  # The learner has had a decision.
    opponent="i2",
    table=TABLE,
)
OUTCOME = record(reward="f8", points="i4", status="i1", won="?")


@kernel
def advance(
    setups: Array, episodes: Array, orders: Array, rows: Array, masks: Array, outcomes: Array
) -> None:
    """Carry out an action or order at each table, and write what its learner then sees."""
    for index in range(len(episodes)):
        if orders[index] != IDLE:
            prefetch(episodes[min(index + _LOOKAHEAD, len(episodes) - 1)])
            episode, outcome = episodes[index], outcomes[index]
            _advance(setups[0], episode, orders[index], rows[index], masks[index], outcome)


@kernel
def advance_one(
    setups: Array, episodes: Array, order: int, row: Array, mask: Array, outcomes: Array
) -> int:
    """`advance` for a lone table, where the cost of the call is most of the cost."""
    _advance(setups[0], episodes[0], order, row, mask, outcomes[0])
    return outcomes[0].status


@kernel
def write_masks(setups: Array, episodes: Array, masks: Array) -> None:
    for index in range(len(episodes)):
        _write_mask(setups[0], episodes[index], masks[index])


@compiled
def _advance(
    setup: Record, episode: Record, order: int, row: Array, mask: Array, outcome: Record
) -> None:
    rules, table = setup.rules, episode.table
    status = Status.PLAYING
    if order == DEAL:
        _begin(setup, episode)
    elif order != RESUME and not _act(setup, episode, order):
        status = Status.FORFEITED
    if status == Status.PLAYING:
        status = _play_others(setup, episode)
    _report(setup, episode, status, outcome)

    episode.options = 0
    if status == Status.PLAYING:
        episode.options = MAY_PASS if is_over(table.public) else options(rules, table)
    observe(rules, table.public, table.hands[episode.seat], episode.seat, episode.options, row)
    _write_mask(setup, episode, mask)


@inline
def _begin(setup: Record, episode: Record) -> None:
    episode.number += 1
    deal(setup.rules, episode.table, keyed(episode.deal_key, episode.number))
    luck = keyed(episode.luck_key, episode.number)
    drawn_seat = below(keyed(luck, -2), setup.rules.players)
    episode.seat = drawn_seat if setup.seat == NOBODY else setup.seat
    episode.opponent = below(keyed(luck, -3), setup.opponent_count)
    episode.asked = False


@inline
def _act(setup: Record, episode: Record, action: int) -> bool:
    """Play the learner's action, if it is legal."""
    rules, table = setup.rules, episode.table
    called = action >= rules.move_count
    move = action - rules.move_count * called
    episode.asked = True
    if is_over(table.public):
        return action == PASS
    if not allows(rules, episode.options, move) or (called and not rules.uno_call):
        return False
    step(rules, table, move, setup.manual_call and called != call_is_due(rules, table.public, move))
    return True


@inline
def _play_others(setup: Record, episode: Record) -> Status:
    rules, table, public = setup.rules, episode.table, episode.table.public
    opponent = setup.opponents[episode.opponent]
    luck = keyed(episode.luck_key, episode.number)
    # Where the learner makes the call, every move of its own is a choice.
    skip_forced = setup.skip_forced and not (setup.manual_call and rules.uno_call)
    while not is_over(public):
        legal = options(rules, table)
        if public.to_move == episode.seat:
            if not (skip_forced and is_forced(rules, legal)):
                return Status.PLAYING
        elif opponent.address == IN_PYTHON:
            return Status.WAITING
        hand = table.hands[public.to_move]
        move = ask(opponent, rules, public, hand, legal, keyed(luck, public.moves))
        step(rules, table, move, False)
    if not episode.asked:
        return Status.PLAYING  # No game is dropped: the learner ends this one with a pass.
    return Status.TRUNCATED if public.phase == Phase.OUT_OF_MOVES else Status.TERMINATED


@inline
def _report(setup: Record, episode: Record, status: Status, outcome: Record) -> None:
    outcome.status = status.value
    outcome.reward, outcome.points, outcome.won = 0.0, 0, False
    if status == Status.FORFEITED:
        outcome.reward, outcome.points = setup.forfeit_reward, setup.forfeit_points
    elif status >= Status.TERMINATED:
        outcome.reward = reward(setup.rules, episode.table, episode.seat, setup.for_wins)
        outcome.points = points(setup.rules, episode.table, episode.seat)
        outcome.won = episode.table.public.winner == episode.seat


@inline
def _write_mask(setup: Record, episode: Record, mask: Array) -> None:
    rules, legal = setup.rules, episode.options
    for action in range(len(mask)):
        mask[action] = 0
    if legal == 0 or is_over(episode.table.public):
        mask[PASS] = 1  # Samplers cannot take an empty mask.
        return
    with_call = rules.move_count if setup.manual_call and rules.uno_call else 0
    while legal:
        for move in moves_of(rules, lowest(legal)):
            mask[move] = mask[move + with_call] = 1
        legal &= legal - 1
