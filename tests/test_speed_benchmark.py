"""The benchmark counts the work that it says it does. No time is checked here."""

import pytest
from speed import ours, peers

import wildsuit


def test_whole_games_count_every_seats_moves():
    assert ours.whole_games(50)() == wildsuit.evaluate("random", "random", games=50, seed=0).moves


@pytest.mark.parametrize("env_id", [ours.CRAZY_EIGHTS, ours.UNO])
def test_our_replays_repeat_and_leave_out_the_steps_that_only_deal(env_id):
    vector, single = ours.vector_steps(env_id, 8, 200), ours.single_steps(env_id, 200)
    assert 0.8 * 8 * 200 < vector() == vector() < 8 * 200
    assert single() == single() == 200


@pytest.mark.extras("pyspiel")
def test_open_spiel_does_the_same_work_whichever_way_it_is_observed():
    assert peers.open_spiel_steps(20)() == peers.open_spiel_steps(20, as_list=True)() > 20
    assert peers.open_spiel_whole_games(20)() > 20


@pytest.mark.extras("rlcard")
def test_rlcards_replay_repeats():
    work = peers.rlcard_steps(500)
    assert work() == work() == 500
