"""The benchmark counts the work that it says it does. No time is checked here."""

import pytest
from speed import agents, limits, networks, ours, peers, scaling

import wildsuit


def test_whole_games_count_every_seats_moves():
    assert ours.whole_games(50)() == wildsuit.evaluate("random", "random", games=50, seed=0).moves


@pytest.mark.parametrize(
    ("env_id", "kind"), [(ours.CRAZY_EIGHTS, "history"), (ours.UNO, "summary")]
)
def test_our_replays_repeat_and_leave_out_the_steps_that_only_deal(env_id, kind):
    vector = ours.vector_steps(env_id, 8, 200, observation=kind)
    single = ours.single_steps(env_id, 200)
    assert 0.8 * 8 * 200 < vector() == vector() < 8 * 200
    assert single() == single() == 200


@pytest.mark.parametrize("observation", ["summary", "compact"])
def test_a_replay_of_every_seat_repeats_and_its_limit_counts_as_many_rows(observation):
    work, env = ours.table_steps(observation, 8, 100), wildsuit.make_tables(observation=observation)
    limit = limits.writing(env.observation_space, env.action_space, 8, 100)
    assert work() == work() == limit() == 800


def test_only_choices_count_as_rows_of_a_network():
    a_move, a_choice = networks.rows_scored("simple")
    assert 0 < a_move < a_choice and a_choice >= 2


def test_a_prediction_waits_for_the_busiest_core():
    assert (
        scaling.longest_wait([1, 1, 1, 1], 16) == 1 and scaling.longest_wait([1, 3, 1, 2], 2) == 4
    )


def test_reading_observations_changes_no_move():
    alike = agents.FirstLegal(), agents.FirstTrue(), agents.Reader("summary")
    assert len({agents.evaluated(agent, 20)() for agent in alike}) == 1


def test_the_bare_forward_pass_has_the_rows_of_the_games():
    gru = agents.Recurrent()
    for play in (agents.evaluated(gru, 20), agents.as_opponent(gru, 2)):
        in_games, bare = agents.with_bare_pass(gru, play)
        assert in_games() == bare() == gru.rows > 100


@pytest.mark.extras("pyspiel")
def test_open_spiel_does_the_same_work_whichever_way_it_is_observed():
    assert peers.open_spiel_steps(20)() == peers.open_spiel_steps(20, as_list=True)() > 20
    assert peers.open_spiel_whole_games(20)() > 20


@pytest.mark.extras("rlcard")
def test_rlcards_replay_repeats():
    work = peers.rlcard_steps(500)
    assert work() == work() == 500
