"""All that one seat knows, in words: for language models, and for `render`."""

from collections.abc import Iterator, Sequence

from ..game_state.view import View
from ..rules import Rules
from ..rules.explain import explain_rules
from .events import events_of
from .knowledge import of_suit, shown_by
from .sentences import catchable, in_force, known_cards, narrate, title, what_is_asked
from .words import YOU, holds, mid_sentence, plain

_FEWEST_RECENT = 6  # Moves. A larger table has two for each seat.


def view_text(view: View) -> str:
    names = [YOU if seat == view.seat else f"Seat {seat}" for seat in range(view.players)]
    parts = _seating, _recent_moves, _table, _hands, _choice
    return "\n".join(line for part in parts for line in part(view, names))


def rules_text(rules: Rules, is_match: bool, makes_call: bool = False) -> str:
    """The rules, for a reader that has the call made for it unless it `makes_call` itself."""
    topics = dict(explain_rules(rules))
    if not is_match:
        del topics["Matches"]
    if rules.uno_call and makes_call:
        topics["The call"] += ' To call, end your move with "uno".'
    elif rules.uno_call == "caught":
        topics["The call"] += " Your own call is made for you."
    elif rules.uno_call:
        del topics["The call"]
    lines = (f"{heading}: {text}" for heading, text in topics.items())
    return "\n".join([f"You are playing {title(rules)}.", *lines])


def _seating(view: View, names: Sequence[str]) -> Iterator[str]:
    partners = (seat for seat in view.rules.side_of(view.seat) if seat != view.seat)
    yield f"You are Seat {view.seat}." + "".join(f" {names[s]} is your partner." for s in partners)
    if view.target:
        tallies = (f"{mid_sentence(name)} {n}" for name, n in zip(names, view.tally, strict=True))
        yield f"The match goes to {view.target}. Won so far: {', '.join(tallies)}."


def _recent_moves(view: View, names: Sequence[str]) -> Iterator[str]:
    events = events_of(view) if view.has_past else []
    if events:
        yield "Recent moves, oldest first:"
    for event in events[-max(_FEWEST_RECENT, 2 * view.players) :]:
        yield f"- {' '.join(map(plain, narrate(event, view.rules, names, [view.seat])))}"


def _table(view: View, _names: Sequence[str]) -> Iterator[str]:
    deck, under = view.rules.deck, view.discards
    yield f"Top card: {view.top}, with {in_force(view)} in force. Stock: {view.stock_size}."
    if "challenge" in view.legal_moves() and view.covered_suit:
        yield f"It was laid while {deck.suit_names[view.covered_suit]} was in force."
    under.remove(view.top)
    cards, piles = [deck.card(card) for card in under], []
    for suit, kind in (deck.suit_names | {None: "wilds"}).items():
        if pile := [card.rank if suit else card.name for card in cards if of_suit(card, suit)]:
            piles.append(f"{kind} {' '.join(pile)}")
    if piles:
        yield f"Other discards: {'; '.join(piles)}."


def _hands(view: View, names: Sequence[str]) -> Iterator[str]:
    order = [view.seat_ahead(places) for places in range(1, view.players)]
    for seat in order:
        shown = ", ".join(shown_by(view, seat))
        lead = "After you, " if seat == order[0] else "Then "
        yield lead + holds(names[seat], view.hand_sizes[seat]) + (f": {shown}." if shown else ".")
    yield from map(plain, known_cards(view, names))
    yield f"Your hand: {', '.join(view.hand) or 'empty'}"


def _choice(view: View, names: Sequence[str]) -> Iterator[str]:
    if view.over:
        winners = " and ".join(mid_sentence(names[seat]) for seat in view.winners)
        yield f"The game is over: {winners or 'nobody'} won."
    elif view.to_move != view.seat:
        mover = "Another seat" if view.to_move is None else names[view.to_move]
        waits = f" A penalty of {view.pending_penalty} waits." * bool(view.pending_penalty)
        yield f"{mover} is to move.{waits}"
    else:
        if offenders := catchable(view, names):
            yield f"You can catch {offenders} without the call, and still have your turn."
        yield what_is_asked(view)
        yield f"Legal moves: {', '.join(view.legal_moves())}"
