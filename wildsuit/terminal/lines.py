"""The game line by line."""

import time
from collections.abc import Collection, Sequence

from wildsuit.controller import coach, scoresheet
from wildsuit.controller.controller import Controller, call_may_be_due, choices
from wildsuit.controller.lineup import YOU, record_names, title
from wildsuit.controller.narration import (
    cards_phrase,
    events_of,
    in_force,
    move_phrase,
    tell,
    what_is_asked,
)
from wildsuit.controller.words import counted, joined
from wildsuit.envs.files.record import Record
from wildsuit.envs.game import Game
from wildsuit.envs.rules.cards import CALL
from wildsuit.envs.rules.explain import explain_rules
from wildsuit.envs.rules.notation import parse_move, parse_suit
from wildsuit.envs.view import View

from .dialogue import Dialogue, Leaving

_SHORTCUTS = {"d": "draw", "p": "pass", "h": "hint", "r": "rules"}
_COMMANDS = {
    "hint": "the expert's chance of winning with each move",
    "hand": "show the table and your hand again",
    "score": "the tally",
    "rules": "the rules in force",
    "quit": "leave; the game is saved",
}


class LineGame:
    """Plays a match through a `Dialogue`, waiting `pace` seconds before each bot's move."""

    def __init__(self, controller: Controller, dialogue: Dialogue, pace: float = 0) -> None:
        self._controller, self._dialogue, self._pace = controller, dialogue, pace
        self._say = dialogue.say
        people = controller.people
        self._viewer = people[0] if len(people) == 1 else None  # Who is at the keyboard.

    def run(self) -> None:
        """Play until the match is decided or the player leaves, and close its files."""
        controller = self._controller
        try:
            self._say(f"{controller.lineup.describe()}. Type help at any time.")
            while True:
                self._play_game()
                self._show_score()
                if not self._wants_another():
                    break
                controller.deal_again()
        except Leaving:
            pass
        finally:
            farewell = controller.leave()
            self._dialogue.say_all(["", *farewell] if farewell else [])

    def _play_game(self) -> None:
        controller, game = self._controller, self._controller.game
        self._say()
        if game.history:
            self._say(f"Game {controller.match.number}, after move {game.move_count}", "bold")
        else:
            self._say(
                [f"Game {controller.match.number} starts on ", game.rules.deck.card(game.top), "."],
                "bold",
            )
        while not game.over:
            self._dialogue.say_all(controller.keeper.take_notices())
            if controller.bot_to_move:
                time.sleep(self._pace)
                move = controller.bots_choice()()
            else:
                move = self._persons_move(controller.movers_view())
            self._dialogue.say_all(controller.tell(controller.play(move), self._viewer))
        self._dialogue.say_all(controller.keeper.take_notices())

    def _persons_move(self, view: View) -> str:
        if self._viewer != view.seat:
            self._hand_over(view.seat)
        self._show_table(view)
        name = self._controller.names[view.seat]
        while True:
            typed = self._dialogue.ask("Your move:" if name == YOU else f"Your move, {name}:")
            typed = _SHORTCUTS.get(typed.casefold(), typed)
            if self._obeyed(typed.casefold(), view):
                continue
            try:
                if move := self._with_suit(view, typed):
                    view.read_move(move)
                    return move
            except ValueError as error:
                self._say(f"No move made: {error}.")

    def _with_suit(self, view: View, typed: str) -> str | None:
        """The move, after asking for the suit if it needs one. `None` if it is taken back."""
        deck = view.rules.deck
        card, called = parse_move(deck, typed)
        if len(choices(view).get(card, ())) < 2:
            return typed
        question = f"Which {deck.suit_word}? ({'/'.join(deck.suit_names.values())}, or back)"
        while (answer := self._dialogue.ask(question)).casefold() != "back":
            if self._obeyed(answer.casefold(), view):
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

    def _obeyed(self, command: str, view: View) -> bool:
        if command in ("", "?", "help"):
            self._show_help(view)
        elif command == "hand":
            self._show_table(view)
        elif command == "score":
            self._say(scoresheet.tally_line(self._controller.match))
        elif command == "rules":
            self._show_rules()
        elif command == "hint":
            self._say("The expert's chance of winning with each move, best first:")
            self._dialogue.say_all(coach.hint_lines(view, coach.hint(view)))
        else:
            return False
        return True

    def _hand_over(self, seat: int) -> None:
        controller, dialogue = self._controller, self._dialogue
        if dialogue.interactive:  # In a pipe nobody looks, and every line is a move.
            if self._viewer is not None:
                dialogue.ask("Press Enter to hide your hand.")
            dialogue.clear()
            dialogue.ask(f"Pass the keyboard to {controller.names[seat]}, then press Enter.")
            for event in controller.catch_up(seat):
                dialogue.say_all(controller.tell(event, seat))
        self._viewer = seat

    def _show_table(self, view: View) -> None:
        deck, names = view.rules.deck, self._controller.names
        order = [(view.seat + n * view.direction) % view.players for n in range(1, view.players)]
        others = (f"{names[seat]} has {counted(view.hand_sizes[seat], 'card')}" for seat in order)
        self._say()
        self._say(f"Next: {', '.join(others)}. Stock: {view.stock_size}.")
        self._say(["Top card: ", deck.card(view.top), f", with {in_force(view)} in force."])
        self._dialogue.draw([deck.card(card) for card in view.hand])
        self._say(["Your hand: ", *cards_phrase(deck, view.hand)])
        open_to_you = ([deck.card(c) if c in deck.card_number else c] for c in choices(view))
        self._say([f"{what_is_asked(view)} You may: ", *joined(open_to_you, ", ")])
        if call_may_be_due(view):
            self._say(f"Add {CALL} to your second-to-last card.")

    def _show_help(self, view: View) -> None:
        deck = view.rules.deck
        plain = next(move for move in deck.moves if move.card and move.card.rank == "5")
        wild = next(move for move in deck.moves if move.named_suit)
        self._say(["Type a card, such as ", *move_phrase(deck, plain.name), ", or draw or pass."])
        self._say([f"Add the {deck.suit_word} to a wild: ", *move_phrase(deck, wild.name)])
        if view.rules.uno_call:
            self._say(f"Call UNO as you play your second-to-last card: {plain.name} {CALL}")
        self._dialogue.say_all(f"  {name:6} {what}" for name, what in _COMMANDS.items())

    def _show_rules(self) -> None:
        for heading, text in explain_rules(self._controller.game.rules):
            self._dialogue.paragraph(f"{heading}. {text}")

    def _show_score(self) -> None:
        controller = self._controller
        _show_ending(self._dialogue, controller.game, controller.names)
        self._say(scoresheet.tally_line(controller.match))

    def _wants_another(self) -> bool:
        controller = self._controller
        if controller.plays_on_unasked:
            return True
        if controller.match.decided:
            question, answers = "The match is over. Review the last game?", ["yes", "no"]
            if self._dialogue.interactive and self._dialogue.pick(question, answers) == "yes":
                self._review()
            return False
        while True:
            answer = self._dialogue.pick("Play again?", ["yes", "no", "review", "rules"])
            if answer == "review":
                self._review()
            elif answer == "rules":
                self._show_rules()
            else:
                return answer == "yes"

    def _review(self) -> None:
        controller = self._controller
        show_review(self._dialogue, controller.game, controller.reviewed_seats, controller.names)


