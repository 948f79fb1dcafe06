"""A review finds real mistakes, adds up, and knows only what its seat saw."""

import json
import random

import pytest
from helpers import play, play_randomly, stacked

from wildsuit import Game, advise, review
from wildsuit.agents.search import review as reviewing


@pytest.fixture
def briefly(monkeypatch):
    monkeypatch.setattr(reviewing, "ROUNDS", (8, 16))


def test_a_win_that_is_thrown_away_is_a_blunder():
    # The Jack moves again, so playing it first wins on the spot.
    game = play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H", "KD"), "5H", "5S", "draw", "9S")
    found = review(game)
    (mistake,) = found.mistakes
    assert (mistake.number, mistake.grade, mistake.played.move) == (1, "blunder", "5H")
    assert (mistake.better.move, mistake.better.win_chance, mistake.better.proved) == (
        "JH",
        1,
        True,
    )
    assert (mistake.luck, found.skill, found.end, found.choices) == (0.5, -mistake.cost, 0, 1)
    assert review(game, 1).end == 1


def test_the_winning_move_is_no_mistake():
    found = review(play(stacked("crazy-eights", ["JH 5H", "5S 9S"], "4H"), "JH", "5H"))
    assert (found.mistakes, found.skill, found.luck) == ([], 0, 0.5)


@pytest.mark.parametrize("rule", [True, "caught"])
def test_a_missed_call_is_skill_and_not_luck(rule):
    game = stacked("uno", ["r5 b9", "b1 b2"], "r1", uno_call=rule)
    assert review(play(game.copy(), "r5 uno")).mistakes == []
    (slip,) = review(play(game, "r5")).mistakes
    assert (slip.better.move, slip.played.reason) == ("red-5 uno", "Gets the call wrong.")


@pytest.mark.parametrize(
    "rules",
    [
        {"game": "crazy-eights", "hand_size": 3},
        {"game": "uno-party", "sets": True, "hand_size": 4, "max_moves": 40},
        {"game": "uno-official", "players": 4, "teams": True, "hand_size": 5, "max_moves": 40},
    ],
)
def test_luck_and_skill_add_up_and_other_hidden_cards_change_nothing(rules, briefly):
    game = play_randomly(Game(seed=4, **rules), random.Random(1), moves=20, miscalls=0.1)
    found, twin = review(game, 1), game.view(1).sample_game(seed=0)
    assert twin.dealt != game.dealt
    assert review(twin, 1) == found
    assert len(found.moments) == sum(turn.seat == 1 for turn in game.history) > 2
    chance = found.start
    for moment in found.moments:
        chance += moment.luck - moment.cost
        assert chance == pytest.approx(moment.played.win_chance)
    assert json.loads(json.dumps(found.to_dict()))["skill"] == found.skill


def test_the_race_agrees_with_trying_every_move_in_every_world():
    game, clear = play_randomly(Game(seed=3), random.Random(0), moves=24), 0
    for moment in (each for seat in (0, 1) for each in review(game, seat).moments):
        if moment.had_choice:
            loss = {each.move: each.loss for each in advise(moment.view, seed=9)}
            assert moment.cost == pytest.approx(loss[moment.played.move], abs=0.04)
            clear += moment.cost > 0.05
    assert clear
