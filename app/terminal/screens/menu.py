"""`Menu`: the game, its house rules and who plays, and the way to earlier games."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Input, Label, Static

from wildsuit.controller import own_bots, your_games
from wildsuit.controller.first_game import usual_bot
from wildsuit.controller.lineup import (
    DEFAULT_BOT,
    MAX_AGENT,
    MAX_NAME,
    Lineup,
    Seat,
    bot_seat,
)
from wildsuit.controller.setup import Setup, recall, rules_for
from wildsuit.envs.engine.state import MAX_SEATS
from wildsuit.envs.narration.sentences import game_title
from wildsuit.envs.narration.words import YOU
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.presets import PRESETS
from wildsuit.envs.utils.messages import printable

from .. import faces
from . import pages
from .dialogs import BETWEEN_BUTTONS, EVERYWHERE, button
from .house_rules import HouseRules, changes_in_words
from .seats import shortened
from .spinner import Spinner

PERSON, OWN_BOT = "person", "own"
_LEVELS = {
    "beginner": "gentle",
    "random": "aimless",
    "simple": "easy",
    "heuristic": "fair",
    "trained": "shipped, hard",
    "expert": "hardest",
}
_PLAYERS = {
    PERSON: "a person",
    **{bot: f"{bot}: {level}" for bot, level in _LEVELS.items()},
}
_TARGETS = (100, 200, 500, 1000)


class SeatLine(Horizontal):
    """Who has one seat. A person has a name, and a bot that is not listed a path."""

    def __init__(self, number: int, seat: Seat, own: dict[str, own_bots.OwnBot]) -> None:
        super().__init__(classes="line")
        self._usual_name = f"Player {number + 1}" if number else YOU
        yours = {bot.file: f"yours: {shortened(printable(name), 17)}" for name, bot in own.items()}
        self._games = {bot.file: printable(f"for {bot.game}") for bot in own.values()}
        listed = seat.name in _LEVELS or seat.name in yours
        kind = PERSON if not seat.bot else seat.name if listed else OWN_BOT
        typed = seat.name if kind in (PERSON, OWN_BOT) and seat.name != self._usual_name else ""
        kinds = _PLAYERS | yours | {OWN_BOT: "a bot from a file"}
        self._kind = Spinner(f"  Seat {number + 1}", kinds, kind, f"seat-{number}")
        self._text = Input(typed, compact=True, id=f"name-{number}")
        self._game = Label(classes="flag", markup=False)
        self.on_spinner_changed()

    def compose(self) -> ComposeResult:
        yield from (self._kind, self._text, self._game)

    def on_spinner_changed(self) -> None:
        person = self._kind.value == PERSON
        self._text.display = person or self._kind.value == OWN_BOT
        self._text.placeholder = f"name: {self._usual_name}" if person else "its file or folder"
        self._text.max_length = MAX_NAME if person else MAX_AGENT
        self._game.display = self._kind.value in self._games
        self._game.content = self._games.get(self._kind.value, "")

    def seat(self) -> Seat:
        typed = self._text.value.strip()
        if self._kind.value == PERSON:
            return Seat(typed or self._usual_name)
        return bot_seat(typed if self._kind.value == OWN_BOT else self._kind.value)


class Menu(Screen[None]):
    """Sets up a match. The app opens it, and reports back through `say`."""

    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("enter", "start", "Start", key_display="enter"),
        Binding("down", "app.focus_next", "Choose a line", key_display="↑ ↓", priority=True),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    @dataclass
    class Chosen(Message):
        """The player wants a match with this line-up."""

        lineup: Lineup
        setup: Setup  # To watch, the line-up has bots in the people's seats, and this has not.

    def __init__(self, complain: Callable[[str], object]) -> None:
        super().__init__()
        self._complain = complain
        self._changes: dict[str, Any] = {}

    def _last_setup(self) -> Setup:
        try:
            return recall()
        except ValueError as error:
            self._complain(f"skipped the last set-up: {error}")
            return Setup()

    def compose(self) -> ComposeResult:
        last = self._last_setup()
        self._changes, self._own = last.house_rules, own_bots.recent(self._complain)
        self._game = Spinner(
            "Game", {game: game_title(game) for game in PRESETS}, last.game, "game"
        )
        targets = {n: f"to {n:,} points" for n in sorted({*_TARGETS, last.target or _TARGETS[0]})}
        self._target = Spinner(
            "Play", {None: "as long as you like", **targets}, last.target, "target"
        )
        counts = {count: str(count) for count in range(2, MAX_SEATS + 1)}
        self._players = Spinner("Players", counts, len(last.seats), "players")
        yield Static(Text("\n").join(faces.banner("WILDSUIT")), id="banner")
        with Vertical(classes="box"):
            with VerticalScroll(can_focus=False):
                yield from (self._game, self._target, self._players)
                yield from (SeatLine(n, seat, self._own) for n, seat in enumerate(last.seats))
            yield Static(id="problem")
            with Horizontal(classes="buttons"):
                yield button("New game", "start", "start")
                yield button("Watch bots", "watch", "watch")
                yield button("House rules", "house_rules", "house-rules")
            with Horizontal(classes="buttons", id="yours"):
                yield button("Your games", "app.games", "games")
                yield button("Practice", "app.practice", "practice")
                yield button("Your results", "results", "results")
        yield Footer()

    def on_mount(self) -> None:
        self._change_rules(None)

    def point_to_next(self) -> None:
        """Have Enter lead to a game that was just left, or else to a new one."""
        self.set_focus(self.query_one("#games" if your_games.left_one_last() else "#start"))

    def say(self, message: str, *, problem: bool = False) -> None:
        """Show a line above the buttons."""
        line = self.query_one("#problem", Static)
        line.update(Text(printable(message)))
        line.set_class(not problem, "mild")

    @property
    def rules(self) -> Rules:
        return rules_for(self._game.value, self._players.value, self._changes)

    async def on_spinner_changed(self, message: Spinner.Changed) -> None:
        if message.spinner is self._game:
            self._change_rules({})
        lines = list(self.query(SeatLine))
        await self.query_one(VerticalScroll).remove_children(lines[self._players.value :])
        bot = Seat(usual_bot(), bot=True)
        more = [SeatLine(n, bot, self._own) for n in range(len(lines), self._players.value)]
        await self.query_one(VerticalScroll).mount_all(more)
        self._change_rules(None)

    @on(Input.Submitted)
    def action_start(self) -> None:
        self._choose(lambda seat: seat)

    def action_watch(self) -> None:
        self._choose(lambda seat: seat if seat.bot else bot_seat(DEFAULT_BOT))

    def action_house_rules(self) -> None:
        page = HouseRules(self._game.value, self._players.value, self._changes)
        self.app.push_screen(page, self._change_rules)

    def action_results(self) -> None:
        self.app.push_screen(pages.results_page(self._complain))

    def _choose(self, fill: Callable[[Seat], Seat]) -> None:
        try:
            seats = tuple(line.seat() for line in self.query(SeatLine))
            self.post_message(
                self.Chosen(
                    Lineup(self.rules, tuple(map(fill, seats)), self._target.value),
                    Setup(self._game.value, self._changes, seats, self._target.value),
                )
            )
        except ValueError as error:
            self.say(str(error), problem=True)

    def _change_rules(self, changes: dict[str, Any] | None) -> None:
        self._changes = self._changes if changes is None else changes
        try:
            self.say(changes_in_words(self.rules))
        except ValueError as error:
            self.say(str(error), problem=True)
