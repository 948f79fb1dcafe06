"""`RealTable`: a game that is played elsewhere, followed from seat 0 as its moves are told.

The engine plays every move. The other hands are left empty, and get a card just as they are seen to
lay it. Undoing a move and being told of a jump-in both replay the game from its start.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..engine.log import HIDDEN, Event, logged, unpacked
from ..engine.state import ANY_CARD, RANKS, SUITS, Phase
from ..game_state.engine_table import EngineTable, Origin
from ..game_state.facts import copy_of
from ..game_state.history import OFFERS, PlayedMove
from ..game_state.view import IllegalMove, View
from ..narration.knowledge import of_suit, unseen_cards
from ..narration.words import counted
from ..rules.cards import CALL, CATCH, SWAP
from ..rules.notation import parse_cards, parse_move
from ..rules.rulebook import cards_in, pile_of
from ..utils.checks import whole_number
from .game import Game

ME = 0
_STAND_IN = SUITS * RANKS  # For a card from the stock. It is a wild, which brings no offer.


@dataclass(frozen=True)
class _Told:
    """A move as it was told."""

    move: str
    offer: str | None = None  # `set` or `jump-in`, for a card laid out of turn,
    seat: int = ME  # and by whom.
    forgot_call: bool = False
    bluffed: bool | None = None  # How a challenge went,
    shown: tuple[str, ...] = ()  # and the hand that it showed to seat 0, if that was told.
    got: tuple[str, ...] | None = None  # The cards that it brought to seat 0.


class RealTable:
    """Starts from a typed position. A `ValueError` refuses what cannot be, and changes nothing."""

    view: View
    turns: list[PlayedMove]  # One for each move told.
    cards_due: int  # Seat 0 got so many cards, and `got` must name them before the game goes on.

    def __init__(self, start: View, first: int = ME) -> None:
        self._start, self._first = start, whole_number("first", first, 0, start.players - 1)
        self._accept([])

    def play(
        self, move: str, *, forgot_call: bool = False, bluffed: bool | None = None, shown: str = ""
    ) -> None:
        """The move of whoever is to move. The call counts as made unless it was forgotten."""
        name, _ = parse_move(self.view.rules.deck, move)
        hand = tuple(parse_cards(self.view.rules.deck, shown))
        told = _Told(name, forgot_call=forgot_call, bluffed=bluffed, shown=hand)
        self._accept([*self._told, told])

    def add_to_set(self, move: str, *, forgot_call: bool = False) -> None:
        """The player of the top card lays another of its rank."""
        name, _ = parse_move(self.view.rules.deck, move)
        seat = int(self.view.record[0]["public"]["laid_by"])
        self._accept([*self._told, _Told(name, "set", seat, forgot_call)])

    def jump_in(self, seat: int, move: str | None = None, *, forgot_call: bool = False) -> None:
        """The seat lays the top card's twin. `move` is needed only if that names a suit."""
        seat = whole_number("the seat", seat, 0, self.view.players - 1)
        name, _ = parse_move(self.view.rules.deck, move or self.view.top)
        self._accept([*self._told, _Told(name, "jump-in", seat, forgot_call)])

    def got(self, cards: str) -> None:
        """The cards that the last move brought: from the stock, or a whole new hand."""
        if not self.cards_due:
            raise ValueError("the last move brought you no card")
        named = tuple(parse_cards(self.view.rules.deck, cards))
        self._accept([*self._told[:-1], replace(self._told[-1], got=named)])

    def undo(self) -> PlayedMove:
        """Forget the last move and the cards that it brought, and return it."""
        if not self._told:
            raise ValueError("there is no move to undo")
        undone = self.turns[-1]
        self._accept(self._told[:-1])
        return undone

    def _accept(self, told: list[_Told]) -> None:
        game, turns, due = self._new_game(), [], 0
        for number, entry in enumerate(told):
            if due:
                raise ValueError(f"first say which {counted(due, 'card')} you got")
            # An offer is made only to a seat that holds the card, so it has to be there already.
            coming = next((e for e in told[number + 1 :] if e.offer or e.move != "pass"), None)
            turn, due = _make_move(game, entry, coming if coming and coming.offer else None)
            turns.append(turn)
        has_unnamed_discards = self._start.discard_size > len(self._start.discards)
        if due or (has_unnamed_discards and any(turn.reshuffled for turn in turns)):
            game.table.record[0]["log"]["size"] = 0  # The log has cards that were never there.
        self._told, self.turns, self.cards_due, self.view = told, turns, due, game.view(ME)

    def _new_game(self) -> Game:
        rules, seen, events = self._start.rules, self._start.record[0], self._start.seen.events
        table = EngineTable.blank(rules, len(events))
        table.log[: len(events)], table.record[0]["log"]["size"] = events, len(events)
        table.record[0]["public"], table.record[0]["hands"][ME] = seen["public"], seen["hand"]
        table.secrets["drawn_card"] = seen["options"] & ANY_CARD
        table.public["to_move"] = self._first
        table.public["laid_by"] = (self._first - 1) % rules.players
        return Game.from_table(rules, table, Origin("", copy_of(table.record["public"])))


