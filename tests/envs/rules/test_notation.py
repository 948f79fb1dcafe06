"""Cards and moves as people type them."""

import pytest

from wildsuit.envs.rules.cards import FRENCH, UNO
from wildsuit.envs.rules.notation import (
    parse_card,
    parse_card_or_rank,
    parse_cards,
    parse_kinds,
    parse_move,
    parse_suit,
)

SPELLINGS = {
    FRENCH: {
        "QS": ["qs", "Q♠", "Q♠️", "queen of spades", " Queen  Spades\r\n", "SQ", "\ufeffQS", "ＱＳ"],
        "10D": ["TD", "10d", "ten of diamonds", "10 ♦"],
        "AC": ["ac", "ace of clubs", "a-c"],
        "8S:H": ["8s h", "8 of spades hearts", "8sh", "8S: ♥", "8s, hearts"],
        "draw": ["Draw", " DRAW. "],
        "JS:H": ["js h", "jack of spades hearts"],
        "joker:C": ["Joker clubs", "joker c", "🃏♣"],
        "swap:2": ["swap 2", "Swap:2", "swap2", "swap with seat 2", "swap\N{NO-BREAK SPACE}2."],
    },
    UNO: {
        "red-5": ["r5", "Red 5", "red five", "5 red", "RED_5"],
        "blue-draw2": ["b+2", "blue draw 2", "Blue Draw Two", "bd2", "b-draw_2"],
        "green-skip": ["gs", "green skip"],
        "yellow-reverse": ["yrev", "y reverse"],
        "wild:red": ["wild red", "w r", "red wild"],
        "draw4:green": ["+4 green", "wild draw four green", "wild +4 g", "g-wild_draw_4"],
        "red-skip:blue": ["red skip blue"],
        "red-5 uno": ["UNO red 5", "r5 uno!", "red-5, UNO"],
        "pass uno": ["uno pass"],
        "catch": ["Catch!", " CATCH\n"],
        "swap:0 uno": ["UNO swap 0", "swap 0, uno!"],
    },
}


@pytest.mark.parametrize(
    ("deck", "printed", "spellings"),
    [(deck, *entry) for deck, table in SPELLINGS.items() for entry in table.items()],
)
def test_what_people_type(deck, printed, spellings):
    move, _, call = printed.partition(" ")
    assert {typed: parse_move(deck, typed) for typed in spellings} == dict.fromkeys(
        spellings, (move, bool(call))
    )


@pytest.mark.parametrize("deck", [FRENCH, UNO])
def test_all_that_we_print_reads_back_in_any_case(deck):
    for move in deck.moves:
        assert parse_move(deck, move.name.swapcase()) == (move.name, False)
    cards = list(deck.card_number)
    for separator in (" ", ",", "; ", "\n"):
        assert parse_cards(deck, separator.join(cards).swapcase()) == cards


@pytest.mark.parametrize(
    ("deck", "text"),
    [(FRENCH, text) for text in ("", "Q", "1S", "11S", "QS KS", "8S H D", "draw QS", "red-5")]
    + [(UNO, text) for text in ("swap 10", "swap red", "swap 1 2", "catch 1", "joker:red")]
    + [(UNO, text) for text in ("uno", "red", "r10", "draw 2", "r5 uno uno", "r5 " * 10**6)],
    ids=lambda value: str(value)[:12],
)
def test_what_is_no_move_is_refused_briefly(deck, text):
    with pytest.raises(ValueError, match=f"is not a move of {deck.title}, such as") as refusal:
        parse_move(deck, text)
    assert len(str(refusal.value)) < 160


@pytest.mark.parametrize(
    "typed",
    "wild+4|w+4|wild-draw4|WD4|w4|wild_draw_4|Wild Draw Four|wilddraw4|wild plus 4|+4".split("|"),
)
def test_a_draw_4_is_one_card_wherever_it_is_typed(typed):
    assert parse_cards(UNO, f"r5 {typed} wild") == ["red-5", "draw4", "wild"]
    assert parse_move(UNO, f"{typed} red") == ("draw4:red", False)
    assert parse_card(UNO, typed) == parse_card_or_rank(UNO, typed) == "draw4"
    assert parse_kinds(UNO, typed) == ["draw4"]


@pytest.mark.parametrize(
    ("deck", "typed", "cards"),
    [
        (UNO, "wild, +4 and 4 red / blue\N{EN DASH}5", "wild draw4 red-4 blue-5"),
        (UNO, "['r5', 'wild card', 'G Skip']", "red-5 wild green-skip"),
        (UNO, "r5b+2 wild 4 green", "red-5 blue-draw2 wild green-4"),
        (FRENCH, "ace of spades and 10♥,qskh", "AS 10H QS KH"),
    ],
)
def test_hands_as_people_type_them(deck, typed, cards):
    assert parse_cards(deck, typed) == cards.split()


@pytest.mark.parametrize(
    ("deck", "typed", "cause"),
    [
        (UNO, "r5 wild +4", "could be one card or two"),
        (UNO, "r5 7 b2 g", "'7 b' is not a card"),
        (UNO, "red 5 7, blue", "'7, blue' is not a card"),
        (FRENCH, "queens", "is not a card"),
    ],
)
def test_a_hand_is_never_guessed_at(deck, typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse_cards(deck, typed)


def test_a_plural_is_a_rank_and_a_suit_beside_a_rank_is_a_card():
    assert parse_kinds(FRENCH, "queens, 8's; hearts, 4 of clubs") == ["Q", "8", "H", "4C"]
    assert parse_kinds(UNO, "red 5, blue, draw 2") == ["red-5", "blue", "draw2"]


def test_a_line_of_cards_names_the_one_at_fault():
    with pytest.raises(ValueError, match="'4x' is not a card"):
        parse_cards(FRENCH, "QS 4X 5D")


def test_suits():
    assert [parse_suit(FRENCH, text) for text in ("h", "Hearts", "♡")] == ["H"] * 3
    with pytest.raises(ValueError, match="'purple' is not a colour: choose from red, yellow"):
        parse_suit(UNO, "purple")
