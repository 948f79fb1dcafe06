"""A seat's log in words, a line for each turn. Searches ask for it at every step of every game."""

import functools

import numpy as np

from ..engine.log import Event, unpacked
from ..engine.state import Array
from ..rules.cards import Deck
from .history import in_brief, read_turns


def transcript(deck: Deck, events: Array) -> list[str]:
    data, moves = events.tobytes(), np.flatnonzero(unpacked(events)[0] == Event.MOVE.value)
    cuts = (moves * events.itemsize).tolist()
    return [_line(deck, data[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


@functools.lru_cache(maxsize=1 << 14)
def _line(deck: Deck, events: bytes) -> str:
    return in_brief(*read_turns(deck, np.frombuffer(events, np.int64), None, 0))