def _make_move(game: Game, entry: _Told, coming: _Told | None) -> tuple[PlayedMove, int]:
    """Returns the turn, and how many of the cards that it brought to seat 0 are still unnamed."""
    card = _card_in(game, entry.move)
    if entry.offer:
        _reach_offer(game, entry)
    if (seat := game.to_move) is None:
        raise IllegalMove("the game is over")
    if card and seat != ME:
        _require_holdable(game.view(ME), seat, card)
    _fill_other_hands(game, entry, coming)
    if entry.move == "challenge" and game.table.public["laid_by"] != ME:
        if "challenge" in game.legal_moves() and entry.bluffed is None:
            raise ValueError("say how it went: challenge won, or challenge lost")
        game.table.secrets["bluffed"] = bool(entry.bluffed)
    elif entry.move == "challenge" and entry.bluffed not in (None, game.table.secrets["bluffed"]):
        raise ValueError(f"your draw 4 was {'no' if entry.bluffed else 'a'} bluff")

    text = _checked(game.view(seat), entry)
    if entry.shown:
        _require_showable(game.view(ME), entry)
    kept = Counter(game.hand(ME)) - Counter([card] if card and seat == ME else [])
    unnamed_discards = game.discard_size > len(game.discards)
    game.table.secrets["stock"], game.table.secrets["scripted"] = _STAND_IN, True
    before = len(game.table.events)
    turn = game.play(text)
    if turn.reshuffled and unnamed_discards:
        game.table.public["stock_source"] = game.table.book[0]["deck"]
    if turn.rotated or ME in (turn.swapped or ()):
        kept = Counter()
    due = _name_new_cards(game, list(kept.elements()), entry.got)
    if entry.got:
        _correct_log(game, before, entry.got)
    return turn, due


def _card_in(game: Game, move: str) -> str | None:
    card = move.partition(":")[0]
    return card if card in game.rules.deck.card_number else None


def _reach_offer(game: Game, entry: _Told) -> None:
    rule = "sets" if entry.offer == "set" else "jump_in"
    if not getattr(game.rules, rule):
        raise ValueError(f"that needs --rule {rule}=true")
    while (game.phase, game.to_move) != (entry.offer, entry.seat):
        if game.phase not in OFFERS:
            action = "be added to" if entry.offer == "set" else "jump in on"
            raise IllegalMove(f"{entry.move} from seat {entry.seat} cannot {action} {game.top} now")
        game.play("pass")


def _require_holdable(view: View, seat: int, card: str) -> None:
    known = view.known_cards
    if card in known[seat]:
        return
    if len(known[seat]) == view.hand_sizes[seat]:
        raise ValueError(f"seat {seat} holds just {' '.join(known[seat])}")
    if unseen_cards(view).count(card) <= sum(cards.count(card) for cards in known):
        raise ValueError(f"seat {seat} cannot have {card}, which is known to be elsewhere")


def _require_showable(view: View, entry: _Told) -> None:
    if entry.move != "challenge" or view.to_move != ME:
        raise ValueError("a hand is shown only to its challenger")
    public, deck = view.record[0]["public"], view.rules.deck
    seat = int(public["laid_by"])
    if len(entry.shown) != (size := view.hand_sizes[seat]):
        raise ValueError(f"seat {seat} has {counted(size, 'card')}, not {len(entry.shown)}")
    if missing := Counter(view.known_cards[seat]) - Counter(entry.shown):
        raise ValueError(f"seat {seat} is known to hold {next(iter(missing))}")
    elsewhere = [c for other, cards in enumerate(view.known_cards) if other != seat for c in cards]
    if extra := Counter([*entry.shown, *elsewhere]) - Counter(unseen_cards(view)):
        raise ValueError(f"that makes one {next(iter(extra))} more than the deck has")
    if suit := view.covered_suit:
        held = sum(of_suit(deck.card(card), suit) for card in entry.shown)
        taken_since = size - public["kept"]
        if held == 0 if entry.bluffed else held > taken_since:
            raise ValueError(
                f"with that hand the draw 4 was {'no' if entry.bluffed else 'a'} bluff"
            )


