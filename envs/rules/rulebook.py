"""`Rules` as the tables of numbers that the engine reads."""

import functools
import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..engine.state import (
    ANY_CARD,
    CARD_KINDS,
    LAP,
    NO_SUIT,
    OPTIONS,
    PILE,
    RANKS,
    RULEBOOK,
    SUITS,
    Array,
    Effect,
    MoveKind,
)
from .cards import Card, Deck, Move
from .house_rules import RULES, Rules

_EVENTS_BESIDE_CARDS = 48  # Of one move: itself, its proofs, and each seat skipped or penalised.
_MINOR = ("hand_size", "uno_call", "max_moves", "start_card", "lead", "wild_on_wild")
_FOLLOW_FROM_MINOR = ("starters", "holds_back", "rule_bytes", "rule_floats")
_SCALES = np.repeat([1 / 2, 1 / 64, 1 / 8, 1, 1 / 8], [CARD_KINDS] * 3 + [47, 3])


@functools.lru_cache(maxsize=256)
def rulebook(rules: Rules) -> Array:
    """The engine's record of these rules, in an array of one. It is shared, so never change it."""
    books = np.zeros(1, RULEBOOK)
    book, deck = books[0], rules.deck
    for name, rule in RULES.items():
        if name in (RULEBOOK.names or ()):
            value, choices = getattr(rules, name), getattr(rule.kind, "choices", None)
            book[name] = choices.index(value) if choices else value
    book["sides"] = rules.sides
    book["seat_at"] = np.arange(-LAP, 2 * LAP) % rules.players
    book["suits_in_play"] = sum(1 << deck.suits.index(suit) for suit in deck.suits_in_play)
    book["suit_count"] = len(deck.suits_in_play)

    cards = rules.all_cards()
    book["deck"] = pile_of(deck, cards)
    book["deck_size"] = len(cards)
    book["deck_cards"][: len(cards)] = [deck.card_number[card] for card in cards]
    _fill_cards(book, rules)
    _fill_card_sets(book, rules)
    _fill_moves(book, rules)
    book["rule_bytes"] = _rule_bytes(book)
    book["rule_floats"] = np.concatenate([book["card_bytes"], book["rule_bytes"]]) * _SCALES
    # Each card can be taken or shown once in a move, and received in both a swap and a rotation.
    book["log_margin"] = len(cards) * (3 if book["hands_move"] else 1) + _EVENTS_BESIDE_CARDS
    book["play_key"] = _play_key(book)
    return books


def _play_key(book: Any) -> int:
    """Equal for rules that differ only in what hardly bears on the best move."""
    left_out = _MINOR + _FOLLOW_FROM_MINOR
    fields = {name: book[name] for name in book.dtype.names if name not in left_out}
    fields["value"] = fields["card_bytes"] = book["value"] * book["copies"]  # Not of absent cards.
    major = b"".join(field.tobytes() for field in fields.values())
    return int.from_bytes(hashlib.blake2b(major, digest_size=7).digest())


def pile_of(deck: Deck, cards: Iterable[str]) -> tuple[int, ...]:
    """The fields of the engine's pile that holds these cards."""
    counts = np.bincount([deck.card_number[card] for card in cards], minlength=CARD_KINDS)
    digits = range(len(PILE.names or ()))
    return tuple(int((counts >> digit & 1) @ (1 << np.arange(CARD_KINDS))) for digit in digits)


def cards_in(deck: Deck, pile: np.void) -> list[str]:
    """The cards of an engine's pile, by suit and then rank."""
    ones, twos, fours, eights = pile.item()
    cards, held = [], ones | twos | fours | eights
    while held:
        n = (held & -held).bit_length() - 1
        copies = (
            (ones >> n & 1) + 2 * (twos >> n & 1) + 4 * (fours >> n & 1) + 8 * (eights >> n & 1)
        )
        cards += [deck.cards[n].name] * copies
        held &= held - 1
    return cards


def _fill_cards(book: Any, rules: Rules) -> None:
    deck = rules.deck
    for number, card in enumerate(deck.cards):
        effect = (card.copies and rules.effect_of(card)) or "none"
        penalty = int(effect.removeprefix("draw")) if effect.startswith("draw") else 0
        book["rank"][number] = deck.ranks.index(card.rank)
        book["copies"][number] = card.copies * rules.decks
        book["value"][number] = card.value
        book["effect"][number] = Effect.PENALTY if penalty else Effect[effect.upper()]
        book["penalty"][number] = penalty
    effects = book["effect"] + np.maximum(book["penalty"] - 1, 0)
    book["card_bytes"] = np.concatenate([book["copies"], book["value"], effects])
    book["has_twins"] = book["copies"].max() > 1
    book["hands_move"] = np.isin(book["effect"], (Effect.SWAP, Effect.ROTATE)).any()
    book["shows_hands"] = book["hands_move"] or rules.draw4 == "challenge"


