"""What one seat knows of an OpenSpiel state, as a string and as a tensor."""

from math import prod
from typing import Any

import numpy as np

from ..engine.log import HIDDEN, Event, unpacked
from ..engine.state import CARD_KINDS, Array
from ..game_state.view import View
from ..observations import history, summary
from ..rules import Rules

CARDS = 64  # How many of the cards that a seat got or was shown are recalled.
_HIGHEST = np.array(list(history.COLUMNS.values()), np.float32)


class Observer:
    """OpenSpiel's `PyObserver`. With `recall` it gives information states."""

    def __init__(self, rules: Rules, recall: bool) -> None:
        self.recall = recall
        shapes: dict[str, tuple[int, ...]] = {"summary": (summary.width(rules.players),)}
        if recall:
            moves = history.MOVES, len(history.COLUMNS)
            shapes |= {"seat": (rules.players,), "history": moves, "cards": (CARDS,)}
        ends = np.cumsum([prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: Any, player: int) -> None:
        self.tensor.fill(0)
        if (view := state.view(player)) is None:
            return
        if not self.recall:
            self.dict["summary"][:] = view.observation("summary")
            return
        seen = view.observation("history")
        self.dict["summary"][:] = seen["summary"]
        self.dict["seat"][player] = 1
        self.dict["history"][:] = seen["history"] / _HIGHEST
        got = _cards_got(state.game.table.seen_from(player, None).events)[-CARDS:]
        self.dict["cards"][CARDS - len(got) :] = (got + 1) / CARD_KINDS

    def string_from(self, state: Any, player: int) -> str:
        if (view := state.view(player)) is None:
            return f"seat {player}\ndeal"
        return view.information_state() if self.recall else _present(view)


def _cards_got(seen: Array) -> Array:
    """Turn by turn, those from the stock and then those of a new or shown hand, each lot sorted."""
    kinds, _, payloads = unpacked(seen)
    cards = payloads & HIDDEN
    got = np.isin(kinds, (Event.TOOK, Event.RECEIVED, Event.SHOWN)) & (cards != HIDDEN)
    turns = np.cumsum(kinds == Event.MOVE)
    return cards[got][np.lexsort((cards[got], kinds[got], turns[got]))]


def _present(view: View) -> str:
    facts = "hand top suit discards hand_sizes stock_size direction pending_penalty to_move phase"
    return "\n".join([f"seat {view.seat}", *(f"{f} {getattr(view, f)}" for f in facts.split())])
