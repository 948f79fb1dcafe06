"""The kernels behind advice and reviews: they solve a move, roll it out and look a round ahead."""

from wildsuit.envs.compiler.intrinsics import copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, kernel
from wildsuit.envs.engine.options import allows, first_move, is_forced, is_over, options
from wildsuit.envs.engine.scoring import lowest_hand, points, reward, side_tally
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_LEGAL_MOVES,
    NOBODY,
    TABLE,
    Array,
    Phase,
    Rulebook,
    Table,
    record,
)
from wildsuit.envs.engine.step import step
from wildsuit.envs.engine.turn_order import end_game

from ..networks.network import RATING, favourite, rate_moves, without_repeats
from ..networks.objective import match_chances, payoff
from .endgame import UNSOLVED, WORST, assured_reward, hidden_cards, may_have_a_run
from .rollout import (
    MAX_PLAYOUT_MOVES,
    PLAN_BYTES,
    TRANSPOSITION,
    TRANSPOSITIONS,
    clear,
    plan_at,
    rollout,
)

# How one move turned out in one world.
OUTCOME = record(
    estimate="f8",  # Of the reward that the search is for.
    win_reward="f8",
    points="f8",
    unfinished="?",  # The rollout gave up, and the hands were scored as they stood.
    match_winner="i1",  # The seat that reached the target, if any.
)
# What followed a move in one world, until the turn came back. `had_turn` and `stuck` are sets of
# seats, and the stuck had no card to lay.
ROUND = record(had_turn="i8", stuck="i8", winner="i8", bluffed="?")


@kernel
def cards_hidden_from(book: Array, views: Array) -> int:
    return hidden_cards(book[0], views[0].public, views[0].hand)


@kernel
def match_chances_in(
    book: Array, views: Array, winner: int, winnings: int
) -> tuple[float, float, float]:
    return match_chances(book[0], views[0].public.score, views[0].seat, winner, winnings)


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
        winner, score = table.public.winner, table.public.score
        ends_it = winner != NOBODY and (
            0 < score.target <= side_tally(rules, score, winner) + points(rules, table, winner)
        )
        outcome.match_winner = winner if ends_it else NOBODY


@kernel
def play_round(book: Array, worlds: Array, first: int, address: int, rounds: Array) -> None:
    """Fill in a round for each world. After the first move the network plays, as in a rollout."""
    rules, table, ratings = book[0], scratch(1, TABLE)[0], scratch(MAX_LEGAL_MOVES, RATING)
    public, network = table.public, address + PLAN_BYTES
    for place in range(len(worlds)):
        copy_record(table, worlds[place])
        seen, mover, move, has_left = rounds[place], public.to_move, first, False
        seen.bluffed = table.secrets.bluffed
        for _ in range(MAX_PLAYOUT_MOVES):
            step(rules, table, move, False)
            if is_over(public):
                break
            seat, legal = public.to_move, options(rules, table)
            has_left |= seat != mover and public.phase < Phase.SWAP
            if has_left and public.phase == Phase.TURN and not seen.had_turn >> seat & 1:
                seen.had_turn |= 1 << seat
                seen.stuck |= (legal & ANY_CARD == 0) << seat
                if seat == mover:
                    break
            move, hand = first_move(rules, legal), table.hands[seat]
            if not is_forced(rules, legal):
                legal = without_repeats(rules, hand, legal)
                count = rate_moves(
                    rules, public, hand, rules.nothing_known, legal, network, ratings
                )
                move = ratings[favourite(ratings[:count])].move
        seen.winner = public.winner if public.phase == Phase.WENT_OUT else NOBODY


@compiled
def _follow(rules: Rulebook, world: Table, run: Array, table: Table) -> None:
    copy_record(table, world)
    for move in run:
        if not allows(rules, options(rules, table), move):
            break
        step(rules, table, move, False)
