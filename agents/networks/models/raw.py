"""Whether a model was trained on our observations as they come.

No file of a model holds its normaliser. But Stable-Baselines3 keeps the last observations that it
was given, and ours are easy to know: whole numbers, each column at a fixed scale.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from wildsuit.envs.engine.state import Array
from wildsuit.envs.observations import history, summary, v0
from wildsuit.envs.observations.columns import TOP_RANKS

from .spaces import BRING_THE_NORMALISER, Spaces

_HAND_BOUNDS = 0, summary.OWN_SLICES["hand"].most


class Traces(NamedTuple):
    """What a model, live or saved, shows of the observations that it was trained on."""

    # For each array of its last observations but the mask, all that may be that array.
    last: Mapping[str, Iterable[Array]] | None
    first_bounds: tuple[float, ...] | None  # Of the first column of its space, if that is a Box.
    had_vec_normalize: bool = False  # Even one that left the observations alone.


def require_raw(traces: Traces, spaces: Spaces) -> None:
    if traces.last is not None:
        raw = all(any(_is_raw(n, each, spaces) for each in traces.last[n]) for n in traces.last)
    else:  # It never learnt, it is a bare policy, or SB3 dropped them to attach an environment.
        raw = traces.first_bounds in (None, _HAND_BOUNDS) and not traces.had_vec_normalize
    if not raw:
        raise changed_by("VecNormalize or another wrapper")


def changed_by(wrapper: str) -> ValueError:
    return ValueError(
        f"it was trained behind {wrapper}, so it may never have seen observations as they come. "
        + BRING_THE_NORMALISER
    )


def _is_raw(name: str, rows: Array, spaces: Spaces) -> bool:
    with np.errstate(all="ignore"):  # Bytes that are no observation may be any floats.
        if name == "history":
            return bool(_are_counts(rows) and (rows <= list(history.COLUMNS.values())).all())
        if spaces.kind.name == "v0":  # Only its first columns are whole numbers.
            counts, top = rows[:, : v0.TOP_RANK + TOP_RANKS], v0.TOP_RANK
        else:
            scales = 1 if spaces.kind.name == "compact" else summary.SCALES[: rows.shape[1]]
            counts, top = rows / scales, summary.TOP_RANK
        return _are_counts(counts) and counts[:, top : top + TOP_RANKS].sum(axis=1).max() == 1


def _are_counts(numbers: Array) -> bool:
    return bool(((numbers >= 0) & (numbers <= summary.MOST) & (numbers == numbers.round())).all())
