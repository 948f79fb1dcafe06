"""`Diagnosis`: an agent's win rate against `trained`, and where it loses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from wildsuit.envs.agent_api.random_moves import RandomMoves, random_moves
from wildsuit.envs.files.disk import FilePath
from wildsuit.envs.files.outputs import PAGE
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.players import shown_names
from wildsuit.envs.page.build import Highlight, highlights_page
from wildsuit.envs.rules import Rules

from ..arena.report import random_move_lines
from ..arena.statistics import Interval
from ..arena.text import percent, result_dict, what_was_played
from ..search.review import Moment, Rated, review
from .estimates import COST_DOUBT, WIN_DOUBT, blended, estimate
from .findings import Findings
from .kinds import DECISIONS

FORMAT, VERSION = "wildsuit diagnosis", 1


@dataclass(frozen=True)
class Loss:
    """The win chance that one kind of decision loses a game. Below 0, it does better there."""

    cost: float
    cost_ci: Interval
    count: int  # The decisions, in all games, that were not `trained`'s.


@dataclass(frozen=True, kw_only=True)
class Mistake(Moment):
    """A moment at which the coach, on the seat's view alone, finds a clearly better move."""

    better: Rated = field()  # Not the `None` that it would inherit as a default.
    kind: str
    game: Game = field(compare=False, repr=False)  # All of it, with every hand.

    def to_dict(self) -> dict[str, Any]:
        seen = ("seat", "hand", "top", "suit", "hand_sizes", "pending_penalty", "phase")
        view = {name: getattr(self.view, name) for name in seen}
        judged = super().to_dict()
        del judged["luck"], judged["phase"]
        return {"kind": self.kind, "view": view} | judged


@dataclass(frozen=True)
class Diagnosis:
    """Intervals are 95%, as (low, high)."""

    agent: str
    seed: int
    complete: bool  # False after Ctrl-C or an agent's error.
    games: int
    win_rate: float  # Against `trained`, from the moves' costs and the games' results together.
    win_rate_ci: Interval
    plain_win_rate: float  # The share of these games that it won.
    losses: dict[str, Loss]  # Each kind of decision, dearest first.
    worst: tuple[Mistake, ...] = field(repr=False)
    random_moves: dict[str, RandomMoves] = field(repr=False, hash=False)  # Of each `TextAgent`.
    rules: Rules = field(repr=False)
    first_game: Game = field(repr=False, compare=False)

    @classmethod
    def of(
        cls, findings: Findings, worst: Iterable[Mistake], agent: str, seed: int, complete: bool
    ) -> Self:
        rules, rounds = findings.rules, findings.rounds
        wins, costs = np.array([r.wins for r in rounds]), np.array([r.costs for r in rounds])
        counts = sum((each.counts for each in rounds), Counter[str]())
        losses = {
            kind: Loss(*estimate(column, COST_DOUBT, (-1, 1)), counts[kind])
            for kind, column in zip(DECISIONS, costs.T, strict=True)
        }
        # Over all sides, `trained` in the agent's place would win exactly an even share.
        judged = 1 / rules.sides - costs.sum(axis=1)
        win_rate, interval = estimate(blended(wins, judged), WIN_DOUBT, (0, 1))
        return cls(
            agent=agent,
            seed=seed,
            complete=complete,
            games=len(rounds) * rules.sides,
            win_rate=win_rate,
            win_rate_ci=interval,
            plain_win_rate=float(wins.mean()),
            losses=dict(sorted(losses.items(), key=lambda item: -item[1].cost)),
            worst=tuple(worst),
            random_moves=random_moves(findings.text_moves),
            rules=rules,
            first_game=findings.first_round[0],
        )

    @property
    def heading(self) -> str:
        played = what_was_played(self.rules, self.games, None)
        return f"{self.agent} v trained: {played}, seed {self.seed}"

    def as_dict(self) -> dict[str, Any]:
        """Plain data, as `wildsuit diagnose --json` prints it."""
        return result_dict(FORMAT, VERSION, self, left_out="first_game") | {
            "losses": {kind: asdict(loss) for kind, loss in self.losses.items()},
            "worst": [mistake.to_dict() for mistake in self.worst],
        }

    def to_html(self) -> str:
        """The review page, with the game of each of the dearest moves, or else the first game."""
        losses = (f"{kind} {100 * x.cost:.1f}" for kind, x in self.losses.items() if x.count)
        note = (
            f"{self.heading}. Win rate {percent(self.win_rate, self.win_rate_ci)}.\n"
            f"Points of win chance lost a game: {', '.join(losses) or 'none'}."
        ) + "".join(f"\n{line}" for line in random_move_lines(self.random_moves))
        places: list[tuple[Game, int, dict[str, Any] | None]]
        places = [(x.game, x.view.seat, Moment.to_dict(x) | {"kind": x.kind}) for x in self.worst]
        highlights = []
        for game, seat, moment in places or [(self.first_game, 0, None)]:
            ours, several = self.rules.side_of(seat), self.rules.players > 2
            names = shown_names(
                [
                    (self.agent if each in ours else "trained") + f" {each}" * several
                    for each in range(self.rules.players)
                ]
            )
            highlights.append(Highlight(game, names, review(game, seat, names=names), moment))
        return highlights_page(highlights, note)

    def save_html(self, path: FilePath) -> None:
        PAGE.write(path, self.to_html())
