"""The two decks: what each card is called and worth, and the moves that can be made with them."""

from dataclasses import dataclass
from functools import cached_property

PLAIN_MOVES = ("draw", "pass", "challenge")
CALL = "uno"


@dataclass(frozen=True)
class Card:
    name: str
    rank: str
    suit: str | None  # As printed. UNO's wilds have none.
    value: int
    copies: int
    wild: bool
    starts: bool  # May be the start card.


@dataclass(frozen=True)
class Move:
    name: str
    card: Card | None = None
    named_suit: str | None = None


@dataclass(frozen=True, eq=False)
class Deck:
    """A deck. The places of its cards and moves are their numbers in the engine."""

    name: str
    suit_word: str
    suit_names: dict[str, str]
    ranks: tuple[str, ...]
    cards: tuple[Card, ...]

    @cached_property
    def suits(self) -> tuple[str, ...]:
        return tuple(self.suit_names)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Every move under any house rules, so that bots and environments agree on actions."""
        plain = [Move(card.name, card) for card in self.cards if not card.wild]
        wilds = [card for card in self.cards if card.wild]
        skips = [card for card in self.cards if card.rank == "skip"]
        naming = [Move(f"{c.name}:{suit}", c, suit) for c in wilds + skips for suit in self.suits]
        return (*map(Move, PLAIN_MOVES), *plain, *naming)

    @cached_property
    def card_number(self) -> dict[str, int]:
        return {card.name: number for number, card in enumerate(self.cards)}

    @cached_property
    def move_number(self) -> dict[str, int]:
        return {move.name: number for number, move in enumerate(self.moves)}

    def card(self, name: str) -> Card:
        return self.cards[self.card_number[name]]


def _french_deck() -> Deck:
    suits = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
    values = {"A": 1, **{str(n): n for n in range(2, 11)}, "J": 10, "Q": 10, "K": 10, "8": 50}
    cards = tuple(
        Card(rank + suit, rank, suit, value, copies=1, wild=rank == "8", starts=rank != "8")
        for suit in suits
        for rank, value in values.items()
    )
    return Deck("crazy-eights", "suit", suits, tuple(values), cards)


def _uno_deck() -> Deck:
    colours = {colour: colour for colour in ("red", "yellow", "green", "blue")}
    values = {**{str(n): n for n in range(10)}, "skip": 20, "reverse": 20, "draw2": 20}
    coloured = [
        Card(f"{colour}-{rank}", rank, colour, value, 1 + (rank != "0"), False, rank.isdigit())
        for colour in colours
        for rank, value in values.items()
    ]
    wilds = [Card(name, name, None, 50, 4, wild=True, starts=False) for name in ("wild", "draw4")]
    return Deck("uno", "colour", colours, (*values, "wild", "draw4"), (*coloured, *wilds))


FRENCH = _french_deck()
UNO = _uno_deck()
