"""Cards and moves as people type them, turned into the spellings that we print."""

import functools
import re
import unicodedata
from collections.abc import Iterable

from ..utils.checks import quoted
from .cards import CALL, CATCH, FRENCH, JOKER, PLAIN_MOVES, SWAP, UNO, Deck

MAX_LENGTH = 10_000

_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_SPELLINGS = {
    FRENCH.name: {
        **{str(n): f"{n}|{_NUMBERS[n]}" for n in range(2, 10)},
        "10": "10|ten|t",
        "A": "ace|a",
        "J": "jack|j",
        "Q": "queen|q",
        "K": "king|k",
        JOKER: "joker|🃏",
        "C": "clubs?|c|♣|♧",
        "D": "diamonds?|d|♦|♢",
        "H": "hearts?|h|♥|♡",
        "S": "spades?|s|♠|♤",
    },
    UNO.name: {
        "draw4": r"wild[ -]draw[ -](?:4|four)|(?:draw|plus|d|\+)[ -]?(?:4|four)",
        "draw2": r"(?:draw|plus|d|\+)[ -]?(?:2|two)",
        **{str(n): f"{n}|{_NUMBERS[n]}" for n in range(10)},
        "skip": "skip|s",
        "reverse": "reverse|rev",
        "wild": "wild|w",
        "red": "red|r",
        "yellow": "yellow|y",
        "green": "green|g",
        "blue": "blue|b",
    },
}
_EXAMPLES = {FRENCH.name: "4D, QS or 8S:H", UNO.name: "red-5, blue-skip or wild:green"}
_SWAP = re.compile(
    rf"({CALL}\W*)?{SWAP}[\s:]*(?:with )?(?:seat )?(\+?[0-9])?(?:\W*({CALL}))?[\s.!]*"
)
_FILLER = re.compile(r"(?:[\s\-:,;.!\"'\ufe0e\ufe0f\ufeff]|of\b)*")


def parse_move(deck: Deck, text: str) -> tuple[str, bool]:
    """The move, and whether the call came with it. It may lack the suit or seat that it needs."""
    if isinstance(text, str) and (printed := text.removesuffix(f" {CALL}")) in deck.move_number:
        return printed, printed != text
    if swap := _SWAP.fullmatch(_tidied(deck, text, "move")):
        return ":".join(filter(None, (SWAP, swap[2]))), bool(swap[1] or swap[3])
    words = _words(deck, text, "move")
    called = CALL in words
    if called:
        words.remove(CALL)
    if len(words) == 1 and words[0] in (*PLAIN_MOVES, CATCH):
        return words[0], called
    if words[:2] == ["wild", "draw4"]:
        del words[0]
    ranks = [word for word in words if word not in deck.suits]
    suits = [word for word in words if word in deck.suits]
    if len(ranks) == 1:
        card = _card(deck, ranks[0], None) or (suits and _card(deck, ranks[0], suits.pop(0)))
        if card and len(suits) <= 1:
            return ":".join([card, *suits]), called
    raise _not_a(deck, text, "move")


def parse_cards(deck: Deck, cards: str | Iterable[str]) -> list[str]:
    """Cards from a list, or from one line of text."""
    if not isinstance(cards, str):
        if not isinstance(cards, Iterable):
            raise ValueError(f"expected a list of cards, not {quoted(cards)}")
        return [parse_card(deck, card) for card in cards]
    words, found = _words(deck, cards, "card")[::-1], []
    while words:
        pair = [words.pop()]
        card = _card(deck, pair[0], None)
        if not card and words:
            pair.append(words.pop())
            card = _card(deck, pair[0], pair[1]) or _card(deck, pair[1], pair[0])
        if not card:
            raise _not_a(deck, " ".join(pair), "card")
        found.append(card)
    return found


def parse_card(deck: Deck, text: str) -> str:
    if isinstance(text, str) and text in deck.card_number:
        return text
    if not isinstance(text, str) or len(cards := parse_cards(deck, text)) != 1:
        raise _not_a(deck, text, "card")
    return cards[0]


def parse_laid_card(deck: Deck, text: str) -> tuple[str, str | None]:
    """A card, and the suit that it named if the text says, as in `8S:H`."""
    try:
        card, _, suit = parse_move(deck, text)[0].partition(":")
    except ValueError:
        card = suit = ""
    if card not in deck.card_number:
        raise _not_a(deck, text, "card")
    return card, suit or None


def parse_card_or_rank(deck: Deck, text: str) -> str:
    words = _words(deck, text, "card or rank")
    return words[0] if len(words) == 1 and words[0] in deck.ranks else parse_card(deck, text)


def parse_rank(deck: Deck, text: str) -> str:
    try:
        (rank,) = _words(deck, text, "rank")
    except ValueError:
        rank = ""
    if rank not in deck.ranks:
        raise ValueError(f"{quoted(text)} is not a rank: choose from {' '.join(deck.ranks)}")
    return rank


def parse_suit(deck: Deck, text: str) -> str:
    try:
        (suit,) = _words(deck, text, deck.suit_word)
    except ValueError:
        suit = ""
    if suit not in deck.suits:
        choices = ", ".join(deck.suit_names.values())
        raise ValueError(f"{quoted(text)} is not a {deck.suit_word}: choose from {choices}")
    return suit


def _card(deck: Deck, rank: str, suit: str | None) -> str | None:
    return next((card.name for card in deck.cards if (card.rank, card.suit) == (rank, suit)), None)


def _words(deck: Deck, text: str, wanted: str) -> list[str]:
    """The ranks, suits, plain moves and calls in the text. The longest reading wins."""
    rest = _tidied(deck, text, wanted)
    words: list[str] = []
    unbroken = rest
    while True:
        gap = _FILLER.match(rest)
        if gap and gap.end():
            rest = unbroken = rest[gap.end() :]
        if not rest:
            return words
        patterns = _patterns(deck.name)
        readings = [(found.end(), word) for word, p in patterns if (found := p.match(rest))]
        if not readings:
            raise _not_a(deck, text if wanted == "move" else unbroken.split()[0], wanted)
        end, word = max(readings)
        words.append(word)
        rest = rest[end:]


def _tidied(deck: Deck, text: str, wanted: str) -> str:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise _not_a(deck, text, wanted)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


@functools.cache
def _patterns(deck: str) -> list[tuple[str, re.Pattern[str]]]:
    spellings = _SPELLINGS[deck] | {word: word for word in (*PLAIN_MOVES, CATCH, CALL)}
    return [(word, re.compile(pattern)) for word, pattern in spellings.items()]


def _not_a(deck: Deck, text: object, wanted: str) -> ValueError:
    moves = _EXAMPLES[deck.name]
    examples = moves if wanted == "move" else re.sub(r":\w+", "", moves)
    return ValueError(f"{quoted(text)} is not a {wanted} of {deck.title}, such as {examples}")
