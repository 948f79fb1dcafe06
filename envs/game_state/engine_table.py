"""`EngineTable`: one game as the engine holds it, with its log."""

from typing import Any, NamedTuple, Self

import numpy as np

from ..engine import single
from ..engine.state import KNOWN, NOBODY, TABLE, VIEW, Array
from ..rules import Rules
from ..rules.rulebook import rulebook
from .facts import copy_of


class Origin(NamedTuple):
    """Where a game began that has no deal, because it was typed in as a position."""

    text: str  # What was typed, in one spelling.
    public: Array  # The engine's PUBLIC, in an array of one.


class Seen(NamedTuple):
    """All that one seat knows of a table."""

    record: Array  # The engine's VIEW, in an array of one.
    events: Array
    origin: Origin | None


class EngineTable(NamedTuple):
    """The arguments of the engine's entry points, in their order."""

    book: Array
    record: Array  # The engine's TABLE, in an array of one.
    log: Array  # With room to spare.
    known: Array  # A row for each seat, under rules that move or show hands.

    @classmethod
    def blank(cls, rules: Rules, events: int = 0) -> Self:
        book, record = rulebook(rules), np.zeros(1, TABLE)
        record[0]["public"]["score"]["winner"] = NOBODY
        log = np.zeros(events + 2 * book[0]["log_margin"], np.int64)
        return cls(book, record, log, np.zeros(rules.players * book[0]["shows_hands"], KNOWN))

    @property
    def public(self) -> Any:
        return self.record[0]["public"]

    @property
    def secrets(self) -> Any:
        return self.record[0]["secrets"]

    @property
    def events(self) -> Array:
        return self.log[: max(self.record[0]["log"]["size"], 0)]

    def with_room(self) -> Self:
        """This table, with a log that has room for one more move."""
        needed = len(self.events) + self.book[0]["log_margin"]
        if needed <= len(self.log):
            return self
        return self._replace(log=np.concatenate([self.log, np.zeros(needed, np.int64)]))

    def copy(self) -> Self:
        return type(self)(self.book, copy_of(self.record), self.log.copy(), copy_of(self.known))

    def seen_from(self, seat: int, origin: Origin | None) -> Seen:
        view, seen = np.zeros(1, VIEW), np.empty(len(self.events), np.int64)
        # A copy, as the spare end of `seen` may hold an event that is not this seat's.
        return Seen(view, seen[: single.take_view(*self, seat, view, seen)].copy(), origin)
