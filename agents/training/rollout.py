"""`Rollout`: the decisions of every seat, each linked to that seat's next one."""

from collections.abc import Iterator

import numpy as np

from wildsuit.envs.engine.state import MAX_SEATS, NOBODY, Array, record

OPEN, LAST = -1, -2  # In place of a next decision: not yet seen, or the game ended first.
LOST = -1.0  # A reward.
DECISION = record(
    first_row="i8",
    moves="i8",  # How many rows it has.
    chosen="i8",  # The place among them of the move that was made,
    log_prob="f4",  # its log-probability,
    move_value="f4",  # and the reward expected after it, Q.
    value="f4",  # The mean of that over the policy, V.
    hazard="f4",  # The chance, for its target, that the game is lost before the next decision.
    seat="i8",
    task="i8",
    next="i8",
    reward="f4",  # Of a last decision.
    target="f4",  # What Q should have been.
)


class Rollout:
    """At a large table a seat waits long for its next choice, so open decisions carry over."""

    def __init__(self, tables: int, width: int) -> None:
        self._latest = np.full((tables, MAX_SEATS), OPEN)  # Each seat's open decision.
        self._decisions, self._rows = np.empty(0, DECISION), np.empty((0, width), np.float32)
        self._ends, self._row_count = [0, 0], 0  # Of those carried over, and then of each step's.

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

    def closed(self, trace: float) -> Array:
        """The decisions whose sequel has been seen, with the targets of expected SARSA(lambda).

        Unlike GAE's, these leave out the luck of which later moves were sampled.
        """
        decisions = self.decisions
        surprise = np.zeros(len(decisions), np.float32)  # An open decision has had none yet.
        for step in self._steps_backwards():
            own, after = decisions[step], np.maximum(decisions["next"][step], 0)
            ahead = decisions["value"][after] + trace * surprise[after]
            ahead += own["hazard"] * (LOST - ahead)
            own["target"] = np.where(own["next"] == LAST, own["reward"], ahead)
            surprise[step] = np.where(own["next"] == OPEN, 0, own["target"] - own["move_value"])
        return decisions[decisions["next"] != OPEN]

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

    def _steps_backwards(self) -> Iterator[slice]:
        return map(slice, self._ends[-2::-1], self._ends[:0:-1])


def _grown(store: Array, used: int, wanted: int) -> Array:
    if wanted <= len(store):
        return store
    larger = np.zeros((2 * wanted, *store.shape[1:]), store.dtype)
    larger[:used] = store[:used]
    return larger
