"""From a batch of observations to the legal moves in them, as tensors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from wildsuit.envs.engine.state import MAX_SEATS, RULEBOOK, Array, MoveKind
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.rules.presets import whole_deck
from wildsuit.envs.rules.rulebook import rulebook

from .describing import WIDTHS, count_observed, describe_observed
from .objective import Objective
from .shown_rules import COLUMNS, shown_rules


@dataclass(frozen=True)
class Choices:
    """The legal moves of many positions, end to end. There are about four to a position."""

    positions: int
    rows: Tensor  # Each move's features,
    actions: Tensor  # its action,
    owners: Tensor  # its position's number,
    barred: Tensor | None = None  # and whether a caller's mask leaves it out.

    @classmethod
    def of(cls, counts: Array, rows: Array, actions: Array, device: torch.device) -> "Choices":
        """For positions with so many moves each."""
        owners = np.repeat(np.arange(len(counts)), counts)
        tensors = [torch.from_numpy(array).to(device) for array in (rows, actions, owners)]
        return cls(len(counts), *tensors)

    def total(self, amounts: Tensor) -> Tensor:
        shape = self.positions, *amounts.shape[1:]
        return amounts.new_zeros(shape).index_add(0, self.owners, amounts)

    def mean(self, amounts: Tensor) -> Tensor:
        counts = torch.bincount(self.owners, minlength=self.positions)
        return self.total(amounts) / counts.view(-1, *[1] * (amounts.ndim - 1))

    def highest(self, amounts: Tensor) -> Tensor:
        """The greatest amount in each position."""
        tops = amounts.new_full([self.positions], -torch.inf)
        return tops.scatter_reduce_(0, self.owners, amounts, "amax")

    def spread(self, amounts: Tensor) -> Tensor:
        """Each position's amount, for each of its moves."""
        return amounts.index_select(0, self.owners)

    def by_action(self, amounts: Tensor, others: Tensor, actions: int) -> Tensor:
        """A row for each position, with its moves' amounts at their actions, else `others`."""
        return others[:, None].repeat(1, actions).index_put((self.owners, self.actions), amounts)

    def within(self, masks: Any) -> "Choices":
        if masks is None:
            return self
        allowed = torch.as_tensor(masks, device=self.rows.device).reshape(self.positions, -1)
        return replace(self, barred=allowed[self.owners, self.actions] == 0)


class _Reader:
    """Turns observations of this version into features of this width."""

    version: int
    width: int
    objective: Objective
    _per_byte = np.ones(0, np.float32)

    def _read(self, books: Array, book_of: Array, seen: Array) -> tuple[Array, Array, Array]:
        counts = np.empty(len(seen), np.int64)
        count_observed(books, book_of, seen, self.version, counts)
        actions = np.empty(counts.sum(), np.int64)
        rows = np.empty((len(actions), self.width), np.float32)
        reading = self.version, self._per_byte, self.objective.value
        describe_observed(books, book_of, seen, *reading, actions, self.width, rows.ravel())
        return counts, rows, actions


class V0Reader(_Reader):
    """Version 0 of the observation does not show the rules, so they have to be given."""

    version = v0.VERSION

    def __init__(
        self, observation_space: Any, rules: Rules, width: int, objective: Objective
    ) -> None:
        self._shape, self._book = observation_space.shape, rulebook(rules)
        self.width, self.objective = width, objective

    def __call__(self, observations: Any, device: torch.device) -> Choices:
        seen = _floats(observations, self._shape)
        return Choices.of(*self._read(self._book, np.zeros(len(seen), np.int64), seen), device)


class V1Reader(_Reader):
    """For `summary`, `compact` and `history`, each row of which shows its own rules."""

    version, width = summary.VERSION, WIDTHS[summary.VERSION]

    def __init__(
        self, observation_space: Any, action_space: Any, objective: Objective = Objective.MATCH
    ) -> None:
        self.objective = objective
        is_dict = isinstance(observation_space, spaces.Dict)
        box = observation_space.spaces.get("summary") if is_dict else observation_space
        shapes = [(summary.width(players),) for players in range(2, MAX_SEATS + 1)]
        actions = getattr(action_space, "n", 0)
        games = [g for g in ("crazy-eights", "uno") if actions / len(whole_deck(g).moves) in (1, 2)]
        if not games or getattr(box, "shape", None) not in shapes:
            raise ValueError(
                "this policy reads the observation of a -v1 id as it comes: summary, compact or "
                f"history, with no frames stacked. It was given {observation_space}"
            )
        self._game, self._shape = games[0], box.shape
        self._with_call = int(actions) - len(whole_deck(self._game).moves)
        scales = summary.SCALES[: box.shape[0]]
        self._per_byte = np.ones_like(scales) if box.dtype == np.uint8 else 1 / scales

    def __call__(self, observations: Any, device: torch.device) -> Choices:
        given = observations["summary"] if isinstance(observations, dict) else observations
        seen = _floats(given, self._shape)
        books, book_of = self._rulebooks(seen)
        counts, rows, actions = self._read(books, book_of, seen)
        if self._with_call:
            two_cards = seen[:, summary.HAND_SIZE] * self._per_byte[summary.HAND_SIZE] == 2
            due = np.repeat(two_cards & (books["uno_call"][book_of] != 0), counts)
            actions += self._with_call * (due & (books[0]["kind_of"][actions] == MoveKind.CARD))
        return Choices.of(counts, rows, actions, device)

    def _rulebooks(self, seen: Array) -> tuple[Array, Array]:
        shown = seen[:, COLUMNS]
        if (shown == shown[0]).all():
            return self._rulebook(shown[0]), np.zeros(len(seen), np.int64)
        rows = np.ascontiguousarray(shown).view(f"V{shown[0].nbytes}")[:, 0]
        _, firsts, book_of = np.unique(rows, return_index=True, return_inverse=True)
        return np.concatenate([self._rulebook(shown[n]) for n in firsts], dtype=RULEBOOK), book_of

    def _rulebook(self, shown: Array) -> Array:
        if not shown.any():  # RecurrentPPO pads its sequences with zeros.
            return rulebook(make_rules(self._game))
        columns = shown * self._per_byte[COLUMNS]
        try:
            if (columns == columns.astype(np.uint8)).all():
                rules = shown_rules(self._game, columns.astype(np.uint8).tobytes())
                if summary.width(rules.players) <= self._shape[0]:
                    return rulebook(rules)
        except (ValueError, IndexError, ZeroDivisionError):
            pass
        raise ValueError(
            "these observations show no rules, so something has changed them: "
            "with VecNormalize, pass norm_obs=False"
        )


def _floats(observations: Any, shape: tuple[int, ...]) -> Array:
    given = observations.cpu().numpy() if isinstance(observations, Tensor) else observations
    if given.shape[1:] != shape:
        raise ValueError(f"expected observations of shape {shape}")
    return np.ascontiguousarray(given, np.float32)
