"""Moves, penalties and prompts in words."""

from collections.abc import Iterable, Iterator, Sequence

from ..game_state.history import OFFERS, PlayedMove
from ..game_state.view import View
from ..rules import Rules
from ..rules.cards import CALL, CATCH, PLAIN_MOVES, SWAP, Deck
from .events import Event, Played
from .words import Phrase, counted, joined, listed, mid_sentence

_LAID = {"set": " added ", "jump-in": " jumped in with "}


def narrate(
    event: Event, rules: Rules, names: Sequence[str], seen_by: Iterable[int]
) -> list[Phrase]:
    """The event in sentences. It names only the cards gained or seen by the seats in `seen_by`.

    They are in the past tense, which is the same for "You" as for anyone else.
    """
    turn, deck = event.turn, rules.deck
    lines: list[Phrase] = [[names[turn.seat], *_action(turn, deck, names), "."]]
    lines += [[line] for line in _consequences(event, rules, names)]
    return lines + [line for seat in seen_by for line in narrate_gains(turn, deck, names, seat)]


def narrate_gains(
    turn: PlayedMove, deck: Deck, names: Sequence[str], seat: int
) -> Iterator[Phrase]:
    """The cards that the move showed or brought to this seat."""
    if turn.shown and seat == turn.seat:
        holder, hand = names[turn.shown[0][0]], cards_phrase(deck, (c for _, c in turn.shown))
        yield [f"{holder} showed {mid_sentence(names[seat])} ", *hand, "."]
    for verb, gains in ("picked up", turn.received), ("got", turn.taken):
        if cards := [card for owner, card in gains if owner == seat]:
            yield [f"{names[seat]} {verb} ", *cards_phrase(deck, cards), "."]


def narrate_deal(game: Played, names: Sequence[str], subject: str = "The game") -> list[Phrase]:
    """The start card, what it did, and who moves first where that varies."""
    opening, rules = game.opening, game.rules
    card, lines = rules.deck.card(opening.move), list(_effects(opening, names))
    if card.wild:
        but = "" if rules.wild_on_wild else " but a wild"
        lines.append(f"No {rules.deck.suit_word} is in force, so any card{but} may be played.")
    if opening.next_seat is not None and opening.pending:
        lines.append(_must_answer(opening, names))
    elif opening.next_seat is not None and (lines or rules.lead != "first"):
        lines.append(f"First to move: {mid_sentence(names[opening.next_seat])}.")
    start: Phrase = [f"{subject} starts on ", card, "."]
    rest: list[Phrase] = [[line] for line in lines]
    return [start, *rest]


def headline(game: Played, names: Sequence[str]) -> str:
    """Who won the game, and how much."""
    if game.winner is None:
        return "Nobody won: the lowest hands are tied."
    first, *partner = game.winners
    winners = listed([names[first], *(mid_sentence(names[seat]) for seat in partner)])
    return f"{winners} won {counted(game.points[game.winner], 'point')}."


def game_title(game: str) -> str:
    """A preset's name as people write it."""
    for family, name in {"uno": "UNO", "crazy-eights": "Crazy Eights"}.items():
        if game.startswith(family):
            variant = game.removeprefix(family).strip("-")
            return f"{name} ({variant})" if variant else name
    return game.title()


def title(rules: Rules) -> str:
    """The game's name, and whether its rules were changed."""
    return game_title(rules.game) + (" with house rules" if rules.changes() else "")


def known_cards(view: View, names: Sequence[str]) -> list[Phrase]:
    """The cards that this seat gave away or was shown, and knows others to hold still."""
    return [
        [f"Known to be with {mid_sentence(name)}: ", *cards_phrase(view.rules.deck, cards)]
        for name, cards in zip(names, view.known_cards, strict=True)
        if cards
    ]


def cards_phrase(deck: Deck, cards: Iterable[str]) -> Phrase:
    """The cards in a row."""
    return joined(([deck.card(card)] for card in cards), " ")


def card_of(move: str) -> str:
    """The card that a move lays, or else its kind, such as `draw` or `swap`."""
    return move.removesuffix(f" {CALL}").partition(":")[0]


def seat_of(swap: str) -> int:
    """The seat that a swap names."""
    return int(swap.removesuffix(f" {CALL}").partition(":")[2])


def move_phrase(deck: Deck, move: str) -> Phrase:
    """A move as it is typed."""
    name = card_of(move)
    return [deck.card(name), move.removeprefix(name)] if name in deck.card_number else [move]


def move_in_words(deck: Deck, text: str, names: Sequence[str]) -> Phrase:
    """A move as it is said."""
    name = text.removesuffix(f" {CALL}")
    call = "" if name == text else ", UNO!"
    if card_of(name) == SWAP:
        return [f"swap with {mid_sentence(names[seat_of(name)])}{call}"]
    move = deck.moves[deck.move_number[name]]
    suit = f" for {deck.suit_names[move.named_suit]}" if move.named_suit else ""
    return [move.card or name, suit + call]


