"""Sends for the memory of the tables that come next, as a large batch outgrows the cache.

An episode starts on a cache line, and so do its clues, its secrets and its hands.
"""

from ..compiler.intrinsics import CACHE_LINE, array_at, prefetch
from ..compiler.jit import inline
from ..engine.episodes import EPISODE
from ..engine.state import CLUES, PILE, PUBLIC, SECRETS, TABLE, Struct, offset

_AHEAD = 2  # Tables. A fetch takes about as long as two steps.
_MANY_TABLES = 4096  # With fewer, the end of a game is not worth foreseeing.
_EPISODE, _CLUES, _HAND = EPISODE.itemsize, CLUES.itemsize, PILE.itemsize
_PUBLIC_AT, _SECRETS_AT, _HANDS_AT = (
    offset(EPISODE, "table") + offset(TABLE, part) for part in ("public", "secrets", "hands")
)
_CLUES_AT, _STOCK_AT = _PUBLIC_AT + offset(PUBLIC, "clues"), _SECRETS_AT + offset(SECRETS, "stock")
_HEAD = _CLUES_AT + 2 * _CLUES - CACHE_LINE  # From the second line to the second seat's clues.


@inline
def prefetch_head(setup: Struct, index: int) -> None:
    """What every step reads."""
    prefetch(setup.episodes.address + (index + 2 * _AHEAD) * _EPISODE + CACHE_LINE, _HEAD)


@inline
def prefetch_rest(setup: Struct, index: int) -> None:
    """What the head points to. The processor fetches only a few lines at once, in any case."""
    later = min(index + _AHEAD, setup.episodes.size - 1)
    start = setup.episodes.address + later * _EPISODE
    table = array_at(start, 1, EPISODE)[0].table
    log, public = setup.events.address + 8 * later * setup.events.size, table.public
    if setup.events.size:
        prefetch(log + 8 * table.log.size, 1)
        prefetch(log + 8 * table.log.size + 16, 1)
    prefetch(start + _SECRETS_AT, 1)
    prefetch(start + _STOCK_AT + public.stock_size - 1, 1)
    prefetch(start + _HANDS_AT, 1)
    if setup.players > 2:
        for seat in range(2, setup.players):
            prefetch(start + _CLUES_AT + seat * _CLUES, 1)
            prefetch(start + _HANDS_AT + seat * _HAND, 1)
    if setup.episodes.size >= _MANY_TABLES and public.hand_sizes[public.to_move] == 1:
        prefetch(start, 1)
        prefetch(start + _SECRETS_AT + CACHE_LINE, 192)
        prefetch(log, 192)