def show_record(dialogue: Dialogue, record: Record) -> None:
    """Print a whole game, with every hand open."""
    game, names = record.game, record_names(record)
    deck, deal = game.rules.deck, next(record.replay())
    dialogue.say(f"{title(game.rules)}, {counted(game.move_count, 'move')}", "bold")
    if record.note:
        dialogue.say(record.note)
    for seat, name in enumerate(names):
        dialogue.say([f"{name} started with ", *cards_phrase(deck, deal.hand(seat)), "."])
    dialogue.say(["The start card was ", deck.card(deal.top), "."])
    dialogue.say()
    for number, event in enumerate(events_of(game), 1):
        dialogue.say([f"{number:4}. ", *joined(tell(event, deck, names, range(game.players)), " ")])
    if game.to_move is None:
        _show_ending(dialogue, game, names)
    else:
        dialogue.say_all(["", f"The record ends here, with {names[game.to_move]} to move."])


def show_review(
    dialogue: Dialogue, game: Game, seats: Collection[int], names: Sequence[str]
) -> None:
    """Print the moves that cost these seats most."""
    decisions = coach.decisions(game, seats)
    dialogue.say(f"Reviewing {counted(len(decisions), 'choice')}...")
    verdicts = [coach.judge(decision) for decision in decisions]
    dialogue.say_all(coach.review_lines(game, seats, verdicts, names))


def _show_ending(dialogue: Dialogue, game: Game, names: Sequence[str]) -> None:
    dialogue.say_all(["", *scoresheet.hands_added_up(game, names)])
    dialogue.say(scoresheet.headline(game, names), "bold")
