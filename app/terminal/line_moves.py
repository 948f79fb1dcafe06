"""`MoveAsker`: shows a position line by line and reads a move, for a game or a puzzle."""

import re
from collections.abc import Mapping, Sequence

from wildsuit.controller import calls, coach
from wildsuit.controller.controller import choices
from wildsuit.envs.game_state.view import View
from wildsuit.envs.narration.sentences import (
    cards_phrase,
    catchable,
    in_force,
    known_cards,
    move_phrase,
    seat_of,
    what_is_asked,
)
from wildsuit.envs.narration.words import YOU, Phrase, holds, joined
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.cards import CALL, CATCH, SWAP
from wildsuit.envs.rules.explain import explain_rules
from wildsuit.envs.rules.notation import parse_move, parse_suit

from .line_io import LineIO

_SHORTCUTS = {"d": "draw", "p": "pass", "h": "hint", "r": "rules"}


class MoveAsker:
    """All that it shows comes from the mover's view."""

    COMMANDS: Mapping[str, str] = {
        "unseen": "the cards that you have not seen, and what the others have shown",
        "hand": "show the table and your hand again",
        "rules": "the rules in force",
    }

    def __init__(self, io: LineIO, names: Sequence[str]) -> None:
        self._io, self._say, self._names = io, io.say, names

    def _next_line(self, view: View) -> str:
        """The first that is not a command to look at something."""
        name = self._names[view.seat]
        while True:
            typed = self._io.prompt("Your move:" if name == YOU else f"Your move, {name}:")
            typed = _SHORTCUTS.get(typed.casefold(), typed)
            if not self._run_command(typed.casefold(), view):
                return typed

    def _run_command(self, command: str, view: View) -> bool:
        """Carry out what was typed if it is a command, and tell whether it was."""
        if command in ("", "?", "help"):
            self._show_help(view)
        elif command == "hand":
            self._show_table(view)
        elif command == "rules":
            self._show_rules(view.rules)
        elif command == "unseen":
            self._io.say_all(coach.unseen_lines(view, self._names))
        else:
            return False
        return True

    def _named_swap(self, view: View, typed: str) -> str:
        """A swap that is typed with a player's name or just a seat, as a move. Other text stays."""
        seat = self._seat_named(typed, rf"{SWAP}\b[ :]*(with )?") if view.phase == "swap" else None
        return typed if seat is None else f"{SWAP}:{seat}"

    def _seat_named(self, typed: str, prefix: str) -> int | None:
        """The seat that has this name or number, which may come after the prefix."""
        text = " ".join(typed.casefold().split())
        wanted = {text, re.sub(f"^{prefix}", "", text)}
        for seat, name in enumerate(self._names):
            if wanted & {" ".join(name.casefold().split()), str(seat)}:
                return seat
        return None

    def _whole_move(self, view: View, typed: str) -> str | None:
        """The move, after asking for the suit if it needs one. `None` if it is taken back."""
        deck, typed = view.rules.deck, self._named_swap(view, typed)
        card, called = parse_move(deck, typed)
        if card == SWAP or not (moves := choices(view).get(card)):
            return typed
        if len(moves) == 1:
            return f"{moves[0]} {CALL}" if called else moves[0]
        suits = "/".join(deck.suit_names[suit] for suit in deck.suits_in_play)
        question = f"Which {deck.suit_word}? ({suits}, hint or back)"
        while (answer := self._io.prompt(question)).casefold() != "back":
            if self._run_command(answer.casefold(), view):
                continue
            # The call may come with the suit, since the move is not made until then.
            suit, call, rest = answer.casefold().partition(CALL)
            try:
                move = f"{card}:{parse_suit(deck, suit + rest)}"
            except ValueError as error:
                self._say(f"{error}.")
            else:
                return f"{move} {CALL}" if called or call else move
        return None

    def _show_table(self, view: View) -> None:
        deck, names = view.rules.deck, self._names
        order = map(view.seat_ahead, range(1, view.players))
        others = (holds(names[seat], view.hand_sizes[seat]) for seat in order)
        self._say()
        self._say(f"Next: {', '.join(others)}. Stock: {view.stock_size}.")
        self._say(["Top card: ", deck.card(view.top), f", with {in_force(view)} in force."])
        self._io.draw([deck.card(card) for card in view.hand])
        self._say(["Your hand: ", *cards_phrase(deck, view.hand)])
        self._io.say_all(known_cards(view, names))
        if view.phase == "swap":
            swaps = (move for move in view.legal_moves() if move != CATCH)
            open_to_you: list[Phrase] = [[f"{move} ({names[seat_of(move)]})"] for move in swaps]
        else:
            open_to_you = [move_phrase(deck, choice) for choice in choices(view)]
        self._say([f"{what_is_asked(view)} You may: ", *joined(open_to_you, ", ")])
        if offenders := catchable(view, names):
            self._say(f"Type {CATCH} first, to catch {offenders} without the call.")
        if calls.may_be_due(view):
            self._say(f"Add {CALL} to your second-to-last card.")

    def _show_help(self, view: View) -> None:
        rules, deck = view.rules, view.rules.deck
        cards = [deck.card(card) for card in rules.all_cards()]
        easy = min(cards, key=lambda card: (rules.names_suit(card), card.rank not in ("5", "9")))
        self._say(["Type a card, such as ", easy, ", or draw or pass."])
        if wild := next((card for card in cards if card.wild), None):
            self._say([f"Add the {deck.suit_word} to a wild: ", wild, f":{deck.suits_in_play[0]}"])
        if rules.uno_call:
            self._say(f"Call UNO as you play your second-to-last card: {easy.name} {CALL}")
        if rules.uno_call == "caught":
            self._say(f"If the player before you forgets, type {CATCH} before you move.")
            self._say(f"If you forget, type {CALL} before anybody else has moved.")
        if view.phase == "swap":
            self._say(f"Type a player's name, or {SWAP} and a seat's number.")
        self._io.say_all(f"  {name:6} {what}" for name, what in self.COMMANDS.items())

    def _show_rules(self, rules: Rules) -> None:
        for heading, text in explain_rules(rules):
            self._io.paragraph(f"{heading}. {text}")
