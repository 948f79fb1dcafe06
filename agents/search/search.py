"""The expert: try the likely moves in many determinised worlds, and keep the best."""

import math

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch, shared_number
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine.policy import UNDECIDED
from wildsuit.envs.engine.rng import keyed
from wildsuit.envs.engine.scoring import side_tally
from wildsuit.envs.engine.state import (
    MAX_LEGAL_MOVES,
    MAX_SEATS,
    NOBODY,
    TABLE,
    Array,
    Known,
    Pile,
    Public,
    Rulebook,
    Struct,
    Table,
    record,
)

from ..networks.network import RATING, favourite, rate_moves
from ..networks.objective import Objective, typical_winnings
from .beliefs import ODDS, believe
from .determinise import determinise
from .endgame import MAX_DEPTH, UNSOLVED, WORST, assured_reward, hidden_cards, may_have_a_run
from .rollout import (
    PLAN_BYTES,
    TRANSPOSITION,
    TRANSPOSITIONS,
    beliefs_at,
    clear,
    plan_at,
    plays_for_game,
    rollout,
)

PLAUSIBLE = 10.0  # Moves whose logits are further below the first choice's are not tried.
# Sampled hands are never quite right, and their errors favour some move or other in all worlds
# alike. So a move must gain this much reward for each logit by which the network thinks it worse.
HANDICAP = 0.004
ROUND = 32  # Worlds between looks at which moves are still in the race.
NEGLIGIBLE = 0.012  # A move drops out when it is unlikely to gain this much reward.
CAUTION, UNLIKELY, CERTAIN = 0.5, 1.4, 3.5  # In standard errors.
POSITIONS_PER_SIMULATION = 50  # The solver's budget, which then costs about as much as a search.

# A move in the race. Its gains are over the first choice, in the same worlds.
CANDIDATE = record(move="i8", handicap="f8", worlds="i8", gain="f8", gain_squared="f8", racing="?")


def search(
    rules: Rulebook, public: Public, hand: Pile, known: Known, legal: int, key: int, address: int
) -> int:
    candidates = scratch(MAX_LEGAL_MOVES, CANDIDATE)
    plausible, count = _list_candidates(rules, public, hand, known, legal, address, candidates)
    world, odds = scratch(1, TABLE)[0], scratch(MAX_SEATS, ODDS)
    believe(rules, public, beliefs_at(address), odds)
    determinise(rules, public, hand, known, legal, odds, keyed(key, -1), world)
    hidden = hidden_cards(rules, public, hand)
    solved = _solve(rules, world, hidden, address, candidates[:count])
    if solved != NOBODY:
        return solved
    return _race(rules, public, hand, known, legal, odds, key, address, candidates[:plausible])


@compiled
def _list_candidates(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    address: int,
    candidates: Array,
) -> tuple[int, int]:
    """List the moves, first choice first. Returns how many are worth a try, and the total."""
    ratings = scratch(MAX_LEGAL_MOVES, RATING)
    count = rate_moves(rules, public, hand, known, legal, address + PLAN_BYTES, ratings)
    plausible, highest = 0, ratings[favourite(ratings[:count])].logit
    for place in range(count):
        rating, candidate = ratings[favourite(ratings[:count])], candidates[place]
        plausible += highest - rating.logit <= PLAUSIBLE
        candidate.handicap = HANDICAP * (highest - rating.logit)
        candidate.move, candidate.racing = rating.move, True
        candidate.worlds, candidate.gain, candidate.gain_squared = 0, 0.0, 0.0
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
    simulations = min(plan.simulations, plan.patience)
    positions = simulations * POSITIONS_PER_SIMULATION // len(candidates)
    best_move, best, run = NOBODY, 0.5 if for_wins else WORST, scratch(MAX_DEPTH, np.int64)
    for place in range(len(candidates)):
        move = candidates[place].move
        assured = assured_reward(
            rules, world, hidden, move, for_wins, best, positions, run, address
        )
        if assured == UNSOLVED and simulations < plan.simulations:
            return UNDECIDED
        if assured == UNSOLVED and not for_wins:
            return NOBODY
        if assured > best:
            best_move, best = move, assured
    return best_move


@inline
def _is_near_target(rules: Rulebook, public: Public) -> bool:
    need = public.score.target - side_tally(rules, public.score, public.to_move)
    return need <= typical_winnings(rules)


@inline
def _race(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    odds: Array,
    key: int,
    address: int,
    candidates: Array,
) -> int:
    plan, tables = plan_at(address), scratch(2, TABLE)
    world, table, rivals = tables[0], tables[1], candidates[1:]
    racing, spent, worlds = len(rivals), 0, 0
    rated = scratch(TRANSPOSITIONS, TRANSPOSITION)
    clear(rated)
    while racing > 0 and spent + racing < plan.simulations:
        if spent >= shared_number(address):  # `PLAN.patience`, which another thread may set to 0.
            return UNDECIDED
        determinise(rules, public, hand, known, legal, odds, keyed(key, worlds), world)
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
        spent, worlds = spent + 1 + racing, worlds + 1
        if worlds % ROUND == 0:
            racing = _thin_out(rivals)

    # Luck flatters one move or another, so the first choice stands unless it is clearly beaten.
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