def _fill_other_hands(game: Game, entry: _Told, coming: _Told | None) -> None:
    """Give the other seats the cards that make this move possible, and the one that is coming."""
    deck, mover = game.rules.deck, game.to_move or ME
    hands: list[list[str | None]] = [[] for _ in range(game.players)]
    hands[mover].append(_card_in(game, entry.move))
    if entry.move == "pass" and game.phase == "drew" and game.rules.play_drawn == "may":
        # It may have drawn a card that it could play.
        plain = (card for card in deck.cards if card.copies and not card.wild)
        hands[mover].append(next(card.name for card in plain if game.suit in (None, card.suit)))
    if entry.move == "challenge":  # If the hand is not told, seat 0 knows what it knew.
        suspect = game.table.public["laid_by"]
        hands[suspect] += entry.shown or game.view(ME).known_cards[suspect]
    if coming:
        hands[coming.seat].append(_card_in(game, coming.move))
    for seat in range(1, game.players):
        game.table.record[0]["hands"][seat] = pile_of(deck, filter(None, hands[seat]))
    if mover != ME:
        game.table.secrets["drawn_card"] = ANY_CARD


def _checked(view: View, entry: _Told) -> str:
    """The move with its call. The engine's reasons for refusing speak to the mover."""
    try:
        text = view.with_call(entry.move)
    except IllegalMove as error:
        if view.seat == ME:
            raise
        cause = str(error).partition(" (you may")[0]
        about_the_move = not cause.startswith("you") or entry.move.startswith((SWAP, CATCH))
        refusal = cause if about_the_move else f"seat {view.seat} cannot {entry.move} now"
        raise IllegalMove(refusal.replace("you cannot", f"seat {view.seat} cannot")) from None
    if entry.forgot_call and not text.endswith(CALL):
        raise ValueError(f"no call is due with {entry.move}")
    return text.removesuffix(f" {CALL}") if entry.forgot_call else text


def _name_new_cards(game: Game, kept: list[str], got: tuple[str, ...] | None) -> int:
    """Put the named cards in place of those that the engine handed out."""
    deck, table = game.rules.deck, game.table
    due = game.hand_sizes[ME] - len(kept)
    if got is not None and len(got) != due:
        advice = "" if due else ": undo that move first"
        raise ValueError(f"that move brought you {counted(due, 'card')}, not {len(got)}{advice}")
    if got is None and due:
        table.record[0]["hands"][ME] = pile_of(deck, kept)
        return due
    hand = [*kept, *(got or ())]
    _require_possible(game.view(ME), hand)
    table.record[0]["hands"][ME] = pile_of(deck, hand)
    if got and table.public["phase"] == Phase.DREW:
        table.secrets["drawn_card"] = 1 << deck.card_number[got[0]]
    return 0


def _correct_log(game: Game, since: int, got: tuple[str, ...]) -> None:
    """Put the named cards in the log too. Any beyond those from the stock came with a hand."""
    played = [unpacked(event) for event in game.table.events[since:].tolist()]
    cards, events = [game.rules.deck.card_number[card] for card in got], []
    received = len(cards) - sum(event[:2] == (Event.TOOK, ME) for event in played)
    for kind, seat, payload in played:
        if (kind, seat) == (Event.TOOK, ME):
            payload = payload & ~HIDDEN | cards.pop(0)
        events += [(kind, seat, payload)] * (kind != Event.RECEIVED)
        if kind == Event.ROTATED or (kind == Event.SWAPPED and ME in (seat, payload)):
            events += [(Event.RECEIVED, ME, cards.pop(0)) for _ in range(received)]
            received = 0
    game.table = game.table._replace(log=np.append(game.table.log[:since], logged(events)))
    game.table.record[0]["log"]["size"] = len(game.table.log)


def _require_possible(view: View, hand: list[str]) -> None:
    """The search trusts a view, so there must be some deal that fits it."""
    known = [card for cards in view.known_cards for card in cards]
    placed, deck = Counter(hand + view.discards + known), Counter(view.rules.all_cards())
    if extra := placed - deck:
        raise ValueError(f"that makes one {next(iter(extra))} more than the deck has")
    shuffled = Counter(cards_in(view.rules.deck, view.record[0]["public"]["stock_source"]))
    in_other_hands = (deck - placed - shuffled).total() + len(known)
    if in_other_hands > sum(view.hand_sizes[1:]):
        raise ValueError("that does not fit the cards that were in the last reshuffle")
