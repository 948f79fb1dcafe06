"""The rules in force, in plain words."""

from collections.abc import Iterable

from ..engine.state import CALL_FINE, CHALLENGE_FINE
from .cards import UNO
from .house_rules import Rules

_RANK_WORDS = {"A": "Ace", "J": "Jack", "Q": "Queen", "K": "King"}


def explain_rules(rules: Rules) -> list[tuple[str, str]]:
    """A heading and a paragraph for each topic that these rules have something to say on."""
    topics = {
        "The deal": _deal,
        "Playing a card": _playing,
        "Drawing": _drawing,
        "Special cards": _special_cards,
        "Penalties": _penalties,
        "The call": _call,
        "Winning": _winning,
        "Points": _points,
    }
    paragraphs = [(heading, " ".join(tell(rules))) for heading, tell in topics.items()]
    return [(heading, text) for heading, text in paragraphs if text]


def _deal(rules: Rules) -> Iterable[str]:
    decks = "a deck" if rules.decks == 1 else "two decks"
    yield (
        f"{rules.players} players get {_cards(rules.hand_size)} each from {decks} "
        f"({len(rules.all_cards())} cards)."
    )
    start = "a number card" if rules.deck.name == UNO.name else "any card but an 8"
    yield f"The discard pile starts with {start}, which has no effect."


def _playing(rules: Rules) -> Iterable[str]:
    if rules.deck.name == UNO.name:
        yield "Play a card of the colour in force, or with the top card's number or symbol."
        yield "A wild or a draw 4 goes on any card, and names the next colour."
    else:
        yield "Play a card of the suit in force, or of the top card's rank."
        yield "An 8 is wild: it goes on any card, and names the next suit."
    if rules.draw4 == "no-suit":
        yield "But you may only play a draw 4 while you hold no card of the colour in force."
    if rules.skip_names_suit:
        yield "A skip names the next colour too, though it has to match."


def _drawing(rules: Rules) -> Iterable[str]:
    if rules.draw_freely:
        yield "You may draw even when you could play."
    else:
        yield "You draw only when you cannot play."
    yield from _after_drawing(rules)
    if rules.reshuffle:
        yield "When the stock runs out, the discards under the top card become a new one."
    else:
        yield "The stock is never refilled."
    yield "With nothing left to draw, you pass instead."


def _after_drawing(rules: Rules) -> Iterable[str]:
    limit = f"up to {rules.draw_limit} cards in a turn" if rules.draw_limit else "without limit"
    if rules.play_drawn == "never":
        yield "You take one card, and that ends your turn."
    elif rules.play_drawn == "any" and rules.draw_limit == 1:
        yield "You take one card, and may then still play from your whole hand, or else pass."
    elif rules.play_drawn == "any":
        yield f"You take one card at a time, {limit}, and may play from your whole hand after each."
        if rules.draw_limit:
            yield "At the limit, you pass in place of drawing."
    else:
        choice = "play it or pass" if rules.play_drawn == "may" else "you must play it"
        yield f"You take one card. If it matches, {choice}."
        yield "If not, pass." if rules.draw_limit == 1 else f"If not, draw again, {limit}."


def _special_cards(rules: Rules) -> Iterable[str]:
    deck = rules.deck
    order = [*deck.ranks, *deck.card_number]
    for target, effect in sorted(rules.effects, key=lambda entry: order.index(entry[0])):
        yield f"{_spoken(rules, target)}: {_effect(rules, effect)}."


def _spoken(rules: Rules, target: str) -> str:
    deck = rules.deck
    if deck.name == UNO.name:
        return target.replace("-", " ").replace("draw", "draw ").capitalize()
    if target in deck.ranks:
        return _RANK_WORDS.get(target, target)
    card = deck.card(target)
    return f"{_spoken(rules, card.rank)} of {deck.suit_names[card.suit or '']}"


def _effect(rules: Rules, effect: str) -> str:
    if effect.startswith("draw"):
        return f"the next player takes {_cards(int(effect.removeprefix('draw')))}"
    reverse = "play changes direction" if rules.players > 2 else "with two players, it is a skip"
    return {
        "skip": "the next player loses their turn",
        "reverse": reverse,
        "again": "you move again",
        "none": "no effect",
    }[effect]


def _penalties(rules: Rules) -> Iterable[str]:
    if not any(effect.startswith("draw") for _, effect in rules.effects):
        return
    turn = "loses their turn as well" if rules.penalty_skips else "still has their turn"
    yield f"Whoever takes a penalty {turn}."
    if rules.stacking:
        yield "You may answer one with a penalty card of the same rank, which passes on the sum."
        yield "Otherwise draw, to take it all."
    if rules.draw4 == "challenge":
        yield "You answer a draw 4 with draw or challenge."
        yield "If its player held the colour in force, a challenge hands them the 4 and you move."
        yield f"If not, you take {4 + CHALLENGE_FINE}."
    yield "A penalty on a player's last card is dealt at once, and those cards count."


def _call(rules: Rules) -> Iterable[str]:
    if rules.uno_call:
        yield 'Say "UNO" as you play your second-to-last card.'
        yield f"Forgetting it, or saying it with any other move, costs you {CALL_FINE} cards."


def _winning(rules: Rules) -> Iterable[str]:
    yield "The first player with no cards left wins."
    yield (
        f"If everyone in a row passes without drawing, or the game reaches move "
        f"{rules.max_moves:,}, the lowest hand wins. If that is tied, nobody does."
    )


def _points(rules: Rules) -> Iterable[str]:
    yield "Each other player pays the winner what their hand is worth, less the winner's own."
    if rules.deck.name == UNO.name:
        yield "A wild or a draw 4 is worth 50, a skip, reverse or draw 2 is worth 20,"
    else:
        yield "An 8 is worth 50, a Jack, Queen or King 10, an Ace 1,"
    yield "and any other card its number."


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"
