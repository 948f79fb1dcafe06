"""The games that a learner plays, with its network run by the engine, and what it decides there."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.batches.kernel import DEAL, episode_at, opened, rules_of
from wildsuit.envs.batches.learner import LearnerBatch
from wildsuit.envs.compiler.intrinsics import array_at, scratch
from wildsuit.envs.compiler.jit import c_function, inline, kernel
from wildsuit.envs.engine.hands import known_to
from wildsuit.envs.engine.options import count_moves, list_moves
from wildsuit.envs.engine.policy import decision_key
from wildsuit.envs.engine.state import (
    MAX_LEGAL_MOVES,
    MAX_SEATS,
    NOBODY,
    Array,
    Rulebook,
    Struct,
    record,
)
from wildsuit.envs.observations import summary

from ..arena.luck.ledger import LISTENER
from ..networks.features import describe_turn
from ..networks.layers import WORKSPACE, header_at
from ..networks.network import RATING, rate_rows, sampled, to_probabilities
from ..networks.objective import payoff
from .mix import Task

RARE = 0.01  # A move that is less likely than this is left out of the update, unless it is made.
# Where players can draw for ever, undiscounted values have no end to hold on to, and self-play
# drifts into hoarding. Discounting towards zero would still pay whoever is behind to stall.
HAZARD = 0.015
# What the last game at a table paid each seat. In a match too, each game has its own rewards.
LEDGER = record(rewards=("f4", MAX_SEATS), objective="i1", game_ended="?")
OPEN, LAST = -1, -2  # In place of a next decision: not yet made, or the game ended first.
DECISION = record(
    first_row="i8",  # Each of its moves has a row of features.
    moves="i8",
    chosen="i8",  # The place among them of the move that was made,
    log_prob="f4",  # its log-probability,
    move_value="f4",  # and the reward expected after it, Q.
    value="f4",  # The mean of Q over the policy, V.
    hazard="f4",  # `HAZARD` or 0: how far its target is discounted towards a loss.
    seat="i8",
    task="i8",
    next="i8",  # The same seat's next decision.
    reward="f4",  # Of a last decision.
    target="f4",  # What Q should have been. The update fills in this and the rest.
    advantage="f4",
    value_weight="f4",
)


class Rollout:
    """Every seat's decisions, each linked to that seat's next one.

    At a large table a seat waits long for its next choice, so open decisions carry over.
    """

    def __init__(self, tables: int, width: int) -> None:
        self._latest = np.full((tables, MAX_SEATS), OPEN)  # Each seat's open decision.
        self._decisions, self._rows = np.empty(0, DECISION), np.empty((0, width), np.float32)
        self._ends = [0, 0]  # Where the decisions carried over end, and then each step's.
        self._row_count = 0

    @property
    def decisions(self) -> Array:
        return self._decisions[: self._ends[-1]]

    def room(self, decisions: int, rows: int) -> tuple[Array, Array, int]:
        """Blank decisions, all the rows end to end with room for more, and how many are in use."""
        start = self._ends[-1]
        self._decisions = _grown(self._decisions, start, start + decisions)
        # The forward pass reads a little past its last row.
        self._rows = _grown(self._rows, self._row_count, self._row_count + rows + 1)
        return self._decisions[start : start + decisions], self._rows.ravel(), self._row_count

    def add(self, decisions: int, row_count: int) -> None:
        """Keep what was written into the room: a decision for each table."""
        start, self._row_count = self._ends[-1], row_count
        self._ends.append(start + decisions)
        self.decisions["next"][start:] = OPEN
        seats = self.decisions["seat"][start:]
        tables = np.flatnonzero(seats != NOBODY)
        before = self._latest[tables, seats[tables]]
        self._decisions["next"][before[before != OPEN]] = start + tables[before != OPEN]
        self._latest[tables, seats[tables]] = start + tables

    def end_games(self, tables: Array, rewards: Array) -> None:
        """Pay each seat at these tables."""
        latest = self._latest[tables]
        self._decisions["next"][latest[latest != OPEN]] = LAST
        self._decisions["reward"][latest[latest != OPEN]] = rewards[latest != OPEN]
        self._latest[tables] = OPEN

    def rows_of(self, decisions: Array) -> tuple[Array, Array]:
        """These decisions' rows end to end, and where each one's begin."""
        moves = decisions["moves"]
        firsts = np.cumsum(moves) - moves
        places = np.repeat(decisions["first_row"] - firsts, moves) + np.arange(moves.sum())
        return self._rows.take(places, axis=0), firsts

    def keep_open(self) -> None:
        """Forget all but the open decisions."""
        waiting = self._latest != OPEN
        kept = self.decisions[self._latest[waiting]]
        rows, kept["first_row"] = self.rows_of(kept)
        self._decisions[: len(kept)], self._rows[: len(rows)] = kept, rows
        self._ends, self._row_count = [0, len(kept)], len(rows)
        self._latest[waiting] = np.arange(len(kept))

    def steps_backwards(self) -> Iterator[slice]:
        """Where each step's decisions lie, from the latest to those carried over."""
        return map(slice, self._ends[-2::-1], self._ends[:0:-1])


