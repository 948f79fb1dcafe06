"""`InterruptibleAgent`: a compiled agent that may search for seconds, yet hears Ctrl-C."""

import copy
from collections.abc import Callable
from concurrent.futures import CancelledError, wait

import numpy as np

from ..compiler.intrinsics import aligned_copy
from ..engine.policy import MICROSECONDS_A_CALL, UNDECIDED
from ..engine.state import Array
from ..utils.daemons import start_daemon
from .agent import CompiledAgent, policy_keys
from .turns import Turns

Wanted = Callable[[], bool]
_ENDLESS = np.iinfo(np.int64).max


class InterruptibleAgent(CompiledAgent):
    """Its settings are bytes that start with its patience, an int64.

    Its function answers `UNDECIDED` once it has done more work than that. Such a move is thought
    out again on another thread, with endless patience. Setting that to 0 stops it.
    """

    def think_on(self, turns: Turns, wanted: Wanted) -> Array:
        """The moves that the engine has left undecided. `CancelledError` if no longer wanted."""
        return self._at_length(*turns.for_compiled_code(), policy_keys(turns), wanted)

    def _moves(self, books: Array, book_of: Array, views: Array, keys: Array) -> Array:
        moves = super()._moves(books, book_of, views, keys)
        for row in np.flatnonzero(moves == UNDECIDED):
            one = slice(row, row + 1)
            moves[one] = self._at_length(books, book_of[one], views[one], keys[one], lambda: True)
        return moves

    def _at_length(
        self, books: Array, book_of: Array, views: Array, keys: Array, wanted: Wanted
    ) -> Array:
        twin = copy.copy(self)  # Other threads may be using these settings.
        twin.settings = aligned_copy(self.settings)
        patience = twin.settings[:8].view(np.int64)
        patience[0] = _ENDLESS
        try:
            moves = start_daemon(lambda: CompiledAgent._moves(twin, books, book_of, views, keys))
            while not wait([moves], MICROSECONDS_A_CALL / 1e6).done:
                if not wanted():
                    raise CancelledError
            return moves.result()
        finally:
            patience[0] = 0
