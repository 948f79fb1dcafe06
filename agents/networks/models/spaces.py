"""`Spaces`: the deck, table and kind of observation that a model's spaces show it was made for."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Dict, Space

from wildsuit.envs.agent_api.turns import Turns
from wildsuit.envs.engine.state import MAX_SEATS
from wildsuit.envs.observations import v0
from wildsuit.envs.observations.kinds import (
    OBSERVATION_KINDS,
    ObservationKind,
    Observations,
    blank_histories,
)
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import FRENCH, UNO, Deck
from wildsuit.envs.utils.checks import quoted

_FOREIGN = "it was not trained on a wildsuit environment"
BRING_THE_NORMALISER = (
    "Pass what changed them, as in wildsuit.load_agent(model, game, normaliser=...). "
    "In a command, name the agent which that returns as module:attribute"
)
ROW, MASK = "observation", "action_mask"  # The keys of an observation that has the mask.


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
    players: int | None  # None if the model reads what a function of the user's makes.
    actions: Actions
    has_mask: bool = False  # As under mask_in_observation=True.

    @classmethod
    def of(cls, parts: Parts, action_count: int, any_parts: bool = False) -> Self:
        """Or a `ValueError` that says what is wrong with them."""
        if not (actions := Actions.counted(action_count)):
            raise ValueError(f"{_FOREIGN}: none has {quoted(action_count)} actions")
        own = dict(parts)
        if has_mask := own.get(MASK) == Part((action_count,), "int8"):
            del own[MASK]
            own = {"" if name == ROW else name: part for name, part in own.items()}
        tables = [(kind, n) for kind in OBSERVATION_KINDS.values() for n in range(2, MAX_SEATS + 1)]
        for kind, players in tables:
            if own == parts_of(kind, players) and (kind.name == "v0" or not actions.of_v0):
                return cls(kind, None if any_parts else players, actions, has_mask)
        if any_parts:
            return cls(OBSERVATION_KINDS["summary"], None, actions)
        for kind, players in tables:
            if frames := _frames(parts, parts_of(kind, players)):
                raise ValueError(
                    f"it reads a stack of {frames} frames, and an agent is shown one: train it "
                    'without frame stacking, on observation="history" or with RecurrentPPO'
                )
        found = " and ".join(f"{dtype} of shape {quoted(shape)}" for shape, dtype in parts.values())
        raise ValueError(
            f"{_FOREIGN} as it is: it reads {found or 'no arrays'}, so a wrapper must have "
            f"changed the observations. {BRING_THE_NORMALISER}"
        )

    def observe(self, turns: Turns) -> Observations:
        """The rows as the model's environment gave them."""
        seen = turns.observe(self.kind.name)
        if not self.has_mask:
            return seen
        masks = turns.masks[:, : self.actions.moves]
        if self.actions.with_calls:
            has_call = np.array([bool(rules.uno_call) for rules in turns.rules])
            masks = np.hstack([masks, masks * has_call[turns.rules_index, None]])
        return (seen if self.kind.has_history else {ROW: seen}) | {MASK: masks}


def parts_in(space: Space[Any]) -> Parts:
    boxes = space.spaces if isinstance(space, Dict) else {"": space}
    return {name: Part(box.shape or (), str(box.dtype)) for name, box in boxes.items()}


def parts_of(kind: ObservationKind, players: int) -> Parts:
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
