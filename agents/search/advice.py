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
    close_to: str | None = None  # The same wild for a suit that is ahead by less than the margin.
    match_chance: float | None = None  # Only in advice for a match.
    match_margin: float | None = None


def advise(
    view: View,
    *,
    objective: str = "win",
    worlds: int = 1000,
    seed: int | None = 0,
    names: Sequence[str] | None = None,
    for_match: bool = False,
) -> list[Advice]:
    """The mover's moves, best first, for winning or for points. Reasons call seats by `names`.

    With `for_match`, to win is to win the match if there is one.
    """
    analysis = Analysis(view, objective, seed, for_match=for_match)
    names = seat_names(view.players, names)
    analysis.try_moves(analysis.moves, whole_number("worlds", worlds, 2, MAX_WORLDS))
    ranking = sorted(analysis.moves, key=analysis.merit, reverse=True)
    best, heads = ranking[0], _heads_of_rows(analysis, ranking)
    runner_up = min(ranking[1:], key=lambda move: heads[move] == best, default=None)
    ranked = []
    for move in ranking:
        rival = runner_up if move == best else best
        lead = analysis.lead(move, move if rival is None else rival)
        match = analysis.match_chance(move) if analysis.for_match else (None, None)
        ranked += [
            Advice(
                view.with_call(action),
                *analysis.win_chance(move),
                *analysis.points(move),
                *analysis.lead(best, move),
                proved=analysis.proved(move),
                reason=reason(analysis, action, rival, names, abs(lead.mean) > lead.margin),
                same_as=None if action == move else view.with_call(move),
                close_to=None if heads[move] == move else view.with_call(heads[move]),
                match_chance=match[0],
                match_margin=match[1],
            )
            for action, first in analysis.first_like.items()
            if first == move
        ]
    return ranked


def _heads_of_rows(analysis: Analysis, ranking: list[int]) -> dict[int, int]:
    """For each move the first of its row. A card's suits share one until they really differ."""
    heads, latest = {}, dict[object, int]()
    for move in ranking:
        card = analysis.view.rules.deck.moves[move].card or move
        head = latest.setdefault(card, move)
        lead = analysis.lead(head, move)
        differs = lead.mean > lead.margin or analysis.proved(head) != analysis.proved(move)
        heads[move] = latest[card] = move if differs else head
    return heads


def rows(ranked: Sequence[Advice]) -> list[list[Advice]]:
    """The advice as a screen shows it, with equivalent moves and a wild's close suits together."""
    found: dict[str, list[Advice]] = {}
    for advice in ranked:
        found.setdefault(advice.close_to or advice.same_as or advice.move, []).append(advice)
    return list(found.values())
