"""A row of features for each legal move, from a seat's facts or from observations."""

import numpy as np

from wildsuit.envs.compiler.intrinsics import scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine.options import count_moves, list_moves
from wildsuit.envs.engine.state import MAY_PASS, Array, Known, Pile, Public, Rulebook
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.observations.summary import MAX_WIDTH as MAX_BYTES
from wildsuit.envs.observations.v0 import MAX_WIDTH as MAX_FLOATS

from . import features, features_v1
from .context import CONTEXT, describe_context
from .features import SURVEY

WIDTHS = {v0.VERSION: features.WIDTH, summary.VERSION: features_v1.WIDTH}


@compiled
def describe_turn(
    rules: Rulebook,
    public: Public,
    hand: Pile,
    known: Known,
    legal: int,
    objective: int,
    moves: Array,
    width: int,
    rows: Array,
) -> None:
    """Write the rows of the mover's moves end to end. Their width says which features they get.

    It all goes through an observation, so a network reads nothing that a user's agent cannot.
    """
    seen, old = scratch(MAX_BYTES, np.uint8), scratch(MAX_FLOATS, np.float32)
    if width == features.WIDTH:
        v0.observe(rules, public, hand, public.to_move, legal, old)
    else:
        summary.observe(rules, public, hand, known, legal, public.to_move, seen)
        features_v1.as_v0(rules, seen, old)
    _describe(rules, seen, old, objective, moves, width, rows)


@compiled
def _describe(
    rules: Rulebook, seen: Array, old: Array, objective: int, moves: Array, width: int, rows: Array
) -> None:
    survey, around = scratch(1, SURVEY)[0], scratch(1, CONTEXT)[0]
    features.survey_position(rules, old, survey)
    if width > features.WIDTH:
        describe_context(rules, seen, old, survey, objective, around)
    for place in range(len(moves)):
        row = rows[place * width :]
        features.describe(rules, old, survey, moves[place], row[: features.WIDTH])
        if width > features.WIDTH:
            features_v1.describe_further(rules, seen, old, survey, around, moves[place], row)


@inline
def _shown_options(row: Array, version: int) -> int:
    """A finished game shows none, and gets `pass`."""
    start, end = (summary.LEGAL, summary.TOP_RANK) if version else (v0.LEGAL, v0.TOP_RANK)
    legal = 0
    for option in range(end - start):
        legal |= (row[start + option] > 0) << option
    return legal if legal else MAY_PASS


@kernel
def count_observed(
    books: Array, book_of: Array, observations: Array, version: int, counts: Array
) -> None:
    """How many legal moves each observation shows."""
    for index in range(len(observations)):
        legal = _shown_options(observations[index], version)
        counts[index] = count_moves(books[book_of[index]], legal)


@kernel
def describe_observed(
    books: Array,
    book_of: Array,
    observations: Array,
    version: int,
    per_byte: Array,
    objective: int,
    moves: Array,
    width: int,
    rows: Array,
) -> None:
    """The legal moves of one observation after another, and their rows end to end.

    In version 1, `per_byte` turns each float column back into its byte.
    """
    seen, old, done = scratch(MAX_BYTES, np.uint8), scratch(MAX_FLOATS, np.float32), 0
    for column in range(MAX_BYTES):
        seen[column] = 0
    for index in range(len(observations)):
        rules, floats = books[book_of[index]], observations[index]
        if version == summary.VERSION:
            for column in range(len(floats)):
                seen[column] = np.int32(floats[column] * per_byte[column])
            features_v1.as_v0(rules, seen, old)
        else:
            for column in range(len(floats)):
                old[column] = floats[column]
        end = done + list_moves(rules, _shown_options(floats, version), moves[done:])
        _describe(rules, seen, old, objective, moves[done:end], width, rows[done * width :])
        done = end
