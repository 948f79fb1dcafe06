"""Turns `v0` observations into today's, for the stored zips that are fed them."""

import numpy as np

from wildsuit.envs.engine.clues import MAX_LEANING
from wildsuit.envs.engine.state import Array, Phase
from wildsuit.envs.observations import summary, v0
from wildsuit.envs.observations.kinds import observation_slices
from wildsuit.envs.rules import Rules


def compact_from_v0(rules: Rules, rows: Array) -> Array:
    """The columns of `compact` that the features read, as floats. What `v0` lacks is zero."""
    old = {name: rows[:, at] for name, at in observation_slices(rules.players, "v0").items()}
    new = {name: old[name] for name in ("hand", "discards", "options", "top_rank", "suit")}
    new |= {name: old[name] / v0.CARD for name in ("hand_size", "pending", "drawn")}
    new["phase"] = np.pad(old["phase"], [(0, 0), (Phase.DREW.value, 0)])
    new["stock_size"] = old["stock_size"] / v0.STOCK_CARD
    new["passes"] = old["passes"] * rules.players
    new["moves_left"] = np.minimum((1 - old["moves"]) * rules.max_moves, summary.MOST)
    new["own_lacks"] = old["own_lacks"] * new["hand_size"]
    for seat in (f"opponent{places}." for places in range(1, rules.players)):
        new |= {seat + name: old[seat + name] / v0.CARD for name in ("cards", "fresh", "shed")}
        for name in ("lacks_wild", "lacks_suit", "lacks_rank"):
            new[seat + name] = old[seat + name] * new[seat + "cards"]
        new[seat + "leaning"] = (old[seat + "leaning"] + 1) * MAX_LEANING

    compact = np.zeros((len(rows), summary.width(rules.players)), np.float32)
    slices = observation_slices(rules.players, "compact")
    for name, part in new.items():
        compact[:, slices[name].start :][:, : part.shape[1]] = part
    return compact.round()
