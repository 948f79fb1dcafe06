"""Positions typed in from another table."""

import random

import numpy as np
import pytest
from helpers import play_randomly, random_rules

from wildsuit import Game, observation_slices, position

EIGHTS = {"hand": "4D 8S KH", "top": "4C", "opponents": [5]}


def test_the_asker_is_to_move_and_other_cards_are_in_the_stock():
    view = position("uno", hand=["r5", "wild"], top="blue-5", opponents=[4, 2], played=["g1"])
    assert (view.seat, view.to_move, view.suit, view.hand_sizes) == (0, 0, "blue", [2, 4, 2])
    assert (view.discards, view.stock_size) == (["green-1", "blue-5"], 98)
    assert view.legal_moves()[:2] == ["red-5", "wild:red"]
    assert view.with_call("r5") == "red-5 uno"


@pytest.mark.parametrize("typed", [{"top": "8C", "suit": "hearts"}, {"top": "8c h"}])
def test_a_wild_on_top_takes_its_suit_either_way(typed):
    assert position(**EIGHTS | typed).suit == "H"


def test_a_stated_stock_leaves_the_rest_as_unknown_discards():
    view = position(**EIGHTS | {"hand": "5D"}, stock=0)
    assert (view.stock_size, view.discard_size, view.legal_moves()) == (0, 46, ["pass"])


def test_a_real_position_typed_in_gives_the_same_moves_and_counts():
    rng, compared = random.Random(0), 0
    for seed in range(150):
        game = play_randomly(Game(random_rules(rng), seed=seed), rng, moves=rng.randrange(12))
        if game.phase != "turn" or game._public["drawn"]:
            continue
        real, under = game.view(game.to_move), game.discards
        under.remove(game.top)
        seats = [(real.seat + n * game.direction) % game.players for n in range(1, game.players)]
        sizes = [game.hand_sizes[seat] for seat in seats]
        typed = position(
            game.rules, hand=real.hand, top=game.top, suit=game.suit, opponents=sizes, played=under
        )
        assert typed.legal_moves() == real.legal_moves()
        timeless = slice(observation_slices(2, "v0")["passes"].start)
        assert np.array_equal(typed.observation("v0")[timeless], real.observation("v0")[timeless])
        compared += 1
    assert compared > 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hand": ""}, "hand: it needs a card"),
        ({"hand": "4D 4X"}, "hand: '4x' is not a card"),
        ({"hand": None}, "hand: expected a list of cards"),
        ({"hand": "4D 4C"}, "4C is there 2 times in hand, top and played, but the deck has 1"),
        ({"played": "KH"}, "KH is there 2 times"),
        ({"top": "draw"}, "top: 'draw' is not a card"),
        ({"top": "8C"}, "with 8C on top, suit must say which suit was named"),
        ({"top": "8C:H", "suit": "D"}, "top names H, but suit is D"),
        ({"suit": "H"}, "4C names no suit, so H cannot be in force"),
        ({"suit": "red"}, "'red' is not a suit"),
        ({"opponents": []}, "opponents needs 1 to 9 hand sizes, not 0"),
        ({"opponents": [1] * 10}, "opponents needs 1 to 9 hand sizes, not 10"),
        ({"opponents": [0]}, "an opponent's hand size must be a whole number from 1"),
        ({"opponents": [49]}, "the opponents hold 49 cards, but only 48 are unseen"),
        ({"players": 3}, "players=3, but opponents makes a table of 2"),
        ({"stock": 44}, "stock must be a whole number from 0 to 43"),
    ],
)
def test_an_impossible_position_names_the_card_or_count(change, message):
    with pytest.raises(ValueError, match=message):
        position(**EIGHTS | change)
