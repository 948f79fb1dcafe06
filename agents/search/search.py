"""The expert's search: try the likely moves in many sampled worlds, and keep the best."""

import math

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine.scoring import side_tally
from wildsuit.envs.engine.state import (
    MAX_LEGAL_MOVES,
    NOBODY,
    TABLE,
    Array,
    Public,
    Rulebook,
    Struct,
    Table,
    record,
)

from ..networks.network import RATING, favourite, rate_moves, without_repeats
from ..networks.objective import Objective, typical_winnings
from .endgame import MAX_DEPTH, UNSOLVED, WORST, assured_reward, hidden_cards, may_have_a_run
from .rollout import PLAN_BYTES, plan_at, plays_for_game, rollout

PLAUSIBLE = 10.0  # Moves whose logits are further below the first choice's are not tried.
# Sampled hands are never quite right, and their errors favour some move or other in all worlds
# alike. So a move must gain this much reward for each logit by which the network thinks it worse.
HANDICAP = 0.004
NEGLIGIBLE = 0.012  # A move drops out when it is unlikely to gain this much reward.
CAUTION, UNLIKELY, CERTAIN = 0.5, 1.4, 3.5  # In standard errors.
POSITIONS_PER_SIMULATION = 50  # The solver's budget, which then costs about as much as a search.
MAX_POSITIONS = 2_000_000  # Ctrl-C waits for so many.

# A move in the race. Its gains are over the first choice, in the same worlds.
CANDIDATE = record(move="i8", handicap="f8", worlds="i8", gain="f8", gain_squared="f8", racing="?")


@kernel
def begin(book: Array, views: Array, worlds: Array, address: int, room: Array) -> tuple[int, int]:
    """List the candidates. Returns any move that is proved best, and how many are worth a race."""
    rules, view = book[0], views[0]
    plausible, count = _list_candidates(rules, view, address, room)
    hidden = hidden_cards(rules, view.public, view.hand)
    return _solve(rules, worlds[0], hidden, address, room[:count]), plausible


@compiled
def _list_candidates(
    rules: Rulebook, view: Struct, address: int, candidates: Array
) -> tuple[int, int]:
    """List the moves, first choice first. Returns how many are worth a try, and the total."""
    ratings = scratch(MAX_LEGAL_MOVES, RATING)
    legal, network = without_repeats(rules, view.hand, view.options), address + PLAN_BYTES
    count = rate_moves(rules, view.public, view.hand, view.known, legal, network, ratings)
    plausible, highest = 0, ratings[favourite(ratings[:count])].logit
    for place in range(count):
        rating, candidate = ratings[favourite(ratings[:count])], candidates[place]
        plausible += highest - rating.logit <= PLAUSIBLE
        candidate.handicap = HANDICAP * (highest - rating.logit)
        candidate.move, candidate.racing = rating.move, True
        rating.logit = -math.inf
    return max(plausible, 1), count


@inline
def _solve(rules: Rulebook, world: Table, hidden: int, address: int, candidates: Array) -> int:
    """A move that is proved best, if there is one.

    A lost game is left to the race, which looks for the move that a real opponent may fumble.
    """
    plan = plan_at(address)
    # In a match points count, until the sure win of a run is likely to end it.
    for_wins = plays_for_game(plan, world.public) or (
        hidden != 0 and plan.objective == Objective.MATCH and _is_near_target(rules, world.public)
    )
    if hidden and not (for_wins and may_have_a_run(rules, world.hands[world.public.to_move])):
        return NOBODY
    positions = min(plan.simulations * POSITIONS_PER_SIMULATION, MAX_POSITIONS) // len(candidates)
    best_move, best, run = NOBODY, 0.5 if for_wins else WORST, scratch(MAX_DEPTH, np.int64)
    for place in range(len(candidates)):
        move = candidates[place].move
        assured = assured_reward(rules, world, hidden, move, for_wins, best, positions, run)
        if assured == UNSOLVED and not for_wins:
            return NOBODY
        if assured > best:
            best_move, best = move, assured
    return best_move


@inline
def _is_near_target(rules: Rulebook, public: Public) -> bool:
    need = public.score.target - side_tally(rules, public.score, public.to_move)
    return need <= typical_winnings(rules)


@kernel
def race(book: Array, worlds: Array, address: int, candidates: Array, rated: Array) -> int:
    """Try the moves in these worlds too, and return how many race on, with the first choice."""
    rules, table, rivals = book[0], scratch(1, TABLE)[0], candidates[1:]
    for number in range(len(worlds)):
        world = worlds[number]
        usual = rollout(rules, world, candidates[0].move, False, address, False, table, rated)
        for place in range(len(rivals)):
            rival = rivals[place]
            if rival.racing:
                gain = (
                    rollout(rules, world, rival.move, False, address, False, table, rated) - usual
                )
                rival.worlds += 1
                rival.gain += gain
                rival.gain_squared += gain * gain
    return 1 + _thin_out(rivals)


@kernel
def winner(candidates: Array) -> int:
    """Luck flatters one move or another, so the first choice stands unless it is clearly beaten."""
    rivals = candidates[1:]
    best_move, best = candidates[0].move, 0.0
    for place in range(len(rivals)):
        cautious_gain = _bound(rivals[place], -CAUTION)
        if rivals[place].racing and cautious_gain > best:
            best_move, best = rivals[place].move, cautious_gain
    return best_move


@inline
def _thin_out(rivals: Array) -> int:
    """Drop the hopeless, and return how many race on: none, if one alone is certainly ahead."""
    racing, decided = 0, False
    for place in range(len(rivals)):
        rival = rivals[place]
        rival.racing &= _bound(rival, UNLIKELY) > NEGLIGIBLE
        racing += rival.racing
        decided |= rival.racing and _bound(rival, -CERTAIN) > 0
    return 0 if decided and racing == 1 else racing


@inline
def _bound(candidate: Struct, standard_errors: float) -> float:
    """The mean gain after the handicap, plus so many standard errors."""
    if candidate.worlds < 2:
        return 0.0
    mean = candidate.gain / candidate.worlds
    variance = max(candidate.gain_squared / candidate.worlds - mean * mean, 0.0)
    error = math.sqrt(variance / (candidate.worlds - 1))
    return mean - candidate.handicap + standard_errors * error
