"""A position met at another table, as a `View` that any agent can answer."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..engine import single
from ..engine.log import CAUSE, HIDDEN, Cause, Event, logged
from ..engine.state import MAX_CARDS, MAX_SEATS, NO_SUIT, NOBODY, Phase
from ..game_state.engine_table import EngineTable, Origin
from ..game_state.facts import copy_of
from ..game_state.view import View
from ..rules import Rules, make_rules, named_rules
from ..rules.cards import Deck
from ..rules.notation import (
    parse_card,
    parse_cards,
    parse_kinds,
    parse_laid_card,
    parse_suit,
)
from ..rules.rulebook import pile_of
from ..utils.checks import at, quoted, whole_number
from .game import Game

_MAX_PENDING = 4000


def position(
    game: str | Rules = "crazy-eights",
    *,
    hand: str | Iterable[str],
    top: str,
    opponents: int | Sequence[int],
    suit: str | None = None,
    played: str | Iterable[str] = (),
    stock: int | None = None,
    pending: int = 0,
    drawn: str | None = None,
    covered: str | None = None,
    lacks: Mapping[int, str | Iterable[str]] | None = None,
    **house_rules: Any,
) -> View:
    """The view of the player to move, who has seat 0.

    `opponents` are hand sizes in playing order, and `played` the known discards under the top card.
    Every other card is in the stock, unless `stock` gives its size. Those left over are then
    discards that nobody remembers: they count in `discard_size`, but are not in `discards`.

    `pending` is a penalty that waits for an answer, `drawn` the card of `hand` that was just drawn,
    and `covered` the suit that was in force under the top card. `lacks` has, for other seats, the
    suits, ranks or cards that they are known not to hold.
    """
    sizes = _hand_sizes(opponents)
    rules = _rules_for(game, len(sizes) + 1, named_rules(house_rules))
    deck = rules.deck
    with at("hand"):
        held = sorted(parse_cards(deck, hand))
        if not held:
            raise ValueError("it needs a card, as a player with none has already won")
    with at("played"):
        under = sorted(parse_cards(deck, played))
    top, suit = _top_and_suit(rules, top, suit)
    unplaced = _cards_left(rules, [*held, top, *under], sum(sizes))
    stock = unplaced if stock is None else whole_number("stock", stock, 0, unplaced)

    table = EngineTable.blank(rules)
    public = table.public
    table.record[0]["hands"][0] = pile_of(deck, held)
    public["hand_sizes"][: rules.players] = [len(held), *sizes]
    public["top"], public["suit"] = deck.card_number[top], deck.suits.index(suit)
    public["direction"], public["winner"] = 1, NOBODY
    public["laid_by"], public["kept"] = len(sizes), sizes[-1]
    public["discards"] = pile_of(deck, [top, *under])
    public["discard_size"], public["stock_size"] = 1 + len(under) + unplaced - stock, stock
    public["stock_source"] = table.book[0]["deck"]
    with at("covered"):
        public["covered_suit"] = NO_SUIT if covered is None else _suit_number(deck, covered)
    _set_pending(rules, table, top, whole_number("pending", pending, 0, _MAX_PENDING))
    if drawn is not None:
        with at("drawn"):
            drawn = _set_drawn(rules, table, held, parse_card(deck, drawn))
    _write_log(deck, table, held, drawn, under)
    with at("lacks"):
        lacked = _lacked_sets(rules, {} if lacks is None else lacks)
    for seat, cards in lacked:
        single.state_lack(table.record, table.log, seat, cards)

    facts = suit, int(public["covered_suit"]), sizes, under, stock, pending, drawn, lacked
    origin = Origin(repr(facts), copy_of(table.record["public"]))
    view = Game.from_table(rules, table, origin).view(0)
    if lacked:
        _require_possible(view)
    return view


def _suit_number(deck: Deck, text: str) -> int:
    if (suit := parse_suit(deck, text)) not in deck.suits_in_play:
        raise ValueError(f"{deck.suit_names[suit]} is not in play")
    return deck.suits.index(suit)


def _set_pending(rules: Rules, table: EngineTable, top: str, pending: int) -> None:
    if not pending:
        return
    public = table.public
    challenged = top == "draw4" and rules.draw4 == "challenge"
    own = int(table.book[0]["penalty"][public["top"]])
    if not (rules.stacking or challenged):
        raise ValueError("pending needs stacking, or a draw 4 under draw4=challenge")
    if not own and not rules.sets:
        raise ValueError(f"pending needs a penalty card on top, and {top} is none")
    if pending < own or (pending > own and not rules.stacking):
        least = "at least " if rules.stacking else ""
        raise ValueError(f"pending must be {least}{own} with {top} on top, not {pending}")
    if challenged and public["covered_suit"] == NO_SUIT:
        raise ValueError("a draw 4 can be challenged, so covered must say which colour it covered")
    public["pending"], public["phase"] = pending, Phase.STACK if rules.stacking else Phase.CHALLENGE


def _set_drawn(rules: Rules, table: EngineTable, held: list[str], drawn: str) -> str:
    if drawn not in held:
        raise ValueError(f"{drawn} must be in hand too")
    if len(held) == 1:
        raise ValueError("hand needs the cards that were held before the draw too")
    if rules.play_drawn == "never":
        raise ValueError("under play_drawn=never a draw ends the turn, so there is no move to make")
    if table.public["pending"]:
        raise ValueError("no card is drawn while a penalty is pending")
    table.public["drawn"] = 1
    if rules.play_drawn != "any":
        table.public["phase"] = Phase.DREW
        table.secrets["drawn_card"] = 1 << rules.deck.card_number[drawn]
    return drawn


def _write_log(
    deck: Deck, table: EngineTable, held: list[str], drawn: str | None, under: list[str]
) -> None:
    """The position as a deal, so that games can be sampled from it as from any other view."""
    public, number = table.public, deck.card_number
    mine = [(Event.TOOK, 0, number[card]) for card in sorted(held, key=lambda card: card == drawn)]
    if drawn:
        mine[-1] = Event.TOOK, 0, number[drawn] | Cause.DRAW << CAUSE
    sizes = enumerate(public["hand_sizes"].tolist())
    theirs = [(Event.TOOK, seat, HIDDEN) for seat, size in sizes if seat for _ in range(size)]
    unknown = [HIDDEN] * (int(public["discard_size"]) - 1 - len(under))
    below = [(Event.DISCARDED, 0, card) for card in (*map(number.get, under), *unknown)]
    events: Any = [*mine, *theirs, *below, (Event.STARTED, public["laid_by"], public["top"])]
    table.log[: len(events)] = logged(events)
    table.record[0]["log"]["size"] = len(events)


def _lacked_sets(rules: Rules, lacks: object) -> list[tuple[int, int]]:
    """Each seat with the set of cards that it lacks."""
    deck, sets = rules.deck, []
    if not isinstance(lacks, Mapping):
        example = {1: [deck.suit_names[deck.suits[0]]]}
        raise ValueError(f"it must be a table of seats, such as {example}, not {quoted(lacks)}")
    for seat, typed in lacks.items():
        words = [typed] if isinstance(typed, str) else typed
        if not isinstance(words, Iterable):
            raise ValueError(f"a seat needs a list of suits, ranks or cards, not {quoted(typed)}")
        kinds = parse_kinds(deck, ",".join(map(str, words)))
        cards = {card for kind in kinds for card in _cards_named(deck, kind)}
        seat = whole_number("a seat", seat, 1, rules.players - 1)
        sets += [(seat, sum(1 << card for card in cards))] if cards else []
    return sorted(sets)


def _cards_named(deck: Deck, kind: str) -> list[int]:
    """The numbers of the cards of a suit, wilds aside, or of a rank, or of one card."""
    return [
        number
        for number, card in enumerate(deck.cards)
        if kind in (card.name, card.rank) or (kind == card.suit and not card.wild)
    ]


def _require_possible(view: View) -> None:
    try:
        view.sample_game(seed=0)
    except ValueError:
        raise ValueError("lacks: too few other cards are unseen to fill those hands") from None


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
    if suit is not None:
        _suit_number(deck, suit)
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
