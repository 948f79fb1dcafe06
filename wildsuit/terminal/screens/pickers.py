"""The dialogs that complete a move."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Footer, Static

from wildsuit.controller.words import Phrase
from wildsuit.envs.view import View
from wildsuit.terminal import faces

from . import pages
from .dialogs import BETWEEN_BUTTONS, EVERYWHERE, Dialog, button, paragraphs


class SuitPicker(Dialog[str | None]):
    """Asks which suit a card names.

    Only a suit's number or Enter names it. Its first letter just points to it, because the same
    letters mean draw, rules and hint at the table, and a slip must not spend the card.
    """

    BINDINGS = [
        Binding("h", "hint", "Hint"),
        Binding("escape", "answer", "Back"),
        Binding("u", "app.toggle_call", show=False),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    def __init__(self, view: View, card: str) -> None:
        super().__init__()
        deck = view.rules.deck
        self._view, self._deck, self._card = view, deck, deck.card(card)
        hand = [deck.card(each) for each in view.hand]
        self._held = {suit: sum(c.suit == suit and not c.wild for c in hand) for suit in deck.suits}
        for number, suit in enumerate(self._held, 1):
            keys = f"1-{len(self._held)}"
            self._bindings.bind(str(number), f"answer({suit!r})", "Choose", number == 1, keys)
            if (letter := deck.suit_names[suit][0]) != "h":
                self._bindings.bind(letter, f"point_to({suit!r})", show=False, priority=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            question: Phrase = [f"Which {self._deck.suit_word} does your ", self._card, " name?"]
            yield Static(paragraphs([question]))
            with Horizontal(classes="buttons"):
                for number, (suit, held) in enumerate(self._held.items(), 1):
                    name = faces.suit_label(suit, self._deck.suit_names[suit])
                    label = Text.assemble(name, f"\n[{number}] {held} held")
                    yield button(label, f"answer({suit!r})", suit, framed=True)
        yield Footer()

    def on_mount(self) -> None:
        self.action_point_to(max(self._held, key=self._held.__getitem__))

    def action_hint(self) -> None:
        def point_to_best(ranked: list[str]) -> None:
            moves = (self._deck.moves[self._view.read_move(move)[0]] for move in ranked)
            self.action_point_to(next(m.named_suit for m in moves if m.card == self._card) or "")

        self.app.push_screen(pages.hint_page(self._view, point_to_best))

    def action_point_to(self, suit: str) -> None:
        self.set_focus(self.query_one(f"#{suit}"))
