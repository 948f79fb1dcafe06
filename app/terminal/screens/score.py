"""`ScoreScreen`: the end of a game, with the hands added up and the tally."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Footer, Static

from wildsuit.controller import scoresheet
from wildsuit.controller.controller import Controller
from wildsuit.envs.narration.players import ending, team_letter
from wildsuit.envs.narration.sentences import headline
from wildsuit.envs.narration.words import joined
from wildsuit.envs.rules.cards import Card

from .. import faces
from . import pages
from .dialogs import EVERYWHERE, Dialog, button
from .replay import ReplayScreen
from .review import ReviewScreen
from .themes import BADGE

_MOST_HANDS_DRAWN, _MOST_CARDS_DRAWN = 3, 7  # What fits at 80x24. Beyond it, cards are named.


class ScoreScreen(Dialog[bool]):
    """Answers whether to play another game."""

    AUTO_FOCUS = "Button"
    BINDINGS = [
        Binding("n", "answer(True)", "Next"),
        Binding("v", "review", "Review"),
        Binding("s", "step_through", "Steps"),
        Binding("w", "why", "Why"),
        Binding("m", "answer(False)", "Menu"),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
        Binding("up", "scroll_hands(-1)", show=False),
        Binding("down", "scroll_hands(1)", show=False),
        *EVERYWHERE,
    ]

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller

    def compose(self) -> ComposeResult:
        seated_match, names = self._controller.seated_match, self._controller.names
        with Vertical(classes="box") as box:
            label = self._controller.game_label.capitalize()
            box.border_title = Text(f"{label}: {ending(seated_match.game, names)}")
            outcome = Text.assemble((f" {headline(seated_match.game, names)} ", BADGE))
            yield Static(outcome, classes="heading")
            yield VerticalScroll(Static(self._sums()), can_focus=False)
            if target := seated_match.lineup.target:
                goal = "" if seated_match.match.over else f" First to {target:,} wins."
                yield Static(Text(scoresheet.verdict(seated_match) + goal, "bold"), id="verdict")
            with Horizontal(classes="buttons"):
                if seated_match.has_next_game:
                    yield button("Next game", "answer(True)")
                yield button("Review", "review")
                yield button("Step through", "step_through")
                yield button("Back" if seated_match.is_retry else "Menu", "answer(False)")
        yield Footer()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "why":
            return bool(self._controller.bot_seats)
        deals = (action, parameters) == ("answer", (True,))
        return not deals or self._controller.seated_match.has_next_game

    def action_review(self) -> None:
        board = self._controller.analysis_board()
        self.app.push_screen(ReviewScreen(board, self.action_step_through))

    def action_step_through(self, place: int = 0) -> None:
        self.app.push_screen(ReplayScreen(self._controller.analysis_board(), place=place))

    def action_why(self) -> None:
        controller = self._controller
        self.app.push_screen(
            pages.why_page(controller.game, controller.bot_seats, controller.names)
        )

    def action_scroll_hands(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)

    def _sums(self) -> RenderableType:
        game, tallies = self._controller.game, scoresheet.side_tallies(self._controller.match)
        hands = [scoresheet.cards_left(game, seat) for seat in range(game.players)]
        drawn = (
            sum(map(bool, hands)) <= _MOST_HANDS_DRAWN and max(map(len, hands)) <= _MOST_CARDS_DRAWN
        )
        table = Table(box=None, expand=True, pad_edge=False, header_style="underline")
        table.add_column("Player", max_width=12, overflow="fold", vertical="middle")
        if game.rules.teams:
            table.add_column("Team", vertical="middle")
        table.add_column("Cards left", ratio=1)
        for heading in ("Worth", "Points", "Tally"):
            table.add_column(heading, justify="right", vertical="middle")
        for seat, cards in enumerate(hands):
            team = [team_letter(game.rules, seat)] * game.rules.teams
            counts = not scoresheet.is_winners_partner(game, seat)
            table.add_row(
                Text(self._controller.names[seat], "bold" if seat in game.winners else ""),
                *team,
                (_drawn if drawn else _named)(cards) if cards else "none",
                f"= {sum(card.value for card in cards)}" if counts else "partner",
                f"{game.points[seat]:+}",
                Text(f"{tallies[seat]:,}", "bold"),
            )
        return table


def _drawn(cards: Sequence[Card]) -> Text:
    values = (Text(str(card.value).center(faces.SMALL_WIDTH)) for card in cards)
    columns = [[*faces.small_face(card), value] for card, value in zip(cards, values, strict=True)]
    return Text("\n").join(faces.side_by_side(columns))


def _named(cards: Sequence[Card]) -> Text:
    terms = ([faces.chip(card) + Text(f"({card.value})")] for card in cards)
    return Text().join(joined(terms, Text(" ")))
