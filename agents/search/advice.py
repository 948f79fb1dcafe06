"""Every move in a position, ranked by the expert's solver and rollouts."""

from collections.abc import Sequence
from dataclasses import dataclass

from wildsuit.envs.game_state.view import View
from wildsuit.envs.utils.checks import whole_number

from ..beliefs.beliefs import MAX_WORLDS
from .analysis import Analysis
from .reasons import reason, seat_names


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
    proved: bool = False  # The win chance is what best play makes certain, and its margin is 0.
    reason: str = ""
    same_as: str | None = None  # An earlier move that the rules cannot tell from this one.


def advise(
    view: View,
    *,
    objective: str = "win",
    worlds: int = 1000,
    seed: int | None = 0,
    names: Sequence[str] | None = None,
) -> list[Advice]:
    """The mover's moves, best first, for winning or for points. Reasons call seats by `names`."""
    analysis = Analysis(view, objective, seed)
    names = seat_names(view.players, names)
    analysis.try_moves(analysis.moves, whole_number("worlds", worlds, 2, MAX_WORLDS))
    ranking = sorted(analysis.moves, key=analysis.merit, reverse=True)
    return [
        Advice(
            view.with_call(action),
            *analysis.win_chance(move),
            *analysis.points(move),
            *analysis.lead(ranking[0], move),
            proved=analysis.proved(move),
            reason=reason(analysis, action, names),
            same_as=None if action == move else view.with_call(move),
        )
        for move in ranking
        for action, first in analysis.first_like.items()
        if first == move
    ]


def rows(ranked: Sequence[Advice]) -> list[list[Advice]]:
    """The advice with equivalent moves together, as a screen shows it."""
    found: dict[str, list[Advice]] = {}
    for advice in ranked:
        found.setdefault(advice.same_as or advice.move, []).append(advice)
    return list(found.values())
