"""`Analysis`: what the solver and the rollouts have found about the moves of one position."""

import functools
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wildsuit.envs.agent_api.agent import require_turn
from wildsuit.envs.engine.episodes import MISCALL
from wildsuit.envs.engine.scoring import POINTS_PER_REWARD
from wildsuit.envs.engine.state import NOBODY, Array
from wildsuit.envs.game_state.engine_table import EngineTable
from wildsuit.envs.game_state.facts import copy_of
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.utils import seeds
from wildsuit.envs.utils.checks import one_of

from ..beliefs.beliefs import WORLDS_A_CALL, Beliefs
from .coach_kernels import (
    OUTCOME,
    ROUND,
    cards_hidden_from,
    match_chances_in,
    play_round,
    roll_out_line,
    solve,
)
from .endgame import MAX_DEPTH, UNSOLVED
from .expert import Expert

POSITIONS = 500_000  # The solver's budget for one move.
DOUBT = 0.001  # A chance that is not proved stays this far from 0 and 1.
_Z95 = 1.96
_KEPT = 500  # About so many worlds are kept, to look a round ahead in.

_expert_for = functools.lru_cache(maxsize=8)(Expert)


class Estimate(NamedTuple):
    """A mean, and half of its 95% interval. Only an exact value has a margin of 0."""

    mean: float
    margin: float = 0.0


