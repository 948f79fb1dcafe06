"""The two decks: what each card is called and worth, and the moves that can be made with them."""

import functools
from dataclasses import dataclass, replace
from functools import cached_property

from ..engine.state import MAX_SEATS

PLAIN_MOVES = ("draw", "pass", "challenge")
CATCH, SWAP, CALL = "catch", "swap", "uno"
JOKER = "joker"
WILD_VALUE = 50


@dataclass(frozen=True)
class Card:
    name: str
    rank: str
    suit: str | None  # As printed. Jokers and UNO's wilds have none.
    value: int
    copies: int  # In one deck. A card that the rules leave out has none.
    wild: bool


@dataclass(frozen=True)
class Move:
    name: str
    card: Card | None = None
    named_suit: str | None = None
    places: int = 0  # For a swap: how far ahead the other seat is, in the order of play.


@dataclass(frozen=True, eq=False)
class Deck:
    """The places of its cards and moves are their numbers in the engine, under any rules."""

    name: str  # `french` or `uno`.
    title: str
    suit_word: str
    suit_names: dict[str, str]
    ranks: tuple[str, ...]
    cards: tuple[Card, ...]

    @cached_property
    def suits(self) -> tuple[str, ...]:
        return tuple(self.suit_names)

    @cached_property
    def suits_in_play(self) -> tuple[str, ...]:
        present = {card.suit for card in self.cards if card.copies}
        return tuple(suit for suit in self.suits if suit in present)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """Every move under any house rules. Stored models depend on the order."""
        wilds = [card for card in self.cards if card.rank in _USUAL_WILDS[self.name]]
        plain = [card for card in self.cards if card.suit and card not in wilds]
        skips = [card for card in self.cards if card.rank == "skip"]
        cards = [*_laid(plain), *self._naming(wilds + skips)]
        if self.name == FRENCH.name:  # Any of its ranks can be the wild one.
            cards += _laid(wilds) + self._naming([card for card in self.cards if card not in wilds])
        swaps = [Move(f"{SWAP}:+{places}", places=places) for places in range(1, MAX_SEATS)]
        return (*map(Move, PLAIN_MOVES), *cards, Move(CATCH), *swaps)

    @cached_property
    def card_number(self) -> dict[str, int]:
        return {card.name: number for number, card in enumerate(self.cards)}

    @cached_property
    def move_number(self) -> dict[str, int]:
        return {move.name: number for number, move in enumerate(self.moves)}

    def card(self, name: str) -> Card:
        return self.cards[self.card_number[name]]

    def has(self, card_or_rank: str) -> bool:
        return any(card.copies and card_or_rank in (card.name, card.rank) for card in self.cards)

    def _naming(self, cards: list[Card]) -> list[Move]:
        return [Move(f"{card.name}:{suit}", card, suit) for card in cards for suit in self.suits]


def _laid(cards: list[Card]) -> list[Move]:
    return [Move(card.name, card) for card in cards]


@functools.lru_cache(maxsize=256)
def cut_deck(
    whole: Deck, ranks: str, suits: str, jokers: int, wild: str, values: tuple[tuple[str, int], ...]
) -> Deck:
    """The deck that these house rules make of a whole one."""
    changed = dict(values)

    def under_the_rules(card: Card) -> Card:
        in_play = card.rank in ranks.split() and card.suit in (None, *suits.split())
        is_wild = card.wild or card.rank == wild
        value = changed.get(card.rank, WILD_VALUE if is_wild else card.value)
        copies = jokers if card.name == JOKER else card.copies * in_play
        return replace(card, value=changed.get(card.name, value), copies=copies, wild=is_wild)

    return replace(whole, cards=tuple(map(under_the_rules, whole.cards)))


def _french_deck() -> Deck:
    suits = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
    values = {"A": 1, **{str(n): n for n in range(2, 11)}, "J": 10, "Q": 10, "K": 10}
    cards = [
        Card(rank + suit, rank, suit, value, copies=1, wild=False)
        for suit in suits
        for rank, value in values.items()
    ]
    joker = Card(JOKER, JOKER, None, WILD_VALUE, copies=0, wild=True)
    return Deck("french", "the French deck", "suit", suits, (*values, JOKER), (*cards, joker))


def _uno_deck() -> Deck:
    colours = {colour: colour for colour in ("red", "yellow", "green", "blue")}
    values = {**{str(n): n for n in range(10)}, "skip": 20, "reverse": 20, "draw2": 20}
    coloured = [
        Card(f"{colour}-{rank}", rank, colour, value, copies=1 + (rank != "0"), wild=False)
        for colour in colours
        for rank, value in values.items()
    ]
    wilds = [
        Card(name, name, None, WILD_VALUE, copies=4, wild=True) for name in _USUAL_WILDS["uno"]
    ]
    return Deck("uno", "UNO", "colour", colours, (*values, "wild", "draw4"), (*coloured, *wilds))


_USUAL_WILDS = {"french": ("8",), "uno": ("wild", "draw4")}
# Whole decks. `Rules.deck` is one of them, cut to the rules: compare decks by their `name`.
FRENCH = _french_deck()
UNO = _uno_deck()
