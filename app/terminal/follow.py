"""`wildsuit advise --follow`: the coach beside a real table, line by line."""

import re
from collections.abc import Callable
from contextlib import suppress

from wildsuit.controller import coach
from wildsuit.controller.controller import choices
from wildsuit.envs.game_state.view import View
from wildsuit.envs.games.real_table import ME, RealTable
from wildsuit.envs.narration.events import Event
from wildsuit.envs.narration.sentences import cards_phrase, in_force, narrate
from wildsuit.envs.narration.words import YOU, counted, holds, mid_sentence

from .line_io import LineIO, Quit

_SHORTCUTS = {"d": "draw", "p": "pass", "u": "undo", "?": "help", "": "help"}
_HELP = {
    "a move": "of whoever is to move: a card, draw or pass",
    "MOVE forgot": "its player left out the call, and was not let off",
    "challenge won": "or lost, for a draw 4 that is not yours, and then any hand that you saw",
    "add CARD": "the top card's player laid another of its rank",
    "jump SEAT": "that seat laid the top card's twin",
    "undo": "take back the last move",
    "table": "the table, your hand and the advice again",
    "unseen": "the cards that you have not seen, and what the others have shown",
    "quit": "leave",
}


class Follower:
    """Reads each move as it happens, and has `advise` speak whenever seat 0 has a choice."""

    def __init__(self, table: RealTable, io: LineIO, advise: Callable[[View], object]) -> None:
        self._table, self._io, self._advise = table, io, advise
        self._names = [YOU, *(f"Seat {seat}" for seat in range(1, table.view.players))]

    def run(self) -> None:
        self._io.say("Type each move as it happens. You are seat 0. Type help at any time.")
        self._show_table()
        with suppress(Quit):
            while True:
                typed = " ".join(self._io.prompt(self._question()).casefold().split())
                try:
                    self._obey(_SHORTCUTS.get(typed, typed))
                except ValueError as error:
                    self._io.say(f"Nothing changed: {error}.")

    def _question(self) -> str:
        view, due = self._table.view, self._table.cards_due
        if due:
            return f"Which {'card' if due == 1 else counted(due, 'card')} did you get?"
        if view.to_move is None:
            return "The game is over. Type undo or quit:"
        return "Your move:" if view.to_move == ME else f"Seat {view.to_move}'s move:"

    def _obey(self, typed: str) -> None:
        table, io = self._table, self._io
        if typed == "help":
            io.say_all(f"  {name:14} {what}" for name, what in _HELP.items())
        elif typed == "unseen" and not table.cards_due:
            io.say_all(coach.unseen_lines(table.view, self._names))
        elif typed in ("table", "hand", "hint", "unseen"):
            self._show_table()
        elif typed == "undo":
            undone = table.undo()
            io.say(f"Taken back: {undone.text} by {mid_sentence(self._names[undone.seat])}.")
            self._show_table()
        else:
            self._take_move(typed)

    def _take_move(self, typed: str) -> None:
        table, told = self._table, len(self._table.turns)
        typed, forgot = re.subn(r"\s*\bforgot\b", "", typed)
        verb, _, rest = typed.partition(" ")
        if verb == "jump":
            if not (found := re.fullmatch(r"(?:in )?(?:seat )?([0-9])(?: (.+))?", rest)):
                raise ValueError("say which seat jumped in, as in: jump 1")
            table.jump_in(int(found[1]), found[2], forgot_call=bool(forgot))
        elif verb == "add":
            table.add_to_set(rest, forgot_call=bool(forgot))
        elif table.cards_due:
            table.got(typed)
        elif found := re.fullmatch(r"challenge (won|lost)\b[:,]?(.*)", typed):
            table.play(verb, bluffed=found[1] == "won", shown=found[2], forgot_call=bool(forgot))
        else:
            table.play(typed, forgot_call=bool(forgot))
        view = table.view
        for turn in table.turns[told:]:
            self._io.say_all(narrate(Event(turn, view.phase), view.rules, self._names, []))
        if view.to_move == ME:
            self._show_table()

    def _show_table(self) -> None:
        view, say = self._table.view, self._io.say
        if self._table.cards_due or view.over:
            return
        deck = view.rules.deck
        others = (holds(self._names[s], view.hand_sizes[s]) for s in range(1, view.players))
        say(["Top card: ", deck.card(view.top), f", with {in_force(view)} in force."])
        say(f"{', '.join(others)}. Stock: {view.stock_size}.")
        say(["Your hand: ", *cards_phrase(deck, view.hand)])
        if len(view.legal_moves()) > 1:
            self._advise(view)
        elif view.to_move == ME:
            say(f"Your only move: {', '.join(choices(view))}.")
