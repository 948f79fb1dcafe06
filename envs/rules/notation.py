"""Cards and moves as people type them, turned into the spellings that we print."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ..utils.checks import quoted
from .cards import CALL, CATCH, FRENCH, JOKER, PLAIN_MOVES, SWAP, UNO, Deck

MAX_LENGTH = 10_000

_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_PLURAL = r"(?:e?s\b)?"  # So that `queens` is a rank, and not the queen of spades.
_DRAW = r"(?:draw|plus|d|\+)[ -]?"
_SPELLINGS = {
    FRENCH.name: {
        **{str(n): f"{n}|{_NUMBERS[n]}{_PLURAL}" for n in range(2, 10)},
        "10": f"10|ten{_PLURAL}|t",
        "A": f"ace{_PLURAL}|a",
        "J": f"jack{_PLURAL}|j",
        "Q": f"queen{_PLURAL}|q",
        "K": f"king{_PLURAL}|k",
        JOKER: f"joker{_PLURAL}|🃏",
        "C": "clubs?|c|♣|♧",
        "D": "diamonds?|d|♦|♢",
        "H": "hearts?|h|♥|♡",
        "S": "spades?|s|♠|♤",
    },
    UNO.name: {
        "draw4": rf"(?:wild (?:draw|plus)[ -]|(?:wild|w)-?(?:{_DRAW})?|{_DRAW})(?:4|four)",
        "draw2": f"{_DRAW}(?:2|two)",
        **{str(n): f"{n}|{_NUMBERS[n]}{_PLURAL}" for n in range(10)},
        "skip": f"skip{_PLURAL}|s",
        "reverse": f"reverse{_PLURAL}|rev",
        "wild": f"wild(?: ?card)?{_PLURAL}|w",
        "red": "red|r",
        "yellow": "yellow|y",
        "green": "green|g",
        "blue": "blue|b",
    },
}
_EXAMPLES = {FRENCH.name: "4D, QS or 8S:H", UNO.name: "red-5, blue-skip or wild:green"}
_SWAP = re.compile(
    rf"({CALL}\W*)?{SWAP}(?:-|[\s:]*)(?:with )?(?:seat )?(\+?[0-9])?(?:\W*({CALL}))?[\s.!]*"
)
_FILLER = re.compile(
    r"(?:['’]s\b(?!['’])|[\s\-:,;/|.!\"'“”‘’()\[\]\ufe0e\ufe0f\ufeff\u200b]|(?:of|and)\b)*"
)
_ENDS_A_CARD = re.compile(r"[,;/|]|and")
_DASHES = str.maketrans("_\u2010\u2013\u2014\u2212", "-----")


class _Word(NamedTuple):
    """A rank, a suit, a plain move or the call."""

    name: str
    typed: str
    gap: str  # What stood before it.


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
    words, found, place = _scan(deck, cards, "card"), [], 0
    while place < len(words):
        word, pair = words[place], words[place : place + 2]
        if _may_be_one_wild(pair) and (word.typed, pair[1].typed) != ("wild", "draw4"):
            raise ValueError(
                f"{quoted(_as_typed(pair))} could be one card or two: "
                "write wild+4 for one, or put a comma between two"
            )
        alone = _card(deck, word.name, None)
        card = alone or (_go_together(words, place) and _card_of(deck, [w.name for w in pair]))
        if not card:
            raise _not_a(deck, _as_typed(pair), "card")
        found.append(card)
        place += 1 if alone else 2
    return found


def parse_card(deck: Deck, text: str) -> str:
    if isinstance(text, str) and text in deck.card_number:
        return text
    if not (card := _card_of(deck, _words(deck, text, "card"))):
        raise _not_a(deck, text, "card")
    return card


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


def parse_kinds(deck: Deck, text: str) -> list[str]:
    """Suits, ranks and cards. Between two commas, `red 5` is one card, as it is in a hand."""

    def one(part: str) -> str:
        with suppress(ValueError):
            return parse_suit(deck, part)
        return parse_card_or_rank(deck, part)

    def several(part: str) -> list[str]:
        with suppress(ValueError):
            return parse_cards(deck, part)
        with suppress(ValueError):
            return [one(part)]
        return [one(word) for word in part.split()]

    return [kind for part in re.split("[,;]", text) for kind in several(part)]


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


def _card_of(deck: Deck, words: list[str]) -> str | None:
    """The card that is just this rank, or this rank and suit in either order."""
    if len(words) == 2:
        return _card(deck, words[0], words[1]) or _card(deck, words[1], words[0])
    return _card(deck, words[0], None) if len(words) == 1 else None


def _go_together(words: list[_Word], place: int) -> bool:
    """Whether two words of a line can be one card. In `r5 7 b2`, the 7 is not blue."""
    before, between, after, *_ = *(word.gap for word in words[place : place + 3]), ",", ","
    stand_alone = bool((before or not place) and after)
    return not _ENDS_A_CARD.search(between) and (" " not in between or stand_alone)


def _may_be_one_wild(pair: list[_Word]) -> bool:
    """As in `wild +4`. In a line of cards, `wild draw4` is how we print two."""
    is_those = [word.name for word in pair] == ["wild", "draw4"]
    return is_those and not _ENDS_A_CARD.search(pair[1].gap) and pair[1].typed[0] != "w"


def _as_typed(words: list[_Word]) -> str:
    return words[0].typed + "".join(word.gap + word.typed for word in words[1:])


def _words(deck: Deck, text: str, wanted: str) -> list[str]:
    """The words of a text that names one card at most."""
    words = _scan(deck, text, wanted)
    return [word.name for n, word in enumerate(words) if not _may_be_one_wild(words[n : n + 2])]


def _scan(deck: Deck, text: str, wanted: str) -> list[_Word]:
    """The longest reading of each word wins."""
    rest = unbroken = _tidied(deck, text, wanted)
    words: list[_Word] = []
    while True:
        gap = filler[0] if (filler := _FILLER.match(rest)) else ""
        if gap:
            rest = unbroken = rest[len(gap) :]
        if not rest:
            return words
        patterns = _patterns(deck.name)
        readings = [(found.end(), word) for word, p in patterns if (found := p.match(rest))]
        if not readings:
            raise _not_a(deck, text if wanted == "move" else unbroken.split()[0], wanted)
        end, word = max(readings)
        words.append(_Word(word, rest[:end], gap))
        rest = rest[end:]


def _tidied(deck: Deck, text: str, wanted: str) -> str:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise _not_a(deck, text, wanted)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_DASHES).split())


@functools.cache
def _patterns(deck: str) -> list[tuple[str, re.Pattern[str]]]:
    spellings = _SPELLINGS[deck] | {word: word for word in (*PLAIN_MOVES, CATCH, CALL)}
    return [(word, re.compile(pattern)) for word, pattern in spellings.items()]


def _not_a(deck: Deck, text: object, wanted: str) -> ValueError:
    moves = _EXAMPLES[deck.name]
    examples = moves if wanted == "move" else re.sub(r":\w+", "", moves)
    return ValueError(f"{quoted(text)} is not a {wanted} of {deck.title}, such as {examples}")
