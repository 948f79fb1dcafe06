"""The games that a learner plays, with its network run by the engine, and what it decides there."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from wildsuit.envs.agent_api.agent import is_compiled
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.batches.kernel import DEAL, IDLE, advance_table, opened, outcome_of, rules_of
from wildsuit.envs.batches.learner import LearnerBatch
from wildsuit.envs.compiler.intrinsics import array_at, copy_record, prefetch, scratch
from wildsuit.envs.compiler.jit import c_function, inline, kernel
from wildsuit.envs.engine.episodes import BUDGET
from wildsuit.envs.engine.hands import known_to
from wildsuit.envs.engine.options import count_moves, list_moves
from wildsuit.envs.engine.policy import decision_key
from wildsuit.envs.engine.state import MAX_LEGAL_MOVES, MAX_SEATS, Array, Rulebook, Struct, record

from ..arena.luck.ledger import LISTENER
from ..networks.features import WIDTH, Edition, describe_turn
from ..networks.layers import WORKSPACE
from ..networks.network import RATING, rate_rows, sampled, to_probabilities
from ..networks.objective import payoff
from .mix import Task
from .team import Team

RARE = 0.01  # A move that is less likely than this is left out of the update, unless it is made.
# Where players can draw for ever, undiscounted values have no end to hold on to, and self-play
# drifts into hoarding. Discounting towards zero would still pay whoever is behind to stall.
HAZARD = 0.015
JOBS_A_THREAD = 8  # So that the threads finish at about the same time.
_ROWS = (MAX_LEGAL_MOVES + 1) * WIDTH  # The forward pass reads a little past its last row.
_AHEAD = 2 * 4 * WIDTH  # The bytes of two rows, which most decisions have.
OPEN, LAST = -1, -2  # In place of a next decision: not yet made, or the game ended first.
DECISION = record(
    table="i4",
    first_row="i4",  # Each of its moves has a row of features, among its table's.
    next="i2",  # The place of the same seat's next decision.
    seat="i1",
    task="i1",
    moves="i2",
    chosen="i2",  # The place among them of the move that was made,
    log_prob="f4",  # its log-probability,
    move_value="f4",  # and the reward expected after it, Q.
    value="f4",  # The mean of Q over the policy, V.
    hazard="f4",  # `HAZARD` or 0: how far its target is discounted towards a loss.
    reward="f4",  # Of a last decision. In a match too, each game has its own.
    target="f4",  # What Q should have been. The update fills in this and the rest.
    advantage="f4",
    value_weight="f4",
)
TRACK = record(  # How a table's rollout stands.
    table="i8",
    task="i8",
    objective="i8",
    address="i8",  # Of its decisions.
    decisions="i8",
    rows="i8",
    steps_left="i8",
    open=("i2", MAX_SEATS),  # The place of each seat's open decision.
    results=("i8", 3),  # Episodes that have ended, wins and points.
    used=("f4", WIDTH),  # Above 0 for each feature that has ever been other than 0.
)


class TrainingTables:
    """A batch for each task. The learner has every seat, or one if there are opponents.

    Each table has its own line of `decisions` and of rows, so no thread needs another's, and it
    does not matter which plays it. A place that is not in use counts as `OPEN`.
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        steps: int,
        team: Team,
        seed: int,
        opponents: Sequence[Entrant] = (),
        partners: Sequence[Entrant] = (),
    ) -> None:
        bounds = list(accumulate((task.tables for task in tasks), initial=0))
        self.size, self.steps, self.team = bounds[-1], steps, team
        seats = max(rules.players for task in tasks for rules in task.rules)
        self.decisions = np.zeros((self.size, seats + steps), DECISION)
        self._rows = np.zeros((self.size, 4 * steps, WIDTH), np.float32)
        self._tracks, self._orders = np.zeros(self.size, TRACK), np.full(self.size, IDLE)
        self._tracks["table"], self._tracks["address"] = range(self.size), _lines(self.decisions)
        agents = [each.agent for each in (*opponents, *partners)]
        # An agent that the engine has to wait for is asked about all tables at once.
        self._in_step = not all(map(is_compiled, agents))
        threads = 1 if self._in_step else team.size

        self.batches: list[tuple[LearnerBatch, slice]] = []
        self._jobs: list[tuple[Array, int, slice]] = []
        share = math.ceil(self.size / (JOBS_A_THREAD * team.size))
        for task, (start, end) in zip(tasks, pairwise(bounds), strict=True):
            options = {"target": task.target, "skip_forced": True, "threads": threads}
            batch = LearnerBatch(task.rules, task.tables, observation="compact", **options)  # type: ignore[arg-type]
            if opponents:
                batch.set_opponents(opponents, partners)
            batch.seed(seed + len(self.batches))
            batch.setup["deals_again"] = True
            tracks = self._tracks[start:end]
            tracks["task"], tracks["objective"] = len(self.batches), task.objective
            batch.episodes["listener"] = c_function(_end_game, LISTENER).address
            batch.episodes["notes"] = _lines(tracks)
            self.batches.append((batch, slice(start, end)))
            for first in range(start, end, share):
                self._jobs.append(
                    (batch.setups, first - start, np.s_[first : min(first + share, end)])
                )

    def deal(self) -> None:
        """Drop any games in play and their open decisions, and begin others."""
        self._tracks["decisions"], self._tracks["open"], self.decisions["next"] = 0, OPEN, OPEN
        for batch, _ in self.batches:
            batch.run(np.full(batch.size, DEAL))

    def play(self, network: Array) -> Array:
        """Make `steps` moves at each table, sampled from this packed network.

        Their decisions replace all but the open ones, as at a large table a seat waits long for
        its next choice. Returns how many of the first task's episodes ended, the wins and points.
        """
        tracks = self._tracks
        tracks["steps_left"], tracks["results"] = self.steps, 0
        while tracks["steps_left"].any():
            if any(self.team.map(partial(self._play_some, network), self._jobs)):
                self._rows = np.pad(self._rows, [(0, 0), (0, 8 + self._rows.shape[1] // 2), (0, 0)])
            for batch, part in self.batches * self._in_step:
                batch.run(self._orders[part])
        return tracks["results"][self.batches[0][1]].sum(axis=0)

    def used_columns(self) -> Array:
        """The features that have come up. Under most rules, many never do."""
        return np.flatnonzero(self._tracks["used"].max(axis=0))

    def rows_of(self, decisions: Array, columns: Array) -> Array:
        """These columns of these decisions' rows, which lie end to end."""
        rows = np.empty((decisions["moves"].sum(), len(columns)), np.float32)
        _gather(decisions, self._rows, columns, rows)
        return rows

    def _play_some(self, network: Array, job: tuple[Array, int, slice]) -> bool:
        setups, first, part = job
        own = self._tracks[part], self.decisions[part], self._rows[part], self._orders[part]
        return _play(setups, first, *own, network.ctypes.data, self.steps, self._in_step, RARE)


def _lines(array: Array) -> Array:
    """The address of each."""
    return array.ctypes.data + array.strides[0] * np.arange(len(array))


@kernel
def _play(
    setups: Array,
    first: int,
    tracks: Array,
    decisions: Array,
    rows: Array,
    orders: Array,
    network: int,
    steps: int,
    in_step: bool,
    rare: float,
) -> bool:
    """Play on at the tables from `first` or, `in_step`, only give each its order.

    Returns whether any has stopped for lack of room for its rows.
    """
    setup, budget, full = setups[0], scratch(1, BUDGET)[0], False
    budget.nanoseconds = 1 << 62
    for place in range(len(tracks)):
        track, index, orders[place] = tracks[place], first + place, IDLE
        if track.steps_left == steps:
            _keep_open(track, decisions[place], rows[place])
        while track.steps_left and orders[place] == IDLE:
            episode, outcome = opened(setup, index), outcome_of(setup, index)
            rules = rules_of(setup, episode)
            if track.rows + count_moves(rules, episode.options) > rows.shape[1]:
                full = True
                break
            if outcome.done:
                track.results[0] += 1
                track.results[1] += outcome.won
                track.results[2] += outcome.points
            move = _decide(rules, episode, network, rare, track, decisions[place], rows[place])
            track.steps_left -= 1
            if in_step:
                orders[place] = move
            else:
                advance_table(setup, index, episode, move, budget)
    return full


@inline
def _decide(
    rules: Rulebook,
    episode: Struct,
    network: int,
    rare: float,
    track: Struct,
    decisions: Array,
    rows: Array,
) -> int:
    """Sample a move, and add the decision and its rows to the table's."""
    table, public, legal = episode.table, episode.table.public, episode.options
    moves, seat = scratch(MAX_LEGAL_MOVES, np.int64), public.to_move
    moves = moves[: list_moves(rules, legal, moves)]
    if episode.scored:  # It ended before the learner's first choice, and asks only for a pass.
        return moves[0]
    hand, known = table.hands[seat], known_to(rules, table, seat)
    own, ratings = scratch(_ROWS, np.float32), scratch(MAX_LEGAL_MOVES, RATING)[: len(moves)]
    edition = Edition.KNOWN_CARDS.value
    describe_turn(rules, public, hand, known, legal, track.objective, edition, moves, own)
    rate_rows(network, own, scratch(WORKSPACE, np.float32), ratings)
    to_probabilities(ratings, 1.0)
    chosen = sampled(ratings, decision_key(episode.agent_key, public))

    new, share, value = decisions[track.decisions], 0.0, 0.0
    new.table, new.task, new.seat, new.first_row = track.table, track.task, seat, track.rows
    for place in range(len(ratings)):
        chance = ratings[place].logit
        value += chance * ratings[place].value
        if place == chosen:
            new.chosen = track.rows - new.first_row
        if place == chosen or chance >= rare:  # Without the rest, an update is about half the work.
            row, used = own[place * WIDTH :], track.used[:]
            _copy_row(rows[track.rows], row)
            for column in range(WIDTH):
                used[column] += abs(row[column])
            track.rows, share = track.rows + 1, share + chance
    new.moves, new.log_prob = track.rows - new.first_row, math.log(ratings[chosen].logit / share)
    new.value, new.move_value = value, ratings[chosen].value
    new.hazard = HAZARD if rules.draw_freely and rules.reshuffle else 0.0
    if track.open[seat] != OPEN:
        decisions[track.open[seat]].next = track.decisions
    track.open[seat] = track.decisions
    track.decisions += 1
    return moves[chosen]


def _end_game(rules: Rulebook, episode: Struct, address: int) -> int:
    """Pay each seat. The batch calls this with the address of the table's track."""
    track = array_at(address, 1, TRACK)[0]
    for seat in range(rules.players):
        if track.open[seat] != OPEN:
            last = array_at(track.address, track.decisions, DECISION)[track.open[seat]]
            last.next, last.reward = LAST, payoff(rules, episode.table, seat, track.objective)
            track.open[seat] = OPEN
    return 0


@inline
def _keep_open(track: Struct, decisions: Array, rows: Array) -> None:
    """Forget all but the open decisions, which move to the front."""
    count, track.decisions, track.rows = track.decisions, 0, 0
    for place in range(count):
        old = decisions[place]
        if old.next == OPEN:
            for move in range(old.moves):
                _copy_row(rows[track.rows + move], rows[old.first_row + move])
            old.first_row, track.open[old.seat] = track.rows, track.decisions
            copy_record(decisions[track.decisions], old)
            track.decisions, track.rows = track.decisions + 1, track.rows + old.moves
        old.next = OPEN


@kernel
def _gather(decisions: Array, rows: Array, columns: Array, gathered: Array) -> None:
    count = 0
    for index in range(len(decisions)):
        decision, coming = decisions[index], decisions[min(index + 2, len(decisions) - 1)]
        prefetch(rows[coming.table, coming.first_row].ctypes.data, _AHEAD)
        for move in range(decision.moves):
            row, target = rows[decision.table, decision.first_row + move], gathered[count + move]
            for place in range(len(columns)):
                target[place] = row[columns[place]]
        count += decision.moves


@inline
def _copy_row(target: Array, source: Array) -> None:
    for column in range(WIDTH):
        target[column] = source[column]
