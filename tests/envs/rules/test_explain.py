"""The rules in plain words."""

import random
import re

import pytest
from helpers import random_rules

from wildsuit import make_rules
from wildsuit.envs.rules import RULES
from wildsuit.envs.rules.explain import explain_rules
from wildsuit.envs.rules.notation import parse_card_or_rank

OTHER_VALUES = {
    "players": [3],
    "hand_size": [6],
    "decks": [2],
    "draw_limit": [0, 2],
    "effects": [{"7": effect} for effect in ("skip", "reverse", "again", "swap", "rotate", "+3")],
    "max_moves": [9],
    "ranks": ["0 1 2 3 4 skip", "1 2 3 4 5 skip"],
    "suits": ["red blue", "red green"],
    "jokers": [1, 2],
    "wild": ["J", "none"],
    "values": [{"7": 70}, {"red-7": 70}],
}


def told(game, **rules):
    return " ".join(text for _, text in explain_rules(make_rules(game, **rules)))


@pytest.mark.parametrize("name", RULES)
def test_every_value_of_every_rule_is_told_differently(name):
    usual = make_rules("crazy-eights" if name in ("jokers", "wild") else "uno", players=4)
    values = OTHER_VALUES.get(name) or RULES[name].kind.choices
    mixes = {usual, *(make_rules(usual, **{name: value}) for value in values)}
    assert len(set(map(told, mixes))) == len(mixes) > 1


@pytest.mark.parametrize(
    ("game", "rules", "sentence"),
    [
        (
            "crazy-eights",
            {},
            "The discard pile starts with any card but an 8, which has no effect.",
        ),
        ("crazy-eights", {}, "Queen of spades: the next player takes 5 cards."),
        ("crazy-eights", {"effects": {"2": "skip", "2H": "none"}}, "2 of hearts: no effect."),
        (
            "crazy-eights",
            {"values": {"QS": 40}},
            "A Queen of spades is worth 40. An 8 is worth 50.",
        ),
        ("crazy-eights", {"jump_in": True}, "it needs a second deck."),
        ("mau-mau", {}, "There is no 2, 3, 4, 5 or 6."),
        ("mau-mau", {}, "A Jack is worth 20. An Ace is worth 11. A Queen or a King is worth 10."),
        ("pesten", {}, "A Jack or a joker is wild"),
        ("uno-official", {}, "The discard pile starts with any card but a draw 4."),
        ("uno-party", {}, "7: you change hands with the other player."),
        ("uno-party", {"players": 3}, "0: every hand passes to the next player."),
    ],
)
def test_what_is_said(game, rules, sentence):
    assert sentence in told(game, **rules)


def test_it_speaks_of_no_card_that_the_deck_lacks():
    words = told("uno", ranks="1 2 3").partition("Play a card")[2]
    assert not re.search("wild|draw [24]|skip|reverse|penalty", words, re.IGNORECASE)


def test_the_values_told_are_the_cards_values():
    rng = random.Random(0)
    for rules in (random_rules(rng) for _ in range(150)):
        worth = {}
        for cards, value in re.findall(
            r"([^.]*) is worth (\d+)", dict(explain_rules(rules))["Points"]
        ):
            for card in re.split(", | or ", cards.strip()):
                worth[parse_card_or_rank(rules.deck, card.partition(" ")[2])] = int(value)
        for card in map(rules.deck.card, rules.all_cards()):
            assert str(worth.get(card.name, worth.get(card.rank, card.rank))) == str(card.value)
