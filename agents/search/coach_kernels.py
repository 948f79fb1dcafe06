"""The kernels behind advice and reviews: they solve a move and roll it out."""

from wildsuit.envs.compiler.intrinsics import copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, kernel
from wildsuit.envs.engine.options import allows, is_offer, is_over, options
from wildsuit.envs.engine.scoring import lowest_hand, points, reward
from wildsuit.envs.engine.state import (
    ANY_CARD,
    PASS,
    TABLE,
    Array,
    Phase,
    Rulebook,
    Table,
    record,
)
from wildsuit.envs.engine.step import step
from wildsuit.envs.engine.turn_order import end_game

from ..networks.objective import payoff
from .endgame import UNSOLVED, WORST, assured_reward, hidden_cards, may_have_a_run
from .rollout import TRANSPOSITION, TRANSPOSITIONS, clear, plan_at, rollout

# How one move turned out in one world.
OUTCOME = record(
    estimate="f8",  # Of the reward that the search is for.
    win_reward="f8",
    points="f8",
    unfinished="?",  # The rollout gave up, and the hands were scored as they stood.
    answered="?",  # The next player had a card to lay.
    bluffed="?",  # The waiting draw 4 was a bluff.
)


@kernel
def cards_hidden_from(book: Array, views: Array) -> int:
    return hidden_cards(book[0], views[0].public, views[0].hand)


@kernel
def solve(
    book: Array, worlds: Array, hidden: int, move: int, for_wins: bool, positions: int, run: Array
) -> float:
    """The move's exact reward, or `UNSOLVED`. With hidden cards, that is a run's or none."""
    rules, world = book[0], worlds[0]
    if hidden and not (for_wins and may_have_a_run(rules, world.hands[world.public.to_move])):
        return UNSOLVED
    floor = -1.0 if for_wins else WORST
    assured = assured_reward(rules, world, hidden, move, for_wins, floor, positions, run)
    return UNSOLVED if hidden and assured < 1 else assured


@kernel
def roll_out_line(
    book: Array,
    worlds: Array,
    line: Array,
    miscalled: bool,
    address: int,
    to_the_end: bool,
    outcomes: Array,
) -> None:
    """Fill in an outcome for each world. `line` is one move to roll out, or a whole run."""
    rules, plan, table = book[0], plan_at(address), scratch(1, TABLE)[0]
    transpositions = scratch(TRANSPOSITIONS, TRANSPOSITION)
    clear(transpositions)
    for place in range(len(worlds)):
        world, outcome = worlds[place], outcomes[place]
        seat, uses_values = world.public.to_move, len(line) == 1
        outcome.bluffed = world.secrets.bluffed
        outcome.answered = _is_answered(rules, world, line[0], table)
        if uses_values:
            outcome.estimate = rollout(
                rules, world, line[0], miscalled, address, to_the_end, table, transpositions
            )
        else:
            _follow(rules, world, line, table)
        outcome.unfinished = not is_over(table.public) and (to_the_end or not uses_values)
        if not is_over(table.public):
            end_game(table.public, Phase.OUT_OF_MOVES, lowest_hand(rules, table))
        if not uses_values:
            outcome.estimate = payoff(rules, table, seat, plan.objective)
        outcome.win_reward = reward(rules, table, seat, True)
        outcome.points = points(rules, table, seat)


@compiled
def _is_answered(rules: Rulebook, world: Table, move: int, table: Table) -> bool:
    copy_record(table, world)
    step(rules, table, move, False)
    while is_offer(table.public):
        step(rules, table, PASS, False)
    return options(rules, table) & ANY_CARD != 0


@compiled
def _follow(rules: Rulebook, world: Table, run: Array, table: Table) -> None:
    copy_record(table, world)
    for move in run:
        if not allows(rules, options(rules, table), move):
            break
        step(rules, table, move, False)
