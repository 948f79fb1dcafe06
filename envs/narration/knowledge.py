"""What a seat can work out about the cards that it has not seen."""

from collections import Counter

from ..engine.state import PROVED
from ..game_state.view import View
from ..rules.cards import Card
from .words import counted


def unseen_cards(view: View) -> list[str]:
    """The cards that are neither in this seat's hand nor known to be discarded, in order."""
    return list((Counter(view.rules.all_cards()) - Counter(view.hand + view.discards)).elements())


def of_suit(card: Card, suit: str | None) -> bool:
    """Wilds belong to no suit, so `None` stands for them."""
    return suit == (None if card.wild else card.suit)


def most_held(view: View, seat: int, suit: str | None) -> int:
    """The most cards of a suit, or wilds for `None`, that another seat can hold."""
    deck, size = view.rules.deck, view.hand_sizes[seat]
    unseen = [card for card in unseen_cards(view) if of_suit(deck.card(card), suit)]
    cards = sum({1 << deck.card_number[card] for card in unseen})
    clues = view.record[0]["public"]["clues"][seat]
    groups = zip(clues["sizes"][PROVED].tolist(), clues["lacks"][PROVED].tolist(), strict=True)
    ruled_out = sum(count for count, lacks in groups if not cards & ~lacks)
    known_others = sum(not of_suit(deck.card(card), suit) for card in view.known_cards[seat])
    return min(len(unseen), size - max(ruled_out, known_others))


def shown_by(view: View, seat: int) -> list[str]:
    """What another seat's moves have proved of its hand, such as `nothing in red`."""
    deck, size, shown = view.rules.deck, view.hand_sizes[seat], []
    if not (view.record[0]["public"]["clues"][seat]["sizes"].any() or view.known_cards[seat]):
        return []
    unseen = [deck.card(card) for card in unseen_cards(view)]
    for suit, kind in (deck.suit_names | {None: "wilds"}).items():
        most = most_held(view, seat, suit)
        if most < min(size, sum(of_suit(card, suit) for card in unseen)):
            shown.append(_bound(most, kind))
    return shown


def _bound(most: int, kind: str) -> str:
    if kind == "wilds":
        return f"at most {counted(most, 'wild')}" if most else "no wild"
    return f"at most {most} in {kind}" if most else f"nothing in {kind}"
