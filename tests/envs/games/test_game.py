"""`Game` and `View` as scripts use them."""

import copy
import pickle
import random

import pytest
from helpers import play, play_randomly, stacked

from wildsuit import Game, IllegalMove, make_rules


def state(game):
    return repr(game.table.record.tolist()), list(game.history), list(game.reshuffles)


def test_a_seed_fixes_the_deal():
    deals = [Game("uno", seed=seed).dealt for seed in (1, 1, 2, None, None)]
    assert deals[0] == deals[1]
    assert len(set(map(tuple, deals))) == 4


def test_every_card_is_as_likely_to_be_dealt_first_as_last():
    from scipy.stats import chisquare

    rules = make_rules("crazy-eights")
    deals = [Game.from_key(rules, key).dealt for key in range(2600)]
    for cards in ([deal[place] for deal in deals] for place in (0, 13)):
        assert chisquare([cards.count(card) for card in rules.all_cards()]).pvalue > 0.001


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_in_mid_play_is_independent_and_goes_on_alike(clone):
    game = play_randomly(Game("uno", seed=0, players=10, hand_size=7), random.Random(0), moves=9)
    before, twin = state(game), clone(game)
    play_randomly(twin, random.Random(1), moves=200)
    assert state(game) == before
    assert twin.reshuffles
    assert state(play_randomly(game, random.Random(1), moves=200)) == state(twin)


def test_a_view_stays_as_it_is_and_holds_only_its_own_copy():
    game = stacked("crazy-eights", ["5H 3C", "6H 7D"], "4H")
    view = game.view(0)
    game.play("5H")
    assert (view.hand, view.top, view.legal_moves()) == (["3C", "5H"], "4H", ["5H"])
    assert set(vars(view)) == {"rules", "record", "_events", "_origin", "_to_game", "_to_text"}
    assert view.record.base is view._events.base is None
    assert pickle.loads(pickle.dumps(view)).legal_moves() == ["5H"]
    assert game.view(0).legal_moves() == []


@pytest.mark.parametrize(
    ("before", "move", "message"),
    [
        ([], "blue-1", "blue-1 does not match red-5 with red in force"),
        ([], "red-9", "you do not hold red-9"),
        ([], "wild", "wild must name a colour, as in wild:red"),
        ([], "red-1:blue", "red-1 does not name a colour"),
        ([], "pass", "you cannot pass now"),
        ([], "draw4:red", "draw4 cannot be played while you hold a red card"),
        ([], "QS", "'QS' is not a move of UNO"),
        ([], None, "None is not a move of UNO"),
        (["draw"], "red-1", "only the drawn card can be played"),
        (["red-draw2"], "red-2", "red-2 does not answer the penalty of 2"),
        (["red-1", "red-2", "draw"], "pass", "the game is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(before, move, message):
    rules = {"draw4": "no-suit", "draw_freely": True, "stacking": True, "max_moves": 3}
    game = stacked("uno", ["r1 b1 r+2 wild draw4", "r2 g1 g2 g3 g4"], "r5", "y9", **rules)
    unchanged = state(play(game, *before))
    with pytest.raises(IllegalMove, match=message):
        game.play(move)
    assert state(game) == unchanged


def test_a_call_in_a_game_without_one_is_illegal():
    with pytest.raises(IllegalMove, match="this game has no call"):
        stacked("crazy-eights", ["5H 3C", "6H 7D"], "4H").play("5H uno")


def test_a_wrong_new_stock_changes_nothing():
    game = stacked("uno", ["b1", "b2"], "r5", discard_rest=True)
    unchanged = state(game)
    with pytest.raises(ValueError, match="the new stock needs all of its 105 cards"):
        game.play("draw", new_stock=["red-1"])
    assert state(game) == unchanged


CARDS = make_rules("crazy-eights").all_cards()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"deck": CARDS[:-1]}, "needs all of its 52 cards, but lacks KS"),
        ({"deck": [*CARDS[:-1], "AC"]}, "lacks KS and has an extra AC"),
        ({"deck": CARDS * 9}, "has an extra AC, .* and 411 more"),
        ({"deck": []}, "lacks AC"),
        ({"deck": [*CARDS[:-1], "red-5"]}, "'red-5' is not a card"),
        ({"deck": list(range(52))}, "0 is not a card"),
        ({"deck": 52}, "expected a list of cards"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"seed": "1"}, "seed must be a whole number"),
    ],
)
def test_a_bad_deck_or_seed_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        Game("crazy-eights", **keywords)


@pytest.mark.parametrize("seat", [-1, 2, None, 0.0])
@pytest.mark.parametrize("method", [Game.hand, Game.view])
def test_a_bad_seat_is_refused(method, seat):
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 1"):
        method(Game(seed=0), seat)


def test_a_rewards_name_is_not_taken_for_true():
    with pytest.raises(ValueError, match="for_wins must be true or false"):
        Game(seed=0).rewards("points")
