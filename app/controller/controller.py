"""`Controller`: all that a front end can ask of a match, or do to it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Self

from wildsuit.envs.agent_api.agent import Agent
from wildsuit.envs.agent_api.failure import move_of
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.game import Game
from wildsuit.envs.narration.events import Event, add_turn, events_of
from wildsuit.envs.narration.sentences import card_of, narrate, narrate_deal
from wildsuit.envs.narration.words import Phrase
from wildsuit.envs.utils.daemons import start_daemon
from wildsuit.envs.utils.messages import printable

from . import calls, first_game, offers, results, reviews, scoresheet
from .analysis_board import AnalysisBoard
from .autosave import Autosave
from .bots import load_bots
from .saves import SaveFile, claim
from .seated_match import SeatedMatch


class Controller:
    """Runs one match: asks its bots, makes its moves and keeps its files.

    `file` comes with a saved match, and then only the agents in `named` may run code. The bots
    in `loaded` are not loaded again.
    """

    def __init__(
        self,
        seated_match: SeatedMatch,
        *,
        file: SaveFile | None = None,
        named: Collection[str] = (),
        record: Path | None = None,
        loaded: Mapping[int, Agent] | None = None,
    ) -> None:
        self.seated_match, self.match = seated_match, seated_match.match
        self.lineup, self.is_retry = seated_match.lineup, seated_match.is_retry
        self.names, self.people = self.lineup.names, self.lineup.people
        self.hot_seat = len(self.people) > 1
        # The person whose hand may be shown. In hot seat there is none until the first hand-over.
        self.at_keyboard = self.people[0] if len(self.people) == 1 else None
        self._bots = load_bots(seated_match.lineup, named if file else None, loaded)
        self._bots_asked: set[int] = set()  # In this game, and since the bots were loaded.
        self._events = events_of(seated_match.game)
        self.effects_wait = False  # See `effects_untold`.
        self._warned: View | None = None  # The position in which a false call was last refused.
        self._board: AnalysisBoard | None = None
        _compile_engine(seated_match.game.copy())
        self.autosave = Autosave(seated_match, file, record)
        self.autosave.write()

    @classmethod
    def of_save(cls, path: Path, record: Path | None = None, named: Collection[str] = ()) -> Self:
        """For going on with this saved match."""
        seated_match, file = claim(path)
        try:
            return cls(seated_match, file=file, named=named, record=record)
        except ValueError:
            file.release()
            raise

    @classmethod
    def of_retry(cls, board: AnalysisBoard, number: int, seat: int | None = None) -> Self:
        """For playing on from just before this move of a game."""
        seated_match, bots = board.retry(number, seat)
        return cls(seated_match, loaded=bots)

    @property
    def game(self) -> Game:
        return self.seated_match.game

    @property
    def bot_to_move(self) -> bool:
        return self.game.to_move in self._bots

    @property
    def events(self) -> list[Event]:
        """The moves of this game, as far as they may be told."""
        if self.effects_wait:
            return [*self._events[:-1], offers.before_effects(self._events[-1])]
        return self._events

    @contextmanager
    def effects_untold(self) -> Iterator[None]:
        """Meanwhile `game` must not be shown, as it has moved on unless somebody has an offer."""
        self.effects_wait = True
        yield
        self.effects_wait = False

    @property
    def can_call_late(self) -> bool:
        """Whether a person has missed the call, and can still be caught."""
        return any(seat in self.people for seat in self.game.exposed)

    @property
    def plays_on_unasked(self) -> bool:
        """Whether the next game is dealt by itself, as in a match that is only watched."""
        return not self.people and self.lineup.target is not None and not self.match.over

    @property
    def bot_seats(self) -> Sequence[int]:
        return list(self._bots)

    @property
    def is_practice(self) -> bool:
        return self.is_retry or self.seated_match.number in self.seated_match.taken_back

    def analysis_board(self) -> AnalysisBoard:
        """For the finished game. It reviews the people, or every seat when only bots play."""
        if not self._board or self._board.game is not self.game:
            bots = {seat: (self.lineup.seats[seat], bot) for seat, bot in self._bots.items()}
            self._board = AnalysisBoard(self.game, self.names, self.people, bots)
        return self._board

    def start_review(self) -> Future[None]:
        """Review the people's finished game on another thread, for their results and puzzles."""
        if not self.people or self.is_retry:
            return start_daemon(lambda: None)
        seated_match = self.seated_match
        review = reviews.reviewer(seated_match, self.analysis_board(), seated_match.game_id)
        return start_daemon(partial(self.autosave.attempt, "review", review))

    def guidance(self) -> str:
        """A few lines for a newcomer at the start of a game against bots, and otherwise none."""
        due = self.people and self._bots and not self.is_retry and first_game.is_newcomer()
        return first_game.guidance(self.game.rules) if due else ""

    def movers_view(self) -> View:
        """What the seat to move knows."""
        return self.game.view(self.game.to_move or 0)

    def bots_choice(self) -> Callable[[], str]:
        """What gives the bot's move. It holds a copy of the game, so any thread may call it."""
        seat = self.game.to_move or 0
        first, key = seat not in self._bots_asked, self.seated_match.agent_key(seat)
        self._bots_asked.add(seat)
        return partial(move_of, self._bots[seat], self.game.copy(), self.names, key, first)

    def check(self, view: View, move: str) -> None:
        """Raise `ValueError` for a person's illegal move, and for the first try at a false call."""
        if calls.risks_a_fine(view, move) and self._warned is not view:
            self._warned = view
            raise ValueError(f"no call is due, and {calls.FALSE_CALL}. Repeat it to insist")

    def play(self, move: str) -> None:
        """Make the mover's move and save the match. `IllegalMove` costs nothing."""
        turn = self.game.play(move)
        add_turn(self._events, turn, self.game.phase)
        self.autosave.write()

    def take_back(self) -> None:
        """Go back to the person's last choice, or raise `ValueError` to say why not."""
        if len(self.people) > 1:
            raise ValueError("a move can be taken back only when you play bots alone")
        earlier = None
        for turn, position in zip(self.game.history, self.game.replay(), strict=False):
            if turn.seat in self.people and (turn.miscalled or len(position.legal_moves()) > 1):
                earlier = position.copy()
        if earlier is None:
            raise ValueError("you have made no choice yet")
        self.seated_match.taken_back.add(self.seated_match.number)
        self._amend(earlier)

    def call_late(self) -> None:
        """Add the call to the card that a person laid without it, or raise `ValueError`."""
        self._amend(calls.with_late_call(self.game, self.people))

    def _amend(self, game: Game) -> None:
        self.match.game, self._events, self._bots_asked = game, events_of(game), set()
        self.autosave.amended.add(self.seated_match.number)
        self.autosave.write()

    def deal_again(self) -> None:
        """Start the next game of the match."""
        self.match.next_game()
        self._events, self._bots_asked = [], set()
        if self.hot_seat:
            self.at_keyboard = None
        self.autosave.write()

    def narrate(self, event: Event, viewer: int | None) -> list[Phrase]:
        """The event in sentences, as this seat saw it. `None` is an onlooker."""
        return narrate(event, self.game.rules, self.names, [] if viewer is None else [viewer])

    def narrate_deal(self) -> list[Phrase]:
        return narrate_deal(self.game, self.names, f"Game {self.seated_match.number}")

    @property
    def game_label(self) -> str:
        """Which game this is, and whether it is only practice."""
        if self.is_retry:
            return "trying again"
        return f"game {self.seated_match.number}" + " (not in your results)" * self.is_practice

    def catch_up(self, seat: int) -> list[Event]:
        """The seat's last move and all that has happened since."""
        moves = (number for number, event in enumerate(self.events) if event.turn.seat == seat)
        return self.events[max(moves, default=0) :]

    def standings(self) -> list[str]:
        """The tally, the overall winner and the lifetime results, once a game has been finished."""
        if not self.match.outcomes or self.is_retry:
            return []
        tally = scoresheet.tally_line(self.seated_match)
        return [tally, scoresheet.verdict(self.seated_match), *self._lifetime_lines()]

    def leave(self) -> list[str]:
        """Close the match's files, and give the last words."""
        lines = self.standings()
        lines += [printable(f"Recorded in {path}") for path in self.autosave.records]
        lines += [printable(f"The earlier record is now {path}") for path in self.autosave.kept]
        if self.autosave.close():
            lines.append("The game is saved. To go on with it: wildsuit play --continue")
        elif self.people and self.match.outcomes and not self.is_retry:
            lines.append("To look back: wildsuit play --games, --practice or --results")
        return lines

    def _lifetime_lines(self) -> list[str]:
        here = results.rivalries_at(self.lineup)
        # Damaged files are for `--results` to report, and not for the end of every game.
        scores = results.lifetime(_ignore, reviews.counted_games(_ignore)) if here else {}
        ours = {rivalry: score for rivalry, score in scores.items() if rivalry in here}
        return [f"Lifetime: {line}" for line in results.result_lines(ours)] if ours else []


def _ignore(_damage: str) -> None:
    pass


def _compile_engine(game: Game) -> list[int]:
    """Make and score a move, so that any compiling is done now and not in the middle of play."""
    if not game.over:
        game.play(game.legal_moves()[0])
    return game.points


def choices(view: View) -> dict[str, list[str]]:
    """The legal moves by card, or else by kind. A card with several has to name a suit.

    A last card ends the game, so it has one move whatever it could name.
    """
    found: dict[str, list[str]] = {}
    for move in view.legal_moves():
        found.setdefault(card_of(move), []).append(move)
    if len(hand := view.hand) == 1 and hand[0] in found:
        del found[hand[0]][1:]
    return found
