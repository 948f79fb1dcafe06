"""`Game`: one game, for people and scripts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from . import seeds
from .checks import whole_number
from .engine import single
from .engine.state import TABLE, Array
from .rules import Rules, make_rules
from .rules.cards import CALL
from .rules.notation import parse_cards
from .rules.rulebook import cards_in, rulebook
from .view import PublicFacts, View, copy_of, seat_or_none, view_of


@dataclass(frozen=True)
class Turn:
    """A move and what it caused, as everyone at the table saw it."""

    seat: int
    move: str  # Without the call.
    called: bool
    miscalled: bool  # The call was left out where due, or made where not.
    fined: int  # Cards that this cost the mover.
    victim: int | None  # Who was dealt a penalty, and how many cards of it there were.
    dealt: int
    pending: int  # A penalty that now waits.
    skipped: int | None
    reversed: bool
    reshuffled: bool
    next_seat: int | None

    @property
    def text(self) -> str:
        """The move as `Game.play` takes it."""
        return f"{self.move} {CALL}" if self.called else self.move


class Game(PublicFacts):
    """A game in play. Any house rule is a keyword. It can be copied and pickled at any point.

    `deck` stacks the whole deck, top first: each seat's hand in turn, the start card, the stock.
    """

    def __init__(
        self,
        game: str | Rules = "crazy-eights",
        *,
        seed: int | None = None,
        deck: Sequence[str] | None = None,
        **house_rules: Any,
    ) -> None:
        self._start(make_rules(game, **house_rules), seeds.key(seed, "game"), deck)

    @classmethod
    def from_key(cls, rules: Rules, key: int) -> Self:
        """The game that the engine deals from this int64 key."""
        game = cls.__new__(cls)
        game._start(rules, key, None)
        return game

    def _start(self, rules: Rules, key: int, deck: Sequence[str] | None) -> None:
        self.rules = rules
        self.history: list[Turn] = []
        self.reshuffles: list[list[str]] = []  # Each new stock, top first.
        self._table = np.zeros(1, TABLE)
        everything = rules.all_cards()
        if deck is not None:
            cards = _same_cards(parse_cards(rules.deck, deck), everything, "the deck")
            self._stock[: len(cards)] = self._numbers(cards)
        single.start(rulebook(rules), self._table, key, deck is not None)
        self.dealt = self._stock_from_top(len(everything))  # As `deck` would give this deal.

    @property
    def _public(self) -> Any:
        return self._table[0]["public"]

    @property
    def _stock(self) -> Array:
        return self._table[0]["secrets"]["stock"]

    @property
    def points(self) -> list[int]:
        """What each seat won or paid. All zero until the game is over."""
        return [self._score(seat, False)[0] for seat in range(self.players)]

    def rewards(self, for_wins: bool) -> list[float]:
        """What the environments pay each seat. All zero until the game is over."""
        return [self._score(seat, for_wins)[1] for seat in range(self.players)]

    def hand(self, seat: int) -> list[str]:
        """The seat's cards, by suit and then rank."""
        return cards_in(self.rules.deck, self._table[0]["hands"][self._seat(seat)])

    def view(self, seat: int) -> View:
        """A copy of all that this seat knows, and nothing else."""
        return view_of(self.rules, self._table, self._seat(seat))

    def legal_moves(self) -> list[str]:
        """The mover's moves, without the call."""
        return self._movers_view().legal_moves()

    def play(self, move: str, *, new_stock: Sequence[str] | None = None) -> Turn:
        """Make the mover's move. An illegal one raises `IllegalMove` and changes nothing.

        If the move causes a reshuffle, `new_stock` fixes the order that results, top first.
        """
        view = self._movers_view()
        action, called = view.read_move(move)
        book, after = rulebook(self.rules), copy_of(self._table)
        single.play(book, after, action, called)
        public = after[0]["public"]
        fined, victim, dealt, skipped, reshuffled = public["last"].item()
        shuffled = cards_in(self.rules.deck, public["stock_source"]) if reshuffled else []
        if reshuffled and new_stock is not None:
            cards = _same_cards(parse_cards(self.rules.deck, new_stock), shuffled, "the new stock")
            self._stock[-len(cards) :] = self._numbers(cards)
            self._table[0]["secrets"]["scripted"] = True
            single.play(book, self._table, action, called)
        else:
            self._table = after
        if reshuffled:
            self.reshuffles.append(self._stock_from_top(len(shuffled)))

        turn = Turn(
            seat=view.seat,
            move=self.rules.deck.moves[action].name,
            called=called,
            miscalled=called != single.needs_call(book, view.record, action),
            fined=fined,
            victim=seat_or_none(victim),
            dealt=dealt,
            pending=self.pending_penalty,
            skipped=seat_or_none(skipped),
            reversed=self.direction != view.direction,
            reshuffled=reshuffled,
            next_seat=self.to_move,
        )
        self.history.append(turn)
        return turn

    def copy(self) -> Self:
        """An independent game that goes on exactly as this one would."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _table=copy_of(self._table), dealt=list(self.dealt))
        twin.history, twin.reshuffles = list(self.history), list(self.reshuffles)
        return twin

    __copy__ = copy

    def _movers_view(self) -> View:
        return view_of(self.rules, self._table, int(self._public["to_move"]))

    def _score(self, seat: int, for_wins: bool) -> tuple[int, float]:
        return single.score(rulebook(self.rules), self._table, seat, for_wins)

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.players - 1)

    def _numbers(self, top_first: list[str]) -> list[int]:
        return [self.rules.deck.card_number[card] for card in reversed(top_first)]

    def _stock_from_top(self, size: int) -> list[str]:
        # Taking a card only lowers the stock's size, so the cards taken are still there to read.
        cards = self.rules.deck.cards
        return [cards[number].name for number in reversed(self._stock[:size].tolist())]

    def __repr__(self) -> str:
        state = self.phase if self.over else f"seat {self.to_move} to move"
        return f"<Game of {self.rules.game} after {self.move_count} moves: {state}>"


def _same_cards(given: list[str], wanted: list[str], what: str) -> list[str]:
    faults = [
        f"{fault} {_some(cards.elements())}"
        for fault, cards in (
            ("lacks", Counter(wanted) - Counter(given)),
            ("has an extra", Counter(given) - Counter(wanted)),
        )
        if cards
    ]
    if faults:
        raise ValueError(f"{what} needs all of its {len(wanted)} cards, but {' and '.join(faults)}")
    return given


def _some(cards: Iterable[str]) -> str:
    names = list(cards)
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
