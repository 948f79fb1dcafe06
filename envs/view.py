"""`View`: a copy of all that one seat knows, and nothing else."""

from typing import Any

import numpy as np

from .engine import single
from .engine.state import MAX_MOVE_KINDS, NOBODY, VIEW, Array, Phase
from .observations import v0
from .rules import Rules
from .rules.cards import CALL
from .rules.notation import parse_move
from .rules.rulebook import cards_in, rulebook


class IllegalMove(ValueError):
    """A move that cannot be read, or that the rules do not allow now."""


class PublicFacts:
    """What everyone at the table can see."""

    rules: Rules
    _public: Any

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def over(self) -> bool:
        return int(self._public["phase"]) >= Phase.WENT_OUT

    @property
    def phase(self) -> str:
        """`turn`, `drew`, `stack`, `challenge`; then `went-out`, `blocked`, `out-of-moves`."""
        return Phase(self._public["phase"]).name.lower().replace("_", "-")

    @property
    def to_move(self) -> int | None:
        return None if self.over else int(self._public["to_move"])

    @property
    def winner(self) -> int | None:
        return seat_or_none(self._public["winner"])

    @property
    def top(self) -> str:
        return self.rules.deck.cards[self._public["top"]].name

    @property
    def suit(self) -> str:
        """The suit in force."""
        return self.rules.deck.suits[self._public["suit"]]

    @property
    def direction(self) -> int:
        """1 while play goes towards higher seats, -1 once reversed."""
        return int(self._public["direction"])

    @property
    def stock_size(self) -> int:
        return int(self._public["stock_size"])

    @property
    def hand_sizes(self) -> list[int]:
        return self._public["hand_sizes"][: self.players].tolist()

    @property
    def discards(self) -> list[str]:
        """The discard pile with its top card, sorted."""
        return cards_in(self.rules.deck, self._public["discards"])

    @property
    def discard_size(self) -> int:
        """More than `discards` lists only in a typed position that leaves some unknown."""
        return int(self._public["discard_size"])

    @property
    def pending_penalty(self) -> int:
        """The cards that wait for the mover to take them, pass them on or challenge."""
        return int(self._public["pending"])

    @property
    def move_count(self) -> int:
        return int(self._public["moves"])


class View(PublicFacts):
    """One seat's knowledge. It stays as it is when the game moves on."""

    def __init__(self, rules: Rules, record: Array) -> None:
        self.rules = rules
        self.record = record  # The engine's VIEW, in an array of one.

    @property
    def _public(self) -> Any:
        return self.record[0]["public"]

    @property
    def seat(self) -> int:
        return int(self.record[0]["seat"])

    @property
    def hand(self) -> list[str]:
        """This seat's cards, by suit and then rank."""
        return cards_in(self.rules.deck, self.record[0]["hand"])

    def legal_actions(self) -> list[int]:
        """The legal moves as the environments number them."""
        moves = np.empty(MAX_MOVE_KINDS, np.int64)
        return moves[: single.legal_moves(rulebook(self.rules), self.record, moves)].tolist()

    def legal_moves(self) -> list[str]:
        """The moves open to this seat, without the call. Empty when it is not to move."""
        moves = self.rules.deck.moves
        return [moves[action].name for action in self.legal_actions()]

    def with_call(self, move: str) -> str:
        """The legal move, with the call if it is due."""
        action, _ = self.read_move(move)
        name = self.rules.deck.moves[action].name
        due = single.needs_call(rulebook(self.rules), self.record, action)
        return f"{name} {CALL}" if due else name

    def observation(self) -> Array:
        """What the environments would show this seat."""
        row = np.empty(v0.width(self.players), np.float32)
        single.observation(rulebook(self.rules), self.record, row)
        return row

    def read_move(self, text: str) -> tuple[int, bool]:
        """The action that the text spells and whether it has the call, or `IllegalMove`."""
        try:
            move, called = parse_move(self.rules.deck, text)
        except ValueError as error:
            raise IllegalMove(str(error)) from None
        action = self.rules.deck.move_number.get(move, NOBODY)
        if action not in self.legal_actions():
            raise IllegalMove(self._why_not(move))
        if called and not self.rules.uno_call:
            raise IllegalMove(f"this game has no call: play just {move}")
        return action, called

    def _why_not(self, move: str) -> str:
        deck, legal = self.rules.deck, self.legal_moves()
        card, _, named_suit = move.partition(":")
        open_to_you = list(dict.fromkeys(each.partition(":")[0] for each in legal))
        choices = f"(you may: {', '.join(open_to_you)})"
        if not legal:
            return "the game is over" if self.over else f"it is not seat {self.seat}'s turn"
        if card in open_to_you and named_suit:
            return f"{card} does not name a {deck.suit_word}: play just {card}"
        if card in open_to_you:
            return f"{card} must name a {deck.suit_word}, as in {card}:{deck.suits[0]}"
        if card not in deck.card_number:
            return f"you cannot {move} now {choices}"
        if card not in self.hand:
            return f"you do not hold {card} {choices}"
        if self.pending_penalty:
            return f"{card} does not answer the penalty of {self.pending_penalty} {choices}"
        if self.phase == "drew":
            return f"after drawing, only the drawn card can be played, if it matches {choices}"
        in_force = deck.suit_names[self.suit]
        if deck.card(card).wild:
            return f"{card} cannot be played while you hold a {in_force} card {choices}"
        return f"{card} does not match {self.top} with {in_force} in force {choices}"

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}: {' '.join(self.hand)} on {self.top} ({self.suit})>"


def view_of(rules: Rules, table: Array, seat: int) -> View:
    """The view from one seat of an engine's table, given as an array of one."""
    record = np.zeros(1, VIEW)
    single.look(rulebook(rules), table, seat, record)
    return View(rules, record)


def copy_of(records: Array) -> Array:
    """NumPy's own copy goes field by field: it is slow, and leaves stale memory in the padding."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)


def seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)