class TrainingTables:
    """A batch for each task. The learner has every seat, or one if there are opponents."""

    def __init__(
        self,
        tasks: Sequence[Task],
        opponents: Sequence[Entrant],
        threads: int,
        seed: int,
        partners: Sequence[Entrant] = (),
    ) -> None:
        bounds = list(accumulate((task.tables for task in tasks), initial=0))
        self.size, self.ledgers = bounds[-1], np.zeros(bounds[-1], LEDGER)
        self.batches: list[tuple[LearnerBatch, slice]] = []
        for task, (start, end) in zip(tasks, pairwise(bounds), strict=True):
            options = {"target": task.target, "skip_forced": True, "threads": threads}
            batch = LearnerBatch(task.rules, task.tables, observation="compact", **options)  # type: ignore[arg-type]
            if opponents:
                batch.set_opponents(opponents, partners)
            batch.seed(seed + len(self.batches))
            batch.setup["deals_again"] = True
            batch.episodes["listener"] = c_function(_note_rewards, LISTENER).address
            batch.episodes["notes"] = self.ledgers.ctypes.data + LEDGER.itemsize * np.r_[start:end]
            self.ledgers["objective"][start:end] = task.objective
            self.batches.append((batch, slice(start, end)))

    def deal(self) -> None:
        """Drop any games in play, and begin others."""
        for batch, _ in self.batches:
            batch.run(np.full(batch.size, DEAL))

    def play(self, network: Array, rollout: Rollout) -> Array:
        """Make a move at each table, sampled from this packed network, and keep the decisions.

        Returns the outcomes of the first task's episodes that have just ended.
        """
        moves = sum(_count_moves(batch.setups) for batch, _ in self.batches)
        decisions, rows, row_count = rollout.room(self.size, moves)
        actions = np.empty(self.size, np.int64)
        self.ledgers["game_ended"] = False
        for task, (batch, part) in enumerate(self.batches):
            objective, own = int(self.ledgers["objective"][part.start]), decisions[part]
            answers = own, actions[part], rows, row_count
            row_count = _decide(batch.setups, network.ctypes.data, objective, *answers, RARE)
            own["task"] = task
            batch.run(actions[part])
        rollout.add(self.size, row_count)
        ended = np.flatnonzero(self.ledgers["game_ended"])
        rollout.end_games(ended, self.ledgers["rewards"][ended])
        outcomes = self.batches[0][0].outcomes
        return outcomes[outcomes["done"]]


def _grown(store: Array, used: int, wanted: int) -> Array:
    if wanted <= len(store):
        return store
    larger = np.zeros((2 * wanted, *store.shape[1:]), store.dtype)
    larger[:used] = store[:used]
    return larger


def _note_rewards(rules: Rulebook, episode: Struct, address: int) -> int:
    """The batch calls this as each game ends, with the address of that table's ledger."""
    ledger = array_at(address, 1, LEDGER)[0]
    # A second game in one step had no decision of the learner's in it.
    for seat in range(rules.players * (not ledger.game_ended)):
        ledger.rewards[seat] = payoff(rules, episode.table, seat, ledger.objective)
    ledger.game_ended = True
    return 0


@kernel
def _count_moves(setups: Array) -> int:
    count = 0
    for index in range(setups[0].episodes.size):
        episode = episode_at(setups[0], index)
        count += count_moves(rules_of(setups[0], episode), episode.options)
    return count


@kernel
def _decide(
    setups: Array,
    network: int,
    objective: int,
    decisions: Array,
    actions: Array,
    rows: Array,
    row_count: int,
    rare: float,
) -> int:
    """Fill in each table's decision and action, and append its rows. Returns the new count."""
    width, hidden = header_at(network).inputs, scratch(WORKSPACE, np.float32)
    listed, room = scratch(MAX_LEGAL_MOVES, np.int64), scratch(MAX_LEGAL_MOVES, RATING)
    for index in range(len(decisions)):
        episode, decision = opened(setups[0], index), decisions[index]
        rules, table, legal = rules_of(setups[0], episode), episode.table, episode.options
        public, moves = table.public, listed[: list_moves(rules, legal, listed)]
        hand, known = table.hands[public.to_move], known_to(rules, table, public.to_move)
        own, ratings = rows[row_count * width :], room[: len(moves)]
        describe_turn(rules, public, hand, known, legal, objective, summary.VERSION, moves, own)
        rate_rows(network, own, hidden, ratings)
        to_probabilities(ratings, 1.0)
        chosen = sampled(ratings, decision_key(episode.agent_key, public))
        actions[index] = moves[chosen]
        # An episode that has ended before the learner's first choice asks only for a pass.
        decision.seat = NOBODY if episode.scored else public.to_move
        decision.first_row = row_count
        decision.hazard = HAZARD if rules.draw_freely and rules.reshuffle else 0.0
        _record(ratings, chosen, own, width, rare, decision)
        row_count += decision.moves
    return row_count


@inline
def _record(
    ratings: Array, chosen: int, rows: Array, width: int, rare: float, decision: Struct
) -> None:
    """Fill in the decision, and drop the rare moves' rows. That about halves the update's work."""
    kept, share, value = 0, 0.0, 0.0
    for place in range(len(ratings)):
        chance = ratings[place].logit
        value += chance * ratings[place].value
        if place == chosen:
            decision.chosen = kept
        if place == chosen or chance >= rare:
            target, source = rows[kept * width :], rows[place * width :]
            for column in range(width * (kept < place)):
                target[column] = source[column]
            kept, share = kept + 1, share + chance
    decision.moves, decision.log_prob = kept, math.log(ratings[chosen].logit / share)
    decision.value, decision.move_value = value, ratings[chosen].value