def _fill_card_sets(book: Any, rules: Rules) -> None:
    deck, effect, penalty = rules.deck, book["effect"], book["penalty"]

    def where(test: Callable[[Card], object]) -> int:
        return sum(1 << number for number, card in enumerate(deck.cards) if test(card))

    book["wilds"] = wilds = where(lambda card: card.wild)
    book["wild_ranks"] = sum({1 << deck.ranks.index(c.rank) for c in deck.cards if c.wild})
    book["draw4s"] = where(lambda card: card.rank == "draw4")
    book["starters"] = where(rules.may_start)
    book["suit_namers"] = where(rules.names_suit)
    book["actions"] = actions = _as_set(effect != Effect.NONE)
    book["penalties"] = penalties = _as_set(penalty > 0)
    skips = np.isin(effect, (Effect.SKIP, Effect.REVERSE)) | (penalty > 0) & rules.penalty_skips
    book["turn_keepers"] = _as_set((effect == Effect.AGAIN) | skips & (rules.players == 2))
    never_last = {"any": 0, "no-wild": wilds, "plain": wilds | actions}
    book["never_last"] = never_last[rules.last_card]
    book["holds_back"] = any((book["never_last"], rules.draw4 == "no-suit", not rules.wild_on_wild))
    for number, suit in enumerate(deck.suits):
        book["of_suit"][number] = _as_set([card.suit == suit for card in deck.cards]) & ~wilds
        book["suit_sizes"] |= (
            book["copies"] @ _bits(book["of_suit"][number], CARD_KINDS) << 8 * number
        )
    book["on_suit"] = book["of_suit"] | wilds
    book["on_suit"][NO_SUIT] = ANY_CARD
    for number in range(len(deck.cards)):
        same_rank = _as_set((book["rank"] == book["rank"][number])[: len(deck.cards)])
        higher = _as_set(penalty >= penalty[number])
        answers = {False: 0, True: same_rank, "any": ANY_CARD, "higher": higher}[rules.stacking]
        book["same_rank"][number], book["answers"][number] = same_rank, answers & penalties


def _as_set(chosen: Any) -> int:
    return sum(1 << int(number) for number in np.flatnonzero(chosen))


def _bits(chosen: int, width: int) -> Array:
    return chosen >> np.arange(width) & 1


def _rule_bytes(book: Any) -> Array:
    """The columns of an observation from `rules.wild_ranks` to `rules.draw_limit`."""
    words = {"play_drawn": 4, "stacking": 4, "draw4": 3, "uno_call": 3, "last_card": 3, "lead": 3}
    switches = "draw_freely reshuffle penalty_skips skip_names_suit start_card sets jump_in teams"
    parts: tuple[Any, ...] = (
        _bits(book["wild_ranks"], RANKS + 2),
        _bits(book["suits_in_play"], SUITS),
        *(_bits(1 << book[name], choices) for name, choices in words.items()),
        [book[name] != 0 for name in switches.split()],
        [min(book[name], 255) for name in ("players", "hand_size", "draw_limit")],
    )
    return np.concatenate(parts)


def _fill_moves(book: Any, rules: Rules) -> None:
    deck = rules.deck
    book["move_sets"] = [1] * OPTIONS
    for number, move in enumerate(deck.moves):
        book["kind_of"][number] = kind = _kind_of(move)
        option = deck.card_number[move.card.name] if move.card else CARD_KINDS + kind
        book["option_of"][number] = option
        if move.card is None:
            if move.places <= 1:
                book["move_of"][option] = number
            continue
        book["suit_after"][number] = deck.suits.index(move.named_suit or move.card.suit or "")
        if not rules.names_suit(move.card) and move.named_suit is None:
            book["move_of"][option] = number
        elif rules.names_suit(move.card) and move.named_suit == deck.suits[0]:
            book["move_of"][option], book["move_sets"][option] = number, book["suits_in_play"]
    book["move_sets"][CARD_KINDS + MoveKind.SWAP] = (1 << rules.players - 1) - 1
    options = book["option_of"]
    places = np.arange(len(options)) - book["move_of"][options]
    in_play = (places >= 0) & (book["move_sets"][options] >> places.clip(0, 63) & 1 == 1)
    book["needs"] = np.where(in_play, options, OPTIONS)


def _kind_of(move: Move) -> MoveKind:
    return MoveKind.CARD if move.card else MoveKind[move.name.partition(":")[0].upper()]
