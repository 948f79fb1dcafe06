"""Each kind of observation as a Gymnasium space."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Space

from . import history
from .kinds import ObservationKind, blank_histories


def observation_space(players: int, kind: ObservationKind) -> Space[Any]:
    row = Box(*kind.bounds(players), dtype=kind.dtype.type)
    if not kind.has_history:
        return row
    highest = blank_histories() + np.array(list(history.COLUMNS.values()), np.uint8)
    return Dict(summary=row, history=Box(0, highest, dtype=np.uint8))
