"""Finds the move in free text. Which words make a card is for `rules/notation.py` alone to say."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ..game_state.view import IllegalMove, View
from ..rules.cards import CALL, SWAP, Deck
from ..rules.notation import MAX_LENGTH, parse_card, parse_move, parse_rank, parse_suit
from ..utils.checks import quoted

_MARKUP = re.compile(r"[*`\ufe0e\ufe0f]")
_WORD = re.compile(r"\+?[^\W_]+(?:['’][^\W_]+)?|[♠-♧🃏]")
_WITHIN_A_MOVE = re.compile(r"[^\S\n]*|[-:_\u2010\u2013]")  # What may stand between its words.
_LONGEST_MOVE = 4  # In words: `wild draw four blue`.
# Words that only count things: `a heart`, `two red cards`, `I draw 2`.
_COUNTING = re.compile(r"\ba(?= (?!of\b)[a-z])|\b(?!draw)\w+(?= cards\b)|(?<=\bI draw )\w+", re.I)
_SHORT_ENGLISH = ("ad", "ah", "as", "ha")
_CHOOSING = re.compile(r"cho[ois]|nam[ei]|call|pick|declar|chang|switch|select|mak[ei]|colo|suit")
_CHOICE_WITHIN = 5  # Words, as in `change it from now to blue`.


def move_in(view: View, text: str) -> tuple[int, bool]:
    """The last legal move that the text names, and whether the call follows it.

    If it names none, `IllegalMove` says what is wrong with the last one that it does name.
    """
    fault = None
    for move, called in _moves_named(view, text[-MAX_LENGTH:]):
        try:
            return view.read_move(move)[0], called
        except IllegalMove as error:
            fault = fault or error
    raise fault or IllegalMove(f"{quoted(text)} names no move")


def _moves_named(view: View, text: str) -> Iterator[tuple[str, bool]]:
    """From the last to the first."""
    deck, text = view.rules.deck, _MARKUP.sub("", text)
    if whole := _read(parse_move, deck, text):
        yield whole
    text = _COUNTING.sub("some", text)
    words = list(_WORD.finditer(text))
    later: list[str] = []  # The words after this place that are no part of a move.
    while words:
        move, length = _move_at_end(view, words)
        if move:
            yield _completed(view, move, later), CALL in later
        if not length:
            later.insert(0, words[-1][0].casefold())
        del words[-max(length, 1) :]


def _move_at_end(view: View, words: list[re.Match[str]]) -> tuple[str | None, int]:
    """The longest move that ends with the last word, and how many words it takes."""
    deck, text, found = view.rules.deck, words[0].string, (None, 0)
    for length, word in enumerate(reversed(words[-_LONGEST_MOVE:]), 1):
        gap = text[word.end() : words[1 - length].start()] if length > 1 else ""
        if not _WITHIN_A_MOVE.fullmatch(gap) or _is_only_english(deck, word[0]):
            break
        phrase = text[word.start() : words[-1].end()]
        if reading := _read(parse_move, deck, phrase):
            card, _, suit = reading[0].partition(":")
            if not suit or card == SWAP or _names_suit(view, card):
                found = reading[0], length
        elif length == 2 and _read(parse_rank, deck, phrase) == "draw2":
            found = None, length  # It lacks its colour, but is not the move `draw`.
    return found


def _is_only_english(deck: Deck, word: str) -> bool:
    """As `and`, or as `gone` and `height`, which spell the green 1 and the 8 of hearts."""
    if word.casefold() in ("and", CALL):
        return True
    if (
        not word.isalpha()
        or word.isupper()
        or (len(word) == 2 and word.lower() not in _SHORT_ENGLISH)
    ):
        return False
    move, _ = _read(parse_move, deck, word) or ("", False)
    card = _read(parse_card, deck, move.partition(":")[0])
    return bool(card and deck.card(card).suit)


def _completed(view: View, move: str, later: list[str]) -> str:
    """With the seat or the suit that it needs, if the words after it choose one."""
    if move == SWAP:
        return next((f"{SWAP}:{word}" for word in later if word.isdecimal()), move)
    reach = int(_names_suit(view, move))
    for word in later if reach else ():
        if reach > 0 and (suit := _read(parse_suit, view.rules.deck, word)):
            return f"{move}:{suit}"
        reach = _CHOICE_WITHIN if _CHOOSING.match(word) else reach - 1
        reach = max(reach, word in ("as", "for", "to", "with"))
    return move


def _names_suit(view: View, card: str) -> bool:
    deck = view.rules.deck
    return card in deck.card_number and bool(view.rules.names_suit(deck.card(card)))


def _read(parse: Callable[[Deck, str], Any], deck: Deck, text: str) -> Any:
    with suppress(ValueError):
        return parse(deck, text)
    return None
