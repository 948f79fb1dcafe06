"""Each kind of observation as a Gymnasium space."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Space

from . import history, summary, v0
from .kinds import ObservationKind, blank_histories


def observation_space(players: int, kind: ObservationKind) -> Space[Any]:
    if kind.name == "v0":
        widths, lows, highs = zip(*v0.slices_for(players).values(), strict=True)
        low, high = (np.repeat(np.array(bound, np.float32), widths) for bound in (lows, highs))
        return Box(low, high, dtype=np.float32)
    widths, highs, _ = zip(*summary.slices_for(players).values(), strict=True)
    most = np.repeat(np.array(highs, np.uint8), widths)
    if kind.name == "compact":
        return Box(0, most, dtype=np.uint8)
    floats = Box(0, most * summary.SCALES[: len(most)], dtype=np.float32)
    if not kind.has_history:
        return floats
    highest = blank_histories() + np.array(list(history.COLUMNS.values()), np.uint8)
    return Dict(summary=floats, history=Box(0, highest, dtype=np.uint8))
