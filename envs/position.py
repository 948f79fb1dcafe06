"""A position met at another table, as a `View` that any agent can answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .checks import at, quoted, whole_number
from .engine.state import MAX_CARDS, MAX_SEATS, NOBODY, TABLE, Array, Phase
from .rules import Rules, make_rules, named_rules
from .rules.notation import parse_cards, parse_laid_card, parse_suit
from .rules.rulebook import pile_of
from .view import View, view_of


def position(
    game: str | Rules = "crazy-eights",
    *,
    hand: str | Iterable[str],
    top: str,
    opponents: int | Sequence[int],
    suit: str | None = None,
    played: str | Iterable[str] = (),
    stock: int | None = None,
    **house_rules: Any,
) -> View:
    """The view of a player at seat 0 whose turn begins, with no penalty waiting.

    `opponents` are hand sizes in playing order, and `played` the known discards under the top card.
    Every other card is in the stock, unless `stock` gives its size. Those left over are then
    discards that nobody remembers: they count in `discard_size`, but are not in `discards`.
    """
    sizes = _hand_sizes(opponents)
    rules = _rules_for(game, len(sizes) + 1, named_rules(house_rules))
    with at("hand"):
        held = parse_cards(rules.deck, hand)
        if not held:
            raise ValueError("it needs a card, as a player with none has already won")
    with at("played"):
        under = parse_cards(rules.deck, played)
    top, suit = _top_and_suit(rules, top, suit)

    unplaced = _cards_left(rules, [*held, top, *under], sum(sizes))
    stock = unplaced if stock is None else whole_number("stock", stock, 0, unplaced)
    table = _fresh_table(rules)
    public, deck = table[0]["public"], rules.deck
    table[0]["hands"][0] = pile_of(deck, held)
    public["hand_sizes"][: rules.players] = [len(held), *sizes]
    public["top"] = deck.card_number[top]
    public["suit"] = public["covered_suit"] = deck.suits.index(suit)
    public["discards"] = pile_of(deck, [top, *under])
    public["discard_size"] = 1 + len(under) + unplaced - stock
    public["stock_size"] = stock
    return view_of(rules, table, 0)


def _hand_sizes(opponents: Any) -> list[int]:
    if isinstance(opponents, np.ndarray):
        opponents = opponents.tolist()
    sizes = opponents if isinstance(opponents, list | tuple) else [opponents]
    if not 0 < len(sizes) < MAX_SEATS:
        raise ValueError(f"opponents needs 1 to {MAX_SEATS - 1} hand sizes, not {len(sizes)}")
    return [whole_number("an opponent's hand size", size, 1, MAX_CARDS) for size in sizes]


def _rules_for(game: str | Rules, players: int, house_rules: dict[str, Any]) -> Rules:
    if (stated := house_rules.setdefault("players", players)) != players:
        raise ValueError(f"players={quoted(stated)}, but opponents makes a table of {players}")
    return make_rules(game, **house_rules)


def _top_and_suit(rules: Rules, typed_top: str, typed_suit: str | None) -> tuple[str, str]:
    deck = rules.deck
    with at("top"):
        top, suit = parse_laid_card(deck, typed_top)
    if typed_suit is not None:
        given = parse_suit(deck, typed_suit)
        if suit not in (None, given):
            raise ValueError(f"top names {suit}, but suit is {given}")
        suit = given
    card = deck.card(top)
    if rules.names_suit(card) and suit is None:
        raise ValueError(f"with {top} on top, suit must say which {deck.suit_word} was named")
    if not rules.names_suit(card) and suit not in (None, card.suit):
        raise ValueError(f"{top} names no {deck.suit_word}, so {suit} cannot be in force")
    return top, suit or card.suit or ""


def _cards_left(rules: Rules, seen: list[str], held_by_others: int) -> int:
    """How many cards are neither seen nor in another hand."""
    copies = Counter(rules.all_cards())
    for card, count in Counter(seen).items():
        if count > copies[card]:
            raise ValueError(
                f"{card} is there {count} times in hand, top and played, "
                f"but the deck has {copies[card]}"
            )
    unseen = copies.total() - len(seen)
    if held_by_others > unseen:
        raise ValueError(f"the opponents hold {held_by_others} cards, but only {unseen} are unseen")
    return unseen - held_by_others


def _fresh_table(rules: Rules) -> Array:
    """Seat 0 is to move, and nobody has given anything away."""
    table = np.zeros(1, TABLE)
    public = table[0]["public"]
    public["phase"], public["direction"] = Phase.TURN, 1
    public["winner"] = public["last"]["victim"] = public["last"]["skipped"] = NOBODY
    public["stock_source"] = pile_of(rules.deck, rules.all_cards())
    return table
