"""From a batch of observations to the legal moves in them, with their features."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import inline, kernel
from wildsuit.envs.engine.options import count_moves, list_moves
from wildsuit.envs.engine.state import MAX_SEATS, MAY_PASS, OPTIONS, RULEBOOK, Array, MoveKind
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.observations.summary import MAX_WIDTH
from wildsuit.envs.rules import Rules, make_rules
from wildsuit.envs.rules.presets import whole_deck
from wildsuit.envs.rules.rulebook import rulebook

from . import features
from .features import Edition
from .from_v0 import compact_from_v0
from .legal_moves import LegalMoves
from .objective import Objective
from .observed_rules import COLUMNS, observed_rules


class _Reader:
    """It runs outside torch, where a tracer would take its answers for constants."""

    def __call__(self, observations: Any, device: torch.device) -> LegalMoves:
        if torch.jit.is_tracing() or torch.compiler.is_exporting():
            raise RuntimeError(
                "a wildsuit policy cannot be traced or exported, as it computes its features "
                "outside torch: for that, train a stock policy such as MlpPolicy"
            )
        read = torch.compiler.disable(self._read) if torch.compiler.is_compiling() else self._read
        return read(observations, device)

    def _read(self, observations: Any, device: torch.device) -> LegalMoves:
        raise NotImplementedError


class SummaryReader(_Reader):
    """For `summary`, `compact` and `history`, each row of which shows its own rules."""

    width = features.WIDTH

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        objective: Objective = Objective.MATCH,
        edition: Edition = Edition.SUMMARY,
    ) -> None:
        self.objective, self._edition = objective, edition
        box = _row_of(getattr(observation_space, "spaces", observation_space))
        shapes = [(summary.width(players),) for players in range(2, MAX_SEATS + 1)]
        actions = getattr(action_space, "n", 0)
        games = [g for g in ("crazy-eights", "uno") if actions / len(whole_deck(g).moves) in (1, 2)]
        if not games or getattr(box, "shape", None) not in shapes:
            raise ValueError(
                "this policy reads the observation of a wildsuit environment as it comes: "
                "summary, compact or history, with no frames stacked. "
                f"It was given {observation_space}"
            )
        self._game, self._shape = games[0], box.shape
        self._with_call = int(actions) - len(whole_deck(self._game).moves)
        scales = summary.SCALES[: box.shape[0]]
        self._per_byte = np.ones_like(scales) if box.dtype == np.uint8 else 1 / scales

    def _read(self, observations: Any, device: torch.device) -> LegalMoves:
        seen = _floats(_row_of(observations), self._shape)
        books, book_of = self._rulebooks(seen)
        reading = self._per_byte, self.objective, self._edition
        counts, rows, actions = _describe(books, book_of, seen, *reading)
        if self._with_call:
            two_cards = seen[:, summary.HAND_SIZE] * self._per_byte[summary.HAND_SIZE] == 2
            due = np.repeat(two_cards & (books["uno_call"][book_of] != 0), counts)
            actions += self._with_call * (due & (books[0]["kind_of"][actions] == MoveKind.CARD))
        return LegalMoves.of(counts, rows, actions, device)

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
                rules = observed_rules(self._game, columns.astype(np.uint8).tobytes())
                if summary.width(rules.players) <= self._shape[0]:
                    return rulebook(rules)
        except (ValueError, IndexError, ZeroDivisionError):
            pass
        raise ValueError(
            "these observations show no rules, so something has changed them: "
            "with VecNormalize, pass norm_obs=False"
        )


class V0Reader(_Reader):
    """For a stored zip that reads `v0`. That shows no rules, so they have to be given."""

    def __init__(self, rules: Rules, width: int, objective: Objective) -> None:
        self._rules, self.width, self.objective = rules, width, objective

    def _read(self, observations: Any, device: torch.device) -> LegalMoves:
        rules = self._rules
        seen = compact_from_v0(rules, _floats(observations, (v0.width(rules.players),)))
        book_of = np.zeros(len(seen), np.int64)
        reading = np.ones(seen.shape[1], np.float32), self.objective, Edition.V0
        moves = LegalMoves.of(*_describe(rulebook(rules), book_of, seen, *reading), device)
        return replace(moves, rows=moves.rows[:, : self.width])


def _row_of(parts: Any) -> Any:
    """Without the history or the mask that may come with it."""
    return parts.get("summary", parts.get("observation")) if isinstance(parts, dict) else parts


def _floats(observations: Any, shape: tuple[int, ...]) -> Array:
    given = observations.cpu().numpy() if isinstance(observations, Tensor) else observations
    if given.shape[1:] != shape:
        raise ValueError(f"expected observations of shape {shape}")
    return np.ascontiguousarray(given, np.float32)


def _describe(
    books: Array,
    book_of: Array,
    seen: Array,
    per_byte: Array,
    objective: Objective,
    edition: Edition,
) -> tuple[Array, Array, Array]:
    """How many legal moves each row has, and all the moves' features and actions."""
    counts = np.empty(len(seen), np.int64)
    _count_moves(books, book_of, seen, counts)
    actions = np.empty(counts.sum(), np.int64)
    rows = np.empty((len(actions), features.WIDTH), np.float32)
    reading = per_byte, objective.value, edition.value
    _describe_moves(books, book_of, seen, *reading, actions, rows.ravel())
    return counts, rows, actions


@inline
def _options(observation: Array) -> int:
    """A finished game shows none, and gets `pass`."""
    legal = 0
    for option in range(OPTIONS):
        legal |= (observation[summary.LEGAL + option] > 0) << option
    return legal if legal else MAY_PASS


@kernel
def _count_moves(books: Array, book_of: Array, observations: Array, counts: Array) -> None:
    for index in range(len(observations)):
        counts[index] = count_moves(books[book_of[index]], _options(observations[index]))


@kernel
def _describe_moves(
    books: Array,
    book_of: Array,
    observations: Array,
    per_byte: Array,
    objective: int,
    edition: int,
    moves: Array,
    rows: Array,
) -> None:
    """`per_byte` turns each float of an observation back into its byte."""
    seen, done = scratch(MAX_WIDTH, np.uint8), 0
    for index in range(len(observations)):
        rules, floats = books[book_of[index]], observations[index]
        for column in range(len(floats)):
            seen[column] = np.int32(floats[column] * per_byte[column])
        end = done + list_moves(rules, _options(floats), moves[done:])
        own = rows[done * features.WIDTH :]
        features.describe(rules, seen, objective, edition, moves[done:end], own)
        done = end