class Analysis:
    """Moves are actions here. All are tried in the same worlds, and equivalent ones only once.

    With `MISCALL` added, a move gets the call wrong. Without `to_the_end` the rollouts stop early,
    and tell nothing but the objective. With `for_match`, any match is what is to be won.
    """

    def __init__(
        self,
        view: View,
        objective: str = "win",
        seed: int | None = 0,
        *,
        to_the_end: bool = True,
        positions: int = POSITIONS,
        for_match: bool = False,
    ) -> None:
        require_turn(view)
        objective = one_of("objective", objective, ("win", "points"))
        self.for_match = for_match and objective == "win" and view.target is not None
        self.for_wins = objective == "win" and not self.for_match
        self.view, self._expert = view, _expert_for(view.rules, objective, for_match=self.for_match)
        self._beliefs, self._to_the_end = Beliefs(view, seeds.key(seed, "agent")), to_the_end
        self._positions = positions
        self._world, self._hidden = (
            self._beliefs.worlds(1),
            cards_hidden_from(view.book, view.record),
        )
        self.all_is_known = not self._hidden

        firsts: dict[Hashable, int] = {}
        # The first of the moves that are equivalent to each.
        self.first_like = {
            m: firsts.setdefault(equivalence_key(view, m), m) for m in view.legal_actions()
        }
        self.moves = list(firsts.values())
        self._outcomes: dict[int, Array] = defaultdict(lambda: np.empty(0, OUTCOME))
        self._solved: dict[tuple[int, bool], tuple[float, Array]] = {}
        self._kept: list[Array] = []
        self._rounds: dict[int, Array] = {}

    def try_moves(self, moves: Sequence[int], worlds: int) -> None:
        """Roll these moves out until each has had so many worlds. None may have missed a call."""
        worlds = 1 if self.all_is_known else worlds  # They would all be alike.
        done = len(self._outcomes[moves[0]])
        for move in moves:
            self._outcomes[move] = np.resize(self._outcomes[move], max(worlds, done))
        address = self._expert.settings.ctypes.data
        for first in range(done, worlds, WORLDS_A_CALL):
            tables = self._beliefs.worlds(min(WORLDS_A_CALL, worlds - first))
            self._kept += [tables] * (first < _KEPT)
            for move in moves:
                line = np.array(self.run(move) or [move % MISCALL]), move >= MISCALL
                outcomes = self._outcomes[move][first:]
                roll_out_line(self.view.book, tables, *line, address, self._to_the_end, outcomes)

    def proved(self, move: int) -> bool:
        return self._solve(move, True)[0] != UNSOLVED

    def run(self, move: int) -> list[int]:
        """The moves with which this one goes out whatever the others hold, theirs among them."""
        if self.all_is_known or not self.proved(move):
            return []
        moves = self._solve(move, True)[1].tolist()
        return moves[: moves.index(NOBODY)]

    def win_chance(self, move: int) -> Estimate:
        """A tie counts as an even share of a win."""
        if self.proved(move):
            return Estimate(self._share(self._solve(move, True)[0]))
        wins = self._wins(move)
        mean = min(max(float(wins.mean()), DOUBT), 1 - DOUBT)
        reach = max(mean, 1 - mean)
        return Estimate(mean, min(self._margin(wins, reach, move), reach))

    def points(self, move: int) -> Estimate:
        if (exact := self._solve(move, False)[0]) != UNSOLVED:
            return Estimate(float(round(exact * POINTS_PER_REWARD)))
        points = self._points(move)
        mean = float(points.mean())
        if self.proved(move):  # The rollouts may not have found the best play.
            sign = self._solve(move, True)[0]
            mean = mean if mean * sign > 0 else 0.0
        return Estimate(mean, self._margin(points, self._points_at_stake, move))

    def match_chance(self, move: int) -> Estimate:
        """By the expert's formula for a race of tallies, from the results of this game."""
        view = self.view
        if (exact := self.points(move)).margin == 0:  # Only a game for two is ever solved.
            winner, winnings = view.seat ^ (exact.mean < 0), int(abs(exact.mean))
            return Estimate(match_chances_in(view.book, view.record, winner, winnings)[1])
        chances, reach = self._samples(move)
        most = 1.0 if self.run(move) else 1 - DOUBT
        mean = min(max(float(chances.mean()), DOUBT), most)
        return Estimate(mean, self._margin(chances, reach, move))

    def score(self, move: int) -> Estimate:
        """The move's worth in the objective's units."""
        if self.for_match:
            return self.match_chance(move)
        return self.win_chance(move) if self.for_wins else self.points(move)

    def lead(self, move: int, other: int) -> Estimate:
        """How far the move is ahead of another. The margin is from the worlds that both had."""
        ours, theirs = self.score(move), self.score(other)
        if move == other:
            return Estimate(0.0)
        if not (ours.margin and theirs.margin):
            return Estimate(ours.mean - theirs.mean, ours.margin + theirs.margin)
        (own, reach), (others, _) = self._samples(move), self._samples(other)
        gaps = own[: len(others)] - others[: len(own)]
        return Estimate(ours.mean - theirs.mean, self._margin(gaps, reach, move, other))

    def merit(self, move: int) -> tuple[float, ...]:
        """For ranking. Of moves that lose to best play, the one most often fumbled is best."""
        chance = self.win_chance(move).mean
        hope = float(self._wins(move).mean()) if chance < 1 else 0.0
        points = self.points(move).mean if self._to_the_end else 0.0
        return (chance, hope, points) if self.for_wins else (self.score(move).mean, chance, points)

    def match_winners(self, move: int) -> Array:
        """For each world, the seat that this game took to the target, if any."""
        return self._outcomes[move]["match_winner"]

    def rounds(self, move: int) -> Array:
        """A `ROUND` for each of the first worlds that were tried."""
        if move not in self._rounds:
            address, parts = self._expert.settings.ctypes.data, []
            for tables in self._kept:
                parts.append(np.zeros(len(tables), ROUND))
                play_round(self.view.book, tables, move, address, parts[-1])
            self._rounds[move] = np.concatenate(parts)
        return self._rounds[move]

    def imagined_game(self) -> Game:
        """A game in the first world, to see what a move does in public."""
        rules = self.view.rules
        return Game.from_table(
            rules, EngineTable.blank(rules)._replace(record=copy_of(self._world))
        )

    def _solve(self, move: int, for_wins: bool) -> tuple[float, Array]:
        if move >= MISCALL:  # The solver always calls.
            return UNSOLVED, np.empty(0)
        if (move, for_wins) not in self._solved:
            run, task = np.empty(MAX_DEPTH, np.int64), (move, for_wins, self._positions)
            reward = solve(self.view.book, self._world, self._hidden, *task, run)
            self._solved[move, for_wins] = reward, run
        return self._solved[move, for_wins]

    def _share(self, win_reward: Any) -> Any:
        sides = self.view.rules.sides
        return (win_reward * (sides - 1) + 1) / sides

    def _wins(self, move: int) -> Array:
        return self._share(self._outcomes[move]["estimate" if self.for_wins else "win_reward"])

    def _points(self, move: int) -> Array:
        outcomes = self._outcomes[move]
        for_points = self._expert.objective == "points"
        return outcomes["estimate"] * POINTS_PER_REWARD if for_points else outcomes["points"]

    def _samples(self, move: int) -> tuple[Array, float]:
        """The objective in each world, and how far from their mean one could lie."""
        if self.for_match:
            before, _, swing = match_chances_in(self.view.book, self.view.record, 0, 0)
            return before + swing * self._outcomes[move]["estimate"], min(2 * swing, 1.0)
        if self.for_wins:
            return self._wins(move), 1.0
        return self._points(move), self._points_at_stake

    @functools.cached_property
    def _points_at_stake(self) -> float:
        """What the hands are worth, if they and two more cards each are average ones."""
        rules, cards = self.view.rules, sum(self.view.hand_sizes) + 2 * self.view.players
        return max(cards * rules.deck_value / len(rules.all_cards()), 1.0)

    def _margin(self, samples: Array, reach: float, *moves: int) -> float:
        """`reach` is how far from the mean a sample could lie.

        A few worlds can agree by luck, so the spread is taken as if two more had gone as badly as
        that. An unfinished rollout could have ended anywhere, however many there are of them.
        """
        count = len(samples)
        if count < 2:
            return reach
        squares = float(samples.var()) * count + 2 * reach**2
        unfinished = max(float(self._outcomes[move]["unfinished"].mean()) for move in moves)
        return _Z95 * math.sqrt(squares / (count * (count + 1))) + unfinished * reach


def equivalence_key(view: View, action: int) -> Hashable:
    """Equal for moves that the rules cannot tell apart, such as two 8s that name one suit."""
    move = view.rules.deck.moves[action]
    if (card := move.card) and len(view.hand) == 1:
        return card.name
    if card and card.wild:
        return card.rank, card.value, view.rules.effect_of(card), move.named_suit
    return action
