"""`HouseRules`: the menu's page for changing rules, with a line for each rule that is declared."""

from contextlib import suppress
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Footer, Input, Label, Static

from wildsuit.controller.setup import rules_for
from wildsuit.envs.rules import RULES, Rules, checked_rule, make_rules, value_types
from wildsuit.envs.rules.presets import preset, whole_deck
from wildsuit.envs.utils.messages import printable

from .dialogs import BETWEEN_BUTTONS, EVERYWHERE, Dialog, button
from .spinner import Spinner

_MOST_TO_TURN = 1000  # A rule with a wider range is typed.
_LONGEST_TEXT = 2000


def as_text(value: Any) -> str:
    """A rule's value, as it can be typed."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict | tuple):
        return ", ".join(f"{key}={entry}" for key, entry in dict(value).items()) or "none"
    return str(value)


def changes_in_words(rules: Rules) -> str:
    """The changed rules, as this page puts them."""
    return " ".join(f"{RULES[n].wording}: {as_text(getattr(rules, n))}." for n in rules.changes())


def _values_to_turn(name: str, game: str) -> list[Any] | None:
    """Every value of the rule, or `None` if it has to be typed."""
    match kind := RULES[name].kind:
        case value_types.Switch() | value_types.Words():
            return list(kind.choices)
        case value_types.Number() if kind.most <= _MOST_TO_TURN:
            return list(range(kind.least, kind.most + 1))
        case value_types.WildRank():
            return ["none", *checked_rule("ranks", None, game).split()]
    return None


def _suits_the_deck(name: str, values: list[Any], game: str) -> bool:
    """Whether the game's deck leaves a choice, at a table where no other rule is in the way."""
    roomy = {"players": 4, "hand_size": 1, "decks": 2, "play_drawn": "may"}
    family = "uno" if whole_deck(game) is whole_deck("uno") else "crazy-eights"
    accepted = 0
    for value in values[:3]:
        with suppress(ValueError):
            make_rules(family, **roomy | {name: value})
            accepted += 1
    return accepted > 1


class HouseRules(Dialog[dict[str, Any] | None]):
    """Answers with the rules that differ from the game's own, or with `None` to keep the old."""

    AUTO_FOCUS = "Spinner"
    BINDINGS = [
        Binding("enter", "accept", "Done", key_display="enter"),
        Binding("escape", "answer", "Cancel"),
        *BETWEEN_BUTTONS,
        *EVERYWHERE,
    ]

    def __init__(self, game: str, players: int, changes: dict[str, Any]) -> None:
        super().__init__()
        self._game, self._players = game, players
        own = preset(game, players)
        self._usual = {
            name: checked_rule(name, own.get(name, rule.default), game)
            for name, rule in RULES.items()
            if name != "players"
        }
        self._start = self._usual | changes

    def _line(self, name: str, value: Any) -> ComposeResult:
        label, values = RULES[name].wording, _values_to_turn(name, self._game)
        if values is None:
            text = Input(as_text(value), id=name, max_length=_LONGEST_TEXT, compact=True)
            text.select_on_focus = False
            yield Horizontal(Label(label), text, classes="line")
        elif _suits_the_deck(name, values, self._game):
            spinner = Spinner(label, {v: as_text(v) for v in values}, value, name, (35, 11))
            yield Horizontal(spinner, Label(name, classes="flag"), classes="line")

    def compose(self) -> ComposeResult:
        with Vertical(classes="box") as box:
            box.border_title, box.border_subtitle = "House rules", "↑ ↓ for more"
            with VerticalScroll(can_focus=False):
                for name, value in self._start.items():
                    yield from self._line(name, value)
            yield Static(id="problem")
            with Horizontal(classes="buttons"):
                yield button("Done", "accept")
                yield button("Back to the usual rules", "reset")
        yield Footer()

    @on(Spinner.Changed)
    @on(Input.Changed)
    def _checked_changes(self) -> dict[str, Any] | None:
        """The changes, unless they are refused, in which case the page says why."""
        values = {spinner.id or "": spinner.value for spinner in self.query(Spinner)}
        problem = self.query_one("#problem", Static)
        try:
            for text in self.query(Input):
                name = text.id or ""
                values[name] = checked_rule(
                    name, RULES[name].kind.from_text(name, text.value), self._game
                )
            # Only changes are passed on, so that the game's own effects go with their cards.
            changes = {name: value for name, value in values.items() if value != self._usual[name]}
            self.rules = rules_for(self._game, self._players, changes)
        except ValueError as error:
            problem.update(Text(printable(str(error))))
            return None
        problem.update("")
        return {name: self.rules.as_dict()[name] for name in changes}

    @on(Input.Submitted)
    def action_accept(self) -> None:
        if (changes := self._checked_changes()) is not None:
            self.action_answer(changes)

    def action_reset(self) -> None:
        self.action_answer({})
