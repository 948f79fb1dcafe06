"""`Beliefs`: the deals that the expert and the coach believe in, and `sample_hands`."""

from collections.abc import Iterator

import numpy as np

from wildsuit.envs.engine import single
from wildsuit.envs.engine.state import CARD_KINDS, PILE, PUBLIC, TABLE, Array
from wildsuit.envs.game_state.engine_table import Seen
from wildsuit.envs.game_state.present import as_a_deal
from wildsuit.envs.game_state.view import View
from wildsuit.envs.sampling.constraints import room_for
from wildsuit.envs.sampling.deals import SEARCH, sample_deal
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import whole_number

from . import chain
from .choices import CHOICE, read_choices
from .habits import STYLES, weights_for

MAX_WORLDS = 100_000
WORLDS_A_CALL = 250  # Ctrl-C waits for compiled code.
SWEEPS = 4  # Between two worlds, which are then nearly independent.
_BURN_IN = 30  # Sweeps.
_SEARCHES = 3


class Beliefs:
    """Whole tables that agree with a view, each as often as it would have led to the moves seen."""

    def __init__(self, view: View, key: int) -> None:
        self._book, self._view, self._chain = view.book, view.record, np.zeros(1, chain.CHAIN)
        for seen in _pasts(view):
            if evidence := evidence_in(self._book, seen, key):
                break
        else:
            raise ValueError("no deal fits the cards that this seat has seen")
        self._evidence = *evidence, weights_for(evidence[-1])
        self._chain["priors"] = list(STYLES.values())
        chain.start(self._book, self._view, seen.events, self._evidence, self._chain)
        self.worlds(1, _BURN_IN)

    def worlds(self, count: int, sweeps: int = SWEEPS) -> Array:
        """The next ones, as the engine's tables."""
        tables = np.zeros(count, TABLE)
        chain.deal_worlds(self._book, self._view, self._evidence, self._chain, sweeps, tables)
        return tables


def sample_hands(view: View, worlds: int = 1000, seed: int | None = 0) -> Array:
    """The copies of each card that each seat holds, as `[world, seat, card]`.

    Deals are drawn by how likely they make all that the view's seat has seen.
    """
    if not isinstance(view, View):
        raise TypeError(
            f"sample_hands takes a view, such as game.view(0), not {type(view).__name__}"
        )
    count = whole_number("worlds", worlds, 1, MAX_WORLDS)
    beliefs = Beliefs(view, seeds.key(seed, "agent"))
    hands = np.zeros((count, view.players, CARD_KINDS), np.int8)
    for first in range(0, count, WORLDS_A_CALL):
        part = hands[first : first + WORLDS_A_CALL]
        piles = beliefs.worlds(len(part))["hands"][:, : view.players]
        for digit, name in enumerate(PILE.names or ()):
            part += (piles[name][..., None] >> np.arange(CARD_KINDS) & 1) << digit
    return hands


def evidence_in(book: Array, seen: Seen, key: int) -> tuple[Array, Array, Array, Array] | None:
    """The search, slots and demands of a deal that fits, if any does, and the others' choices."""
    search, (slots, demands) = np.zeros(1, SEARCH), room_for(book, seen.events)
    keys = (single.random_at(key, attempt) for attempt in range(_SEARCHES))
    if not any(sample_deal(book, seen.events, each, slots, demands, search) for each in keys):
        return None
    demands, choices = demands[: search[0]["horizon"] + 1], np.zeros(chain.MAX_CHOICES, CHOICE)
    origin = seen.origin.public if seen.origin else np.zeros(0, PUBLIC)
    count = read_choices(book, seen.record, origin, seen.events, demands, choices)
    in_order = np.arange(max(count - len(choices), 0), count) % len(choices)
    return search, slots, demands, choices[in_order]


def _pasts(view: View) -> Iterator[Seen]:
    """The fullest first. No deal fits a real table's past if somebody drew against the rules."""
    if view.has_past:
        yield view.seen
    yield as_a_deal(view.rules, view.record, with_clues=True)
    yield as_a_deal(view.rules, view.record, with_clues=False)
