"""`Rules` as the tables of numbers that the engine reads."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..engine.state import KINDS, PILE, RULEBOOK, Array, Draw4, Effect, PlayDrawn
from .cards import PLAIN_MOVES, Card, Deck
from .house_rules import Rules


@functools.lru_cache(maxsize=256)
def rulebook(rules: Rules) -> Array:
    """The engine's record of these rules, in an array of one. It is shared, so never change it."""
    books = np.zeros(1, RULEBOOK)
    book, deck = books[0], rules.deck
    for name, value in vars(rules).items():
        if isinstance(value, int) and name in (RULEBOOK.names or ()):
            book[name] = value
    book["play_drawn"] = PlayDrawn[rules.play_drawn.upper()]
    book["draw4"] = Draw4[rules.draw4.upper().replace("-", "_")]

    cards = rules.all_cards()
    book["deck"] = pile_of(deck, cards)
    book["deck_size"] = len(cards)
    book["deck_cards"][: len(cards)] = [deck.card_number[card] for card in cards]
    _fill_cards(book, rules)
    _fill_moves(book, rules)
    return books


def pile_of(deck: Deck, cards: Iterable[str]) -> tuple[int, ...]:
    """The fields of the engine's pile that holds these cards."""
    counts = np.bincount([deck.card_number[card] for card in cards], minlength=KINDS)
    digits = range(len(PILE.names or ()))
    return tuple(int((counts >> digit & 1) @ (1 << np.arange(KINDS))) for digit in digits)


def cards_in(deck: Deck, pile: np.void) -> list[str]:
    """The cards of an engine's pile, by suit and then rank."""
    ones, twos, fours, eights = pile.item()
    cards, held = [], ones | twos | fours | eights
    while held:
        n = (held & -held).bit_length() - 1
        copies = (
            (ones >> n & 1) + 2 * (twos >> n & 1) + 4 * (fours >> n & 1) + 8 * (eights >> n & 1)
        )
        cards += [deck.cards[n].name] * copies
        held &= held - 1
    return cards


def _fill_cards(book: Any, rules: Rules) -> None:
    deck = rules.deck

    def where(test: Callable[[Card], object]) -> int:
        return sum(1 << number for number, card in enumerate(deck.cards) if test(card))

    book["wilds"] = where(lambda card: card.wild)
    book["draw4s"] = where(lambda card: card.rank == "draw4")
    book["starters"] = where(lambda card: card.starts)
    book["suit_namers"] = where(rules.names_suit)
    for number, card in enumerate(deck.cards):
        effect = rules.effect_of(card) or "none"
        penalty = int(effect.removeprefix("draw")) if effect.startswith("draw") else 0
        skips = effect in ("skip", "reverse") or (penalty > 0 and rules.penalty_skips)
        book["rank"][number] = deck.ranks.index(card.rank)
        book["same_rank"][number] = sum(
            1 << n for n, other in enumerate(deck.cards) if other.rank == card.rank
        )
        book["copies"][number] = card.copies * rules.decks
        book["value"][number] = card.value
        book["effect"][number] = Effect.PENALTY if penalty else Effect[effect.upper()]
        book["penalty"][number] = penalty
        book["penalties"] |= (penalty > 0) << number
        book["turn_keepers"] |= (effect == "again" or (skips and rules.players == 2)) << number
        if card.suit and not card.wild:
            book["of_suit"][deck.suits.index(card.suit)] |= 1 << number


def _fill_moves(book: Any, rules: Rules) -> None:
    deck = rules.deck
    book["move_count"] = len(deck.moves)
    for number, move in enumerate(deck.moves):
        if move.card is None:
            option = KINDS + PLAIN_MOVES.index(move.name)
        else:
            option = deck.card_number[move.card.name]
            book["suit_after"][number] = deck.suits.index(move.named_suit or move.card.suit or "")
        book["option_of"][number] = option
        names_suit = move.card is not None and rules.names_suit(move.card)
        if move.named_suit == (deck.suits[0] if names_suit else None):
            book["move_of"][option] = number
