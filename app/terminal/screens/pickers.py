"""The dialogs that complete a move."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical
from textual.widgets import Button, Footer, Static

from wildsuit.envs.game_state.view import View
from wildsuit.envs.narration.sentences import card_of, seat_of
from wildsuit.envs.narration.words import counted
from wildsuit.envs.rules.cards import CALL
from wildsuit.terminal import faces

from . import pages
from .dialogs import BETWEEN_BUTTONS, EVERYWHERE, Dialog, button, paragraphs
from .seats import shortened


class Picker(Dialog[str | None]):
    """Answers with one of `moves`, each of which has a button and a number key, or with `None`."""

    BINDINGS = [
        Binding("h", "hint", "Hint"),
        Binding("escape", "answer", "Back"),
        Binding("u", "app.toggle_call", show=False),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]
    has_hint = True

    def __init__(self, view: View, names: Sequence[str], moves: Sequence[str]) -> None:
        super().__init__()
        self._view, self._names, self._moves = view, names, moves
        for number, move in enumerate(moves, 1):
            keys = f"1-{len(moves)}"
            self._bindings.bind(str(number), f"answer({move!r})", "Choose", number == 1, keys)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "hint" or self.has_hint

    def action_hint(self) -> None:
        def point_to_best(ranked: list[str]) -> None:
            moves = (move.removesuffix(f" {CALL}") for move in ranked)
            self.action_point_to(next(move for move in moves if move in self._moves))

        self.app.push_screen(pages.hint_page(self._view, self._names, point_to_best))

    def action_point_to(self, move: str) -> None:
        self.set_focus(self.query(Button)[self._moves.index(move)])


class SuitPicker(Picker):
    """Asks which suit a card names.

    Only a suit's number or Enter names it. Its first letter just points to it, because the same
    letters mean draw, rules and hint at the table, and a slip must not spend the card.
    """

    def __init__(self, view: View, names: Sequence[str], moves: Sequence[str]) -> None:
        super().__init__(view, names, moves)
        deck = view.rules.deck
        hand = [card for card in map(deck.card, view.hand) if not card.wild]
        self._suits = {move: move.partition(":")[2] for move in moves}
        self._held = {m: sum(c.suit == suit for c in hand) for m, suit in self._suits.items()}
        for move, suit in self._suits.items():
            if (letter := deck.suit_names[suit][0]) != "h":
                self._bindings.bind(letter, f"point_to({move!r})", show=False, priority=True)

    def compose(self) -> ComposeResult:
        deck = self._view.rules.deck
        card = deck.card(card_of(self._moves[0]))
        with Vertical(classes="box"):
            yield Static(paragraphs([[f"Which {deck.suit_word} does your ", card, " name?"]]))
            with Horizontal(classes="buttons"):
                for number, (move, suit) in enumerate(self._suits.items(), 1):
                    name = faces.suit_label(suit, deck.suit_names[suit])
                    label = Text.assemble(name, f"\n[{number}] {self._held[move]} held")
                    yield button(label, f"answer({move!r})", framed=True)
        yield Footer()

    def on_mount(self) -> None:
        self.action_point_to(max(self._held, key=self._held.__getitem__))


class SeatPicker(Picker):
    """Asks whose hand to take in a swap."""

    def compose(self) -> ComposeResult:
        view = self._view
        with Vertical(classes="box"):
            yield Static(f"Whose hand do you take, for your {counted(len(view.hand), 'card')}?")
            with Grid():
                for number, move in enumerate(self._moves, 1):
                    seat = seat_of(move)
                    name = "partner" if seat in view.rules.side_of(view.seat) else self._names[seat]
                    size = counted(view.hand_sizes[seat], "card")
                    label = f"[{number}] {shortened(name, 16 - len(size))}: {size}"
                    yield button(Text(label), f"answer({move!r})")
        yield Footer()

    def on_mount(self) -> None:
        self.action_point_to(min(self._moves, key=lambda m: self._view.hand_sizes[seat_of(m)]))
