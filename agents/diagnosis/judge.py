"""What each move of a game against `trained` cost, beside the move that `trained` would have made.

By the performance difference lemma, a side wins as often as `trained` would in its place, less the
mean sum of these costs. That holds for any number of playouts that does not go by the game itself.
"""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from wildsuit.envs.engine import single
from wildsuit.envs.engine.episodes import MISCALL
from wildsuit.envs.engine.rng import fraction
from wildsuit.envs.engine.state import Array
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game

from ..networks.shipped import Trained
from ..search.analysis import equivalence_key
from .kinds import kind_of
from .playouts import CASE, compare

_PLAYOUTS_A_CALL = 16  # Ctrl-C waits for compiled code.


class Verdict(NamedTuple):
    """On a move that is not `trained`'s."""

    view: View
    move: str
    kind: str
    cost: float  # In its side's win chance, without bias.
    least: float  # What the cost is likely to exceed.
    work: int  # The time that it took, in the engine's steps.


class Judge:
    def __init__(self) -> None:
        self._trained = Trained("win")

    def verdicts(
        self, game: Game, seats: Collection[int], playouts: float, key: int
    ) -> list[Verdict]:
        """On these seats' moves, each from so many playouts on average.

        `trained` must have had the other seats, and the key nothing to do with the deal's.
        """
        found = []
        for number, (view, move, kind, case, past) in enumerate(self._cases(game, seats)):
            own_key, room = single.random_at(key, number), np.empty_like(game.table.log)
            count = int(playouts + fraction(own_key))
            for done in range(0, count, _PLAYOUTS_A_CALL):
                part = single.random_at(own_key, done), min(count - done, _PLAYOUTS_A_CALL)
                compare(view.book, case, past, room, *part)
            lost, work = case[["lost", "work"]].item()
            least = (lost - math.sqrt(count)) / count if count else -1
            found.append(Verdict(view, move, kind, lost / playouts, least, work))
        return found

    def _cases(
        self, game: Game, seats: Collection[int]
    ) -> Iterator[tuple[View, str, str, Array, Array]]:
        """Each move to judge, with its view and kind, and then as `compare` takes it."""
        root, since, reshuffled = game.table, 0, False
        for number, (turn, now) in enumerate(zip(game.history, game.replay(), strict=False)):
            if number == 0 or reshuffled:
                root, since = now.table.copy(), len(now.table.events) * reshuffled
            reshuffled = turn.reshuffled
            if turn.seat not in seats:
                continue
            view = now.view(turn.seat)
            for kind, played, usual in self._differences(view, turn.text):
                case = np.zeros(1, CASE)
                case["root"]["table"] = root.record
                case["root"]["known"][0, : len(root.known)] = root.known
                case["dealing"], case["remembers"] = since == 0, len(root.known) > 0
                case["policy"], case["seats"] = self._trained.policy(), sum(1 << s for s in seats)
                case["mover"], case["phase"] = turn.seat, now.table.public["phase"]
                case["played"], case["usual"] = played, usual
                yield view, turn.text, kind, case, now.table.events[since:]

    def _differences(self, view: View, move: str) -> Iterator[tuple[str, int, int]]:
        """A wrong call is charged apart from the choice of a move."""
        played, called = view.read_move(move)
        usual, _ = view.read_move(self._trained.choose(view))
        if called != view.call_is_due(played):
            yield "call", played + MISCALL, played
        if equivalence_key(view, played) != equivalence_key(view, usual):
            yield kind_of(view, played, usual), played, usual
