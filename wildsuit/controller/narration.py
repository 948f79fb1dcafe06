"""Moves, penalties and prompts in words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from wildsuit.envs.files.record import Record
from wildsuit.envs.game import Game
from wildsuit.envs.history import Turn
from wildsuit.envs.rules.cards import CALL, Deck
from wildsuit.envs.view import View

from .words import Phrase, counted, joined


@dataclass(frozen=True)
class Event:
    """A turn, and the cards that it brought each seat. Those are for that seat's eyes only."""

    turn: Turn
    gained: list[list[str]]
    took_penalty: bool  # The move was `draw`, but as the answer to a waiting penalty.


def event_between(before: Game, after: Game) -> Event:
    """What happened in the one move that leads from one position to the other."""
    turn, gained = after.history[-1], []
    laid = after.rules.deck.moves[after.rules.deck.move_number[turn.move]].card
    for seat in range(after.players):
        kept = Counter(before.hand(seat))
        if laid and seat == turn.seat:
            kept[laid.name] -= 1
        gained.append(list((Counter(after.hand(seat)) - kept).elements()))
    return Event(turn, gained, took_penalty=turn.move == "draw" and before.pending_penalty > 0)


def events_of(game: Game) -> Iterator[Event]:
    """The event of each move that has been made."""
    positions = Record(game).replay()
    before = next(positions).copy()
    for after in positions:
        yield event_between(before, after)
        before = after.copy()


def narrate(event: Event, deck: Deck, names: Sequence[str], seen_by: Iterable[int]) -> list[Phrase]:
    """The event in sentences. It names only the cards gained by the seats in `seen_by`.

    They are in the past tense, which is the same for "You" as for anyone else.
    """
    turn, mover = event.turn, names[event.turn.seat]
    lines = [[mover, *_action(event, deck), "."]]
    if turn.reshuffled:
        lines.append(["The discards were shuffled into a new stock."])
    if turn.miscalled:
        slip = "called UNO at the wrong time" if turn.called else "forgot to call UNO"
        lines.append([f"{mover} {slip} and took {counted(turn.fined, 'card')}."])
    elif turn.called:
        lines.append([f'{mover} called "UNO!"'])
    if turn.move == "challenge":
        lines.append([f"The challenge {'failed' if turn.victim == turn.seat else 'succeeded'}."])
    lines += _consequences(turn, names)
    for seat in seen_by:
        if event.gained[seat]:
            lines.append([f"{names[seat]} got ", *cards_phrase(deck, event.gained[seat]), "."])
    return lines


def cards_phrase(deck: Deck, cards: Iterable[str]) -> Phrase:
    """The cards in a row."""
    return joined(([deck.card(card)] for card in cards), " ")


def card_of(deck: Deck, text: str) -> str:
    """The card that a move lays, or the move's own name if it lays none."""
    move = deck.moves[deck.move_number[text.removesuffix(f" {CALL}")]]
    return move.card.name if move.card else move.name


def move_phrase(deck: Deck, text: str) -> Phrase:
    """A move as it is typed."""
    name = card_of(deck, text)
    return [deck.card(name), text.removeprefix(name)] if name in deck.card_number else [text]


def move_in_words(deck: Deck, text: str) -> Phrase:
    """A move as it is said."""
    name = text.removesuffix(f" {CALL}")
    move = deck.moves[deck.move_number[name]]
    suit = f" for {deck.suit_names[move.named_suit]}" if move.named_suit else ""
    return [move.card or name, suit + ("" if name == text else ", UNO!")]


def in_force(view: View) -> str:
    """The name of the suit in force."""
    return view.rules.deck.suit_names[view.suit]


def what_is_asked(view: View) -> str:
    """The mover's situation, in a sentence."""
    legal = view.legal_moves()
    others = [move for move in legal if move in ("draw", "pass", "challenge")]
    if view.pending_penalty:
        answers = ["draw to take them"] if "draw" in legal else []
        answers += ["challenge"] if "challenge" in legal else []
        answers += ["pass them on with a card"] if others != legal else []
        return f"{counted(view.pending_penalty, 'penalty card')} to come: {', or '.join(answers)}."
    if others == legal:
        return f"Nothing to play: {' or '.join(others)}."
    return ", or ".join(["Play a card", *others]) + "."


def _action(event: Event, deck: Deck) -> Phrase:
    move = deck.moves[deck.move_number[event.turn.move]]
    if move.card and move.named_suit:
        return [" played ", move.card, f" and named {deck.suit_names[move.named_suit]}"]
    if move.card:
        return [" played ", move.card]
    if event.took_penalty:
        return [" accepted the penalty"]
    return [{"draw": " drew a card", "pass": " passed", "challenge": " challenged"}[move.name]]


def _consequences(turn: Turn, names: Sequence[str]) -> list[Phrase]:
    fates: dict[int, list[str]] = {}
    if turn.victim is not None:
        took = counted(turn.dealt, "card") if turn.dealt else "no cards, as none were left"
        fates[turn.victim] = [f"took {took}"]
    lines: list[Phrase] = []
    if turn.next_seat is not None:
        if turn.skipped is not None:
            fates.setdefault(turn.skipped, []).append("lost a turn")
        if turn.reversed:
            lines.append(["Play changed direction."])
        if turn.pending:
            lines.append([f"{names[turn.next_seat]} must answer a penalty of {turn.pending}."])
        elif turn.next_seat == turn.seat and not fates and turn.move != "draw":
            lines.append([f"{names[turn.seat]} may move again."])
    told: list[Phrase] = [[f"{names[seat]} {' and '.join(fate)}."] for seat, fate in fates.items()]
    return told + lines