def in_force(view: View) -> str:
    """The name of the suit in force."""
    deck = view.rules.deck
    return deck.suit_names[view.suit] if view.suit else f"no {deck.suit_word}"


def what_is_asked(view: View) -> str:
    """The mover's situation, in a sentence. It leaves out a chance to catch."""
    legal = [move for move in view.legal_moves() if move != CATCH]
    others = [move for move in legal if move in PLAIN_MOVES]
    if view.phase == "swap":
        return "Choose whose hand to take."
    if view.phase in OFFERS:
        add = f"Add another {view.rules.deck.card(view.top).rank}"
        return f"{add if view.phase == 'set' else 'You hold the same card: jump in'}, or pass."
    if view.pending_penalty:
        answers = ["draw to take them"] if "draw" in legal else []
        answers += ["challenge"] if "challenge" in legal else []
        answers += ["pass them on"] if others != legal else []
        return f"{counted(view.pending_penalty, 'penalty card')} to come: {', or '.join(answers)}."
    if others == legal:
        return f"Nothing to play: {' or '.join(others)}."
    return ", or ".join(["Play a card", *others]) + "."


def catchable(view: View, names: Sequence[str]) -> str:
    """Whom the mover can catch without the call, if anyone."""
    if CATCH not in view.legal_moves():
        return ""
    return listed(mid_sentence(names[seat]) for seat in view.exposed if seat != view.seat)


def _action(turn: PlayedMove, deck: Deck, names: Sequence[str]) -> Phrase:
    if turn.move == CATCH:
        return [f" caught {listed(mid_sentence(names[s]) for s in turn.victims)} without the call"]
    if card_of(turn.move) == SWAP:
        return [f" swapped hands with {mid_sentence(names[seat_of(turn.move)])}"]
    move = deck.moves[deck.move_number[turn.move]]
    if move.card:
        named = [f" and named {deck.suit_names[move.named_suit]}"] if move.named_suit else []
        return [_LAID.get(turn.phase, " played "), move.card, *named]
    if turn.move == "draw" and turn.phase in ("stack", "challenge"):
        return [" accepted the penalty"]
    return [{"draw": " drew a card", "pass": " passed", "challenge": " challenged"}[move.name]]


def _consequences(event: Event, rules: Rules, names: Sequence[str]) -> Iterator[str]:
    turn, mover = event.turn, names[event.turn.seat]
    if turn.reshuffled:
        yield "The discards were shuffled into a new stock."
    if turn.miscalled:
        slip = "called UNO at the wrong time" if turn.called else "forgot to call UNO"
        fine = f" and took {counted(turn.fined, 'card')}" if turn.fined else ""
        yield f"{mover} {slip}{fine}."
    elif turn.called:
        yield f'{mover} called "UNO!"'
    if turn.phase == "jump-in" and rules.effect_of(rules.deck.card(card_of(turn.move))):
        yield "It acts in place of the first."
    if turn.move == "challenge":
        yield f"The challenge {'failed' if turn.victim == turn.seat else 'succeeded'}."
    yield from _effects(turn, names)
    if not event.settled or turn.next_seat is None:
        return
    keeps_turn = turn.next_seat == turn.seat and turn.move not in ("draw", CATCH)
    if turn.pending and turn.move != CATCH:
        yield _must_answer(turn, names)
    elif keeps_turn and not (turn.victims or turn.skips):
        yield f"{mover} may move again."


def _effects(turn: PlayedMove, names: Sequence[str]) -> Iterator[str]:
    """What the cards did, in the order in which they act. A last card's turns go untold."""
    goes_on = turn.next_seat is not None
    if turn.reversed and goes_on:
        yield "Play changed direction."
    if turn.swapped and card_of(turn.move) != SWAP:  # With two players there is no choice.
        yield "The two hands were swapped."
    if turn.rotated:
        yield "Every hand went to the next player."
    fates: dict[int, list[str]] = {}
    for seat in turn.victims:
        count = turn.dealt_to.count(seat)
        fates[seat] = [f"took {counted(count, 'card') if count else 'no cards, as none were left'}"]
    for seat in dict.fromkeys(turn.skips if goes_on else ()):
        fates.setdefault(seat, []).append("lost a turn")
    for seat, fate in fates.items():
        yield f"{names[seat]} {' and '.join(fate)}."


def _must_answer(turn: PlayedMove, names: Sequence[str]) -> str:
    return f"{names[turn.next_seat or 0]} must answer a penalty of {turn.pending}."
