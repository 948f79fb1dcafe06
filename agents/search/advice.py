"""Every move in a position, ranked by the expert's playouts."""

from dataclasses import dataclass

import numpy as np

from wildsuit.envs import seeds
from wildsuit.envs.agent import require_turn
from wildsuit.envs.checks import whole_number
from wildsuit.envs.engine.scoring import POINTS_PER_REWARD
from wildsuit.envs.engine.state import Array
from wildsuit.envs.rules.rulebook import rulebook
from wildsuit.envs.view import View

from .expert import Expert
from .search import TRIAL, try_moves

MAX_WORLDS = 100_000
_WORLDS_PER_CALL = 250  # Ctrl-C waits for compiled code.
_Z95 = 1.96


@dataclass(frozen=True)
class Advice:
    """One move. Margins are half of a 95% interval, and cover the luck of the sampled worlds."""

    move: str  # With the call where it is due.
    win_chance: float
    win_margin: float
    points: float
    points_margin: float
    loss: float  # Against the best move, in the objective's units.
    loss_margin: float  # Far less than the others, as all moves are tried in the same worlds.


def advise(
    view: View, *, objective: str = "win", worlds: int = 1000, seed: int | None = 0
) -> list[Advice]:
    """The mover's moves, best first, for winning or for points."""
    require_turn(view)
    expert = Expert(view.rules, objective)
    actions = np.array(view.legal_actions())
    trials = np.empty((whole_number("worlds", worlds, 2, MAX_WORLDS), len(actions)), TRIAL)
    parts = np.array_split(trials, -(-worlds // _WORLDS_PER_CALL))
    for part, key in zip(parts, seeds.keys(seed, "agent", len(parts)).tolist(), strict=True):
        try_moves(
            rulebook(view.rules), view.record, actions, key, expert.settings.ctypes.data, part
        )

    for_wins = expert.objective == "win"
    win_rewards = trials["estimate" if for_wins else "win_reward"]
    wins = (win_rewards * (view.rules.sides - 1) + 1) / view.rules.sides
    points = trials["points"] if for_wins else trials["estimate"] * POINTS_PER_REWARD
    scores = wins if for_wins else points
    ranking = np.lexsort((-points.mean(axis=0), -scores.mean(axis=0)))
    return [
        Advice(
            view.with_call(actions[place]),
            float(np.clip(wins[:, place].mean(), 0, 1)),
            _mean_and_margin(wins[:, place])[1],
            *_mean_and_margin(points[:, place]),
            *_mean_and_margin(scores[:, ranking[0]] - scores[:, place]),
        )
        for place in ranking
    ]


def _mean_and_margin(samples: Array) -> tuple[float, float]:
    return float(samples.mean()), float(_Z95 * samples.std(ddof=1) / np.sqrt(len(samples)))
