"""`View`: a copy of all that one seat knows, and nothing else."""

import numbers
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..engine import single
from ..engine.policy import address_of
from ..engine.state import MAX_LEGAL_MOVES, NOBODY, Array
from ..observations.history import history_of_view
from ..observations.kinds import Observations, blank_histories, kind_named
from ..rules import Rules
from ..rules.cards import CALL, SWAP
from ..rules.notation import parse_move
from ..rules.rulebook import cards_in, rulebook
from ..utils.checks import quoted
from .engine_table import Seen
from .facts import PublicFacts
from .history import OFFERS, PlayedMove, read_turns
from .sampled_table import sample_table
from .transcript import transcript


class IllegalMove(ValueError):
    """A move that cannot be read, or that the rules do not allow now."""


class View(PublicFacts):
    """One seat's knowledge. It stays as it is when the game moves on."""

    def __init__(
        self, rules: Rules, seen: Seen, to_game: Callable[..., Any], to_text: Callable[..., str]
    ) -> None:
        self.rules = rules
        self.record, self._events, self._origin = seen
        # `Game` and the narration are built on views, so this module cannot import them.
        self._to_game, self._to_text = to_game, to_text

    @property
    def book(self) -> Array:
        return rulebook(self.rules)

    @property
    def seen(self) -> Seen:
        return Seen(self.record, self._events, self._origin)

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

    @property
    def known_cards(self) -> list[list[str]]:
        """For each seat, the cards that this one gave away or was shown, and knows it to hold."""
        piles = self.record[0]["known"]["held_by"][: self.players]
        return [cards_in(self.rules.deck, pile) for pile in piles]

    @property
    def has_past(self) -> bool:
        """An environment keeps none, unless its observation or an agent needs it."""
        return len(self._events) > 0

    @property
    def opening(self) -> PlayedMove:
        """The deal, as a turn of the dealer whose move is the start card."""
        return self._turns[0]

    @property
    def history(self) -> list[PlayedMove]:
        """Every move so far, as this seat saw it."""
        return self._turns[1:]

    @cached_property
    def _turns(self) -> list[PlayedMove]:
        self._require_log()
        return read_turns(self.rules.deck, self._events, self.to_move, self.pending_penalty)

    def information_state(self) -> str:
        """Equal for two views just when the seat has seen the same things in the same order."""
        self._require_log()
        match = f", tally {self.tally} to {self.target}" if self.target or any(self.tally) else ""
        if scoreless := self._public["score"]["scoreless"]:
            match += f", after {scoreless} scoreless"
        lines = [f"seat {self.seat}{match}", *([self._origin.text] if self._origin else [])]
        ending = f", winner {self.winner}" if self.over else ""
        return "\n".join([*lines, *transcript(self.rules.deck, self._events), self.phase + ending])

    def to_text(self) -> str:
        """The recent moves, the table, what is known of each hand and the legal moves, in words."""
        return self._to_text(self)

    def sample_game(self, seed: int | None = None) -> Any:
        """A `Game` with this seat's past, in which the cards that it has not seen are dealt anew.

        The deal is drawn from those in which every move that was seen is legal and has the same
        result, without regard to how well anyone would have played.
        """
        self._require_log()
        return self._to_game(self.rules, *sample_table(self.rules, self.seen, seed))

    def legal_actions(self) -> list[int]:
        """The legal moves as the environments number them."""
        moves = np.empty(MAX_LEGAL_MOVES, np.int64)
        return moves[: single.legal_moves(self.book, self.record, moves)].tolist()

    def legal_moves(self) -> list[str]:
        """The moves open to this seat, without the call. Empty when it is not to move."""
        return [self.spelt(action) for action in self.legal_actions()]

    def with_call(self, move: str | int) -> str:
        """The legal move or action as text, with the call if it is due."""
        action, _ = self.read_move(move)
        return self.spelt(action, self._needs_call(action))

    def spelt(self, action: int, called: bool = False) -> str:
        """The action as text. A swap names its seat."""
        move = self.rules.deck.moves[action]
        name = f"{SWAP}:{self.seat_ahead(move.places)}" if move.places else move.name
        return f"{name} {CALL}" if called else name

    def seat_ahead(self, places: int) -> int:
        """The seat that moves so many places after this one."""
        return (self.seat + places * self.direction) % self.players

    def call_is_due(self, action: int) -> bool:
        return action in self.legal_actions() and self._needs_call(action)

    def observation(self, kind: str = "summary") -> Observations:
        """What the environments would show this seat."""
        chosen, book = kind_named(kind), self.book
        row = np.empty(chosen.width(self.players), chosen.dtype)
        single.observe(address_of(chosen.observer), book, self.record, row.view(np.uint8))
        if not chosen.has_history:
            return row
        history_of_view(book, self.record, self._events, moves := blank_histories())
        return {"summary": row, "history": moves}

    def read_move(self, move: str | int) -> tuple[int, bool]:
        """The action that the move stands for and whether it has the call, or `IllegalMove`.

        A number has the call where it is due.
        """
        deck, called = self.rules.deck, None
        if getattr(move, "shape", None) == ():  # As a network's argmax gives it.
            move = move.item()  # type: ignore[union-attr]
        if isinstance(move, numbers.Integral) and not isinstance(move, bool):
            if not 0 <= int(move) < len(deck.moves):
                raise IllegalMove(f"actions go from 0 to {len(deck.moves) - 1}, not {quoted(move)}")
            name = deck.moves[int(move)].name
        else:
            try:
                name, called = parse_move(deck, move)  # type: ignore[arg-type]
            except ValueError as error:
                raise IllegalMove(str(error)) from None
        action = deck.move_number.get(name, NOBODY)
        if name.removeprefix(f"{SWAP}:") in map(str, range(self.players)):
            places = (int(name[-1]) - self.seat) * self.direction % self.players
            action = deck.move_number.get(f"{SWAP}:+{places}", NOBODY)
        if action not in self.legal_actions():
            raise IllegalMove(self._why_not(name))
        if called and not self.rules.uno_call:
            raise IllegalMove(f"this game has no call: play just {name}")
        return action, self._needs_call(action) if called is None else called

    def _require_log(self) -> None:
        if not self.has_past:
            raise ValueError("this view is of a table that keeps no log, so it has no past")

    def _needs_call(self, action: int) -> bool:
        return single.needs_call(self.book, self.record, action)

    def _why_not(self, move: str) -> str:
        deck, legal = self.rules.deck, self.legal_moves()
        card, _, named_suit = move.partition(":")
        named = (each if each.startswith(SWAP) else each.partition(":")[0] for each in legal)
        open_to_you = list(dict.fromkeys(named))
        choices = f"(you may: {', '.join(open_to_you)})"
        if not legal:
            return "the game is over" if self.over else f"it is not seat {self.seat}'s turn"
        if self.phase == "swap":
            return f"name another seat to change hands with {choices}"
        if card == "draw":
            return f"you cannot draw now, because {self._why_not_draw(legal)} {choices}"
        if card not in deck.card_number:
            return f"you cannot {card} now {choices}"
        if card in open_to_you and not self.rules.names_suit(deck.card(card)):
            return f"{card} does not name a {deck.suit_word}: play just {card}"
        if card in open_to_you and named_suit:
            return (
                f"{deck.suit_names[named_suit]} is not in play: name {_either(deck.suits_in_play)}"
            )
        if card in open_to_you:
            return f"{card} must name a {deck.suit_word}, as in {card}:{deck.suits_in_play[0]}"
        if card not in self.hand:
            return f"you do not hold {card} {choices}"
        return f"{self._why_not_lay(card)} {choices}"

    def _why_not_draw(self, legal: list[str]) -> str:
        if self.phase in OFFERS:
            return "this is a chance to add a card, and not your turn"
        if self._public["drawn"] and self._public["drawn"] == self.rules.draw_limit:
            return "you may draw no more in this turn"
        has_card = any(move.partition(":")[0] in self.rules.deck.card_number for move in legal)
        if has_card and (self.phase == "drew" or not self.rules.draw_freely):
            return "you have a card to play"
        return "there is no card left to draw"

    def _why_not_lay(self, card: str) -> str:
        deck = self.rules.deck
        never_last = self.book[0]["never_last"] >> deck.card_number[card] & 1
        if never_last and len(self.hand) == 1:
            return f"{card} cannot be your last card"
        if deck.card(card).wild and deck.card(self.top).wild and not self.rules.wild_on_wild:
            return f"{card} cannot go on {self.top}, as no wild goes on a wild"
        if self.phase in OFFERS:
            wanted = "another card of the rank of" if self.phase == "set" else "another"
            return f"only {wanted} {self.top} can be laid now"
        if self.pending_penalty:
            return f"{card} does not answer the penalty of {self.pending_penalty}"
        if self.phase == "drew":
            return "after drawing, only the drawn card can be played, if it matches"
        in_force = deck.suit_names[self.suit or ""]
        if deck.card(card).wild:
            return f"{card} cannot be played while you hold a {in_force} card"
        return f"{card} does not match {self.top} with {in_force} in force"

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}: {' '.join(self.hand)} on {self.top} ({self.suit})>"


def _either(words: tuple[str, ...]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"
