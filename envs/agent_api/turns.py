"""`Turns`: the decisions that wait for one agent, a row for each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from ..engine.state import Array
from ..game_state.view import View
from ..observations.kinds import ObservationKind, Observations, kind_named
from ..rules import Rules
from ..utils.checks import whole_number


class Source(Protocol):
    """Where turns come from. All that it gives out is what the movers know."""

    rules: Sequence[Rules]
    books: Array

    def observe(self, kind: ObservationKind) -> Observations: ...

    def keys(self) -> Array: ...

    def view(self, row: int) -> View: ...

    def records(self) -> Array: ...

    def rules_index(self) -> Array: ...


class Turns:
    """What `choose_batch` is handed, and what `make_tables` returns.

    `slots` stays with one seat for one game and is below `slot_count`, to index an agent's memory.
    `first` is set the first time that a slot is asked in a game.
    """

    # From `make_tables` only. They are of the episodes that the last step ended.
    done: Array
    rewards: Array
    illegal: Array

    def __init__(
        self,
        source: Source,
        kind: ObservationKind,
        masks: Array,
        seats: Array,
        slots: Array,
        first: Array,
        slot_count: int,
    ) -> None:
        self._source, self._kind = source, kind
        self.masks, self.seats, self.slots, self.first = masks, seats, slots, first
        self.slot_count = slot_count

    @classmethod
    def of_view(cls, view: View, key: int, first: bool, observation: str = "summary") -> "Turns":
        """The one decision in this view."""
        masks = np.zeros((1, len(view.rules.deck.moves)), np.int8)
        masks[0, view.legal_actions()] = 1
        rows = masks, np.array([view.seat]), np.array([view.seat]), np.array([first])
        return cls(_OneView(view, key), kind_named(observation), *rows, view.players)

    def __len__(self) -> int:
        return len(self.seats)

    @cached_property
    def keys(self) -> Array:
        """A random number for each row, which has nothing to do with the deal."""
        return self._source.keys()

    @cached_property
    def observations(self) -> Observations:
        """Of the agent's own kind. They are written when first read."""
        return self._source.observe(self._kind)

    def observe(self, kind: str) -> Observations:
        """The rows as another kind of observation."""
        wanted = kind_named(kind)
        return self.observations if wanted is self._kind else self._source.observe(wanted)

    def view(self, row: int) -> View:
        """All that this row's seat knows."""
        return self._source.view(whole_number("row", row, 0, len(self) - 1))

    @property
    def rules(self) -> Sequence[Rules]:
        """The rules that the tables draw from. Most batches have one."""
        return self._source.rules

    @property
    def rules_index(self) -> Array:
        """Each row's place in `rules`."""
        return self._source.rules_index()

    def for_compiled_code(self) -> tuple[Array, Array, Array]:
        """The engine's rulebooks, each row's place among them, and each row's VIEW."""
        return self._source.books, self.rules_index, self._source.records()


class _OneView:
    def __init__(self, view: View, key: int) -> None:
        self._view, self._key = view, key
        self.rules: Sequence[Rules] = (view.rules,)
        self.books = view.book

    def observe(self, kind: ObservationKind) -> Observations:
        seen = self._view.observation(kind.name)
        return {name: part[None] for name, part in seen.items()} if kind.has_history else seen[None]

    def keys(self) -> Array:
        return np.array([self._key], np.uint64)

    def view(self, row: int) -> View:
        return self._view

    def records(self) -> Array:
        return self._view.record

    def rules_index(self) -> Array:
        return np.zeros(1, np.int64)
