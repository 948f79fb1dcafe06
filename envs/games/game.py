"""`Game`: one game, for people and scripts."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from ..engine import single
from ..engine.log import HIDDEN, Event, unpacked
from ..engine.state import Array
from ..game_state.engine_table import EngineTable, Origin
from ..game_state.facts import PublicFacts
from ..game_state.history import PlayedMove, read_turns
from ..game_state.view import View
from ..narration.view_text import view_text
from ..page.build import game_page, in_a_frame
from ..rules import Rules, make_rules
from ..rules.notation import parse_cards
from ..rules.rulebook import cards_in
from ..utils import seeds
from ..utils.checks import flag, whole_number


class Game(PublicFacts):
    """A game in play. Any house rule is a keyword. It can be copied and pickled at any point.

    `deck` stacks the whole deck, top first: each seat's hand in turn, the start card, the stock.
    """

    table: EngineTable
    origin: Origin | None = None

    def __init__(
        self,
        game: str | Rules = "crazy-eights",
        *,
        seed: int | None = None,
        deck: Sequence[str] | None = None,
        leader: int = 0,
        **house_rules: Any,
    ) -> None:
        self._deal(make_rules(game, **house_rules), seeds.key(seed, "game"), deck, leader)

    @classmethod
    def from_key(
        cls, rules: Rules, key: int, deck: Sequence[str] | None = None, leader: int = 0
    ) -> Self:
        """The game that the engine deals from this int64 key."""
        game = cls.__new__(cls)
        game._deal(rules, key, deck, leader)
        return game

    @classmethod
    def from_deal(cls, rules: Rules, cards: list[str], leader: int) -> Self:
        """The game whose `dealt` is these cards. Played on, it goes the same way every time."""
        game = cls(rules, deck=cards, leader=leader, seed=zlib.crc32(" ".join(cards).encode()))
        if game.dealt != cards:
            raise ValueError(f"{cards[rules.players * rules.hand_size]} cannot be the start card")
        return game

    @classmethod
    def from_table(cls, rules: Rules, table: EngineTable, origin: Origin | None = None) -> Self:
        """The game at this table, which it then owns."""
        game = cls.__new__(cls)
        game.rules, game.table, game.origin = rules, table, origin
        return game

    def _deal(self, rules: Rules, key: int, deck: Sequence[str] | None, leader: int) -> None:
        self.rules, self.table = rules, EngineTable.blank(rules)
        self._public["score"]["leader"] = whole_number("leader", leader, 0, rules.players - 1)
        if deck is not None:
            cards = _same_cards(parse_cards(rules.deck, deck), rules.all_cards(), "the deck")
            self._stock[: len(cards)] = self._numbers(cards)
        single.start(self.table.book, self.table.record, self.table.log, key, deck is not None)

    @property
    def _public(self) -> Any:
        return self.table.public

    @property
    def _stock(self) -> Array:
        return self.table.secrets["stock"]

    @property
    def opening(self) -> PlayedMove:
        """The deal, as a turn of the dealer whose move is the start card."""
        return self._read(self.table.events)[0]

    @cached_property
    def history(self) -> list[PlayedMove]:
        """Every move so far, with the declined offers and the cards that each seat took."""
        return self._read(self.table.events)[1:]

    @property
    def dealt(self) -> list[str]:
        """The whole deck, as `deck` would give this deal."""
        if self.origin:
            raise ValueError("this game began at a typed position, so it has no deal")
        return self._stocks[0]

    @property
    def reshuffles(self) -> list[list[str]]:
        """Each new stock, top first."""
        return self._stocks[1:]

    @cached_property
    def _stocks(self) -> list[list[str]]:
        # A stock is used up before the next is shuffled, so the log and the last have it all.
        stocks: list[list[int]] = [[]]
        for kind, _, payload in map(unpacked, self.table.events.tolist()):
            if kind in (Event.TOOK, Event.STARTED):
                stocks[-1].append(payload & HIDDEN)
            elif kind == Event.RESHUFFLED:
                stocks.append([])
        stocks[-1] += reversed(self._stock[: self.stock_size].tolist())
        return [self._names(stock) for stock in stocks]

    @property
    def points(self) -> list[int]:
        """What each seat won or paid. All zero until the game is over."""
        return [self._score(seat, False)[0] for seat in range(self.players)]

    def rewards(self, for_wins: bool) -> list[float]:
        """What the environments pay each seat. All zero until the game is over."""
        for_wins = flag("for_wins", for_wins)  # "points" would count as true.
        return [self._score(seat, for_wins)[1] for seat in range(self.players)]

    def hand(self, seat: int) -> list[str]:
        """The seat's cards, by suit and then rank."""
        return cards_in(self.rules.deck, self.table.record[0]["hands"][self._seat(seat)])

    def view(self, seat: int) -> View:
        """A copy of all that this seat knows, and nothing else."""
        seen = self.table.seen_from(self._seat(seat), self.origin)
        return View(self.rules, seen, Game.from_table, view_text)

    def legal_moves(self) -> list[str]:
        """The mover's moves, without the call."""
        return self._movers_view().legal_moves()

    def play(self, move: str | int, *, new_stock: Sequence[str] | None = None) -> PlayedMove:
        """Make the mover's move. An illegal one raises `IllegalMove` and changes nothing.

        An action's number has the call made for it. If the move causes a reshuffle, `new_stock`
        fixes the order that results, top first.
        """
        action, called = self._movers_view().read_move(move)
        self.table = self.table.with_room()
        if new_stock is not None:
            self._script_reshuffle(action, called, new_stock)
        before = len(self.table.events)
        single.play(*self.table, action, called)
        (turn,) = self._read(self.table.events[before:])
        if "history" in vars(self):
            self.history.append(turn)
        if turn.reshuffled and "_stocks" in vars(self):
            # Taking a card only lowers the stock's size, so the cards taken are still there.
            size = len(cards_in(self.rules.deck, self._public["stock_source"]))
            self._stocks.append(self._names(reversed(self._stock[:size].tolist())))
        return turn

    def replay(self) -> Iterator[Self]:
        """Yield one game at the deal and again after each move. Copy it to keep a position."""
        game = self.from_deal(self.rules, self.dealt, self.leader)
        for field in "score", "fines_change_hands":
            game._public[field] = self._public[field]
        yield game
        for turn in self.history:
            new_stock = self.reshuffles[len(game.reshuffles)] if turn.reshuffled else None
            game.play(turn.text, new_stock=new_stock)
            yield game

    def copy(self) -> Self:
        """An independent game that goes on exactly as this one would."""
        twin = self.from_table(self.rules, self.table.copy(), self.origin)
        for name in vars(self).keys() & {"history", "_stocks"}:
            vars(twin)[name] = list(vars(self)[name])
        return twin

    __copy__ = copy

    def move_to(self, later: Self) -> None:
        """Take over another game's table, and forget what was read from this one's."""
        vars(self).clear()
        vars(self).update(vars(later))

    def _script_reshuffle(self, action: int, called: bool, new_stock: Sequence[str]) -> None:
        trial = self.table.copy()
        single.play(*trial, action, called)
        if Event.RESHUFFLED in unpacked(trial.events[len(self.table.events) :])[0]:
            shuffled = cards_in(self.rules.deck, trial.public["stock_source"])
            cards = _same_cards(parse_cards(self.rules.deck, new_stock), shuffled, "the new stock")
            self._stock[-len(cards) :] = self._numbers(cards)
            self.table.secrets["scripted"] = True

    def _read(self, events: Array) -> list[PlayedMove]:
        return read_turns(self.rules.deck, events, self.to_move, self.pending_penalty)

    def _movers_view(self) -> View:
        return self.view(int(self._public["to_move"]))

    def _score(self, seat: int, for_wins: bool) -> tuple[int, float]:
        return single.score(self.table.book, self.table.record, seat, for_wins)

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.players - 1)

    def _numbers(self, top_first: list[str]) -> list[int]:
        return [self.rules.deck.card_number[card] for card in reversed(top_first)]

    def _names(self, numbers: Iterable[int]) -> list[str]:
        cards = self.rules.deck.cards
        return [cards[number].name for number in numbers]

    def _repr_html_(self) -> str:
        """How a notebook shows it: as it stands now."""
        return in_a_frame(game_page(self, at_the_end=True), self.players)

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
