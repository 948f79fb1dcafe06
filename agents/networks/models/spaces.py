"""`Spaces`: the deck, table and kind of observation that a model's spaces show it was made for."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from wildsuit.envs.engine.state import MAX_SEATS
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.kinds import OBSERVATION_KINDS, ObservationKind, blank_histories
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import FRENCH, UNO, Deck
from wildsuit.envs.utils.checks import quoted

_FOREIGN = "it was not trained on a wildsuit environment"


class Part(NamedTuple):
    """One array of an observation."""

    shape: tuple[int, ...]
    dtype: str


Parts = dict[str, Part]  # A `Box` has one, whose name is empty.


@dataclass(frozen=True)
class Actions:
    """What a model's actions stand for. One for `v0` has only the first of the deck's moves."""

    deck: Deck
    moves: int
    with_calls: bool  # The moves come twice, as under call="manual".

    @classmethod
    def counted(cls, count: int) -> Self | None:
        """The number of actions tells it all."""
        for deck in (FRENCH, UNO):
            for moves in (v0.ACTIONS[deck.name], len(deck.moves)):
                if count in (moves, 2 * moves):
                    return cls(deck, moves, count > moves)
        return None

    @property
    def of_v0(self) -> bool:
        return self.moves < len(self.deck.moves)

    def check_rules(self, name: str, rules: Rules) -> None:
        if rules.deck.name != self.deck.name:
            raise ValueError(
                f"{name} was trained for {self.deck.title} and cannot play {rules.game}"
            )
        if self.of_v0 and (unknown := v0.cannot_show(rules)):
            raise ValueError(f"{name} has the actions of v0, and cannot play {unknown[0]}")


@dataclass(frozen=True)
class Spaces:
    kind: ObservationKind
    players: int
    actions: Actions

    @classmethod
    def of(cls, parts: Parts, action_count: int) -> Self:
        """Or a `ValueError` that says what is wrong with them."""
        if not (actions := Actions.counted(action_count)):
            raise ValueError(f"{_FOREIGN}: none has {quoted(action_count)} actions")
        tables = [(kind, n) for kind in OBSERVATION_KINDS.values() for n in range(2, MAX_SEATS + 1)]
        for kind, players in tables:
            if parts == _parts_of(kind, players) and (kind.name == "v0" or not actions.of_v0):
                return cls(kind, players, actions)
        for kind, players in tables:
            if frames := _frames(parts, _parts_of(kind, players)):
                raise ValueError(
                    f"it reads a stack of {frames} frames, and an agent is shown one: train it "
                    'without frame stacking, on observation="history" or with RecurrentPPO'
                )
        found = " and ".join(f"{dtype} of shape {quoted(shape)}" for shape, dtype in parts.values())
        raise ValueError(
            f"{_FOREIGN} as it is: it reads {found or 'no arrays'}, so a wrapper must have "
            "changed the observations"
        )


def _parts_of(kind: ObservationKind, players: int) -> Parts:
    row, moves = Part((kind.width(players),), kind.dtype.name), blank_histories()
    if kind.has_history:
        return {"summary": row, "history": Part(moves.shape, moves.dtype.name)}
    return {"": row}


def _frames(parts: Parts, single: Parts) -> int:
    """How many such observations these are a stack of, along any axis, or else 0."""
    if parts.keys() != single.keys() or any(parts[n].dtype != single[n].dtype for n in parts):
        return 0
    ratios = {divmod(math.prod(parts[n].shape), math.prod(single[n].shape)) for n in parts}
    (frames, rest), *others = ratios
    return frames if frames > 1 and not rest and not others else 0
