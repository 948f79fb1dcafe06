"""`evaluate`: paired deals, and intervals that can be trusted."""

import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from arena_agents import FirstMove, InBatches, Seeded

from wildsuit import Interrupted, evaluate, load_agent, make_rules
from wildsuit.agents.arena.dealer import RESULT
from wildsuit.agents.arena.evaluate import enter, terms_for
from wildsuit.agents.arena.pairing import Pairing
from wildsuit.agents.arena.report import verdict
from wildsuit.agents.arena.statistics import games_to_settle, mean_and_spread
from wildsuit.agents.arena.tally import Tally
from wildsuit.envs.engine.state import NOBODY


class InPython:
    """A compiled agent that the arena has to ask move by move."""

    def __init__(self, name, rules):
        self.name, agent = name, load_agent(name, rules)
        self.choose, self.reseed = agent.choose, agent.reseed


def stop_at_once(played, _total):
    if played:
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("agent", "opponent", "game", "players", "games", "mirrored"),
    [
        ("simple", "random", "crazy-eights", 2, 200, False),
        ("simple", "random", "uno", 2, 60, True),
        ("random", "simple", "uno", 4, 200, True),
    ],
)
def test_intervals_cover_the_truth_95_times_in_100(
    agent, opponent, game, players, games, mirrored, monkeypatch
):
    rules = make_rules(game, players=players)
    truth = evaluate(agent, opponent, rules, games=150_000, seed=1000)
    monkeypatch.setattr(Pairing, "mirrored", mirrored)
    small = [evaluate(agent, opponent, rules, games=games, seed=seed) for seed in range(400)]
    wins = np.mean([r.win_rate_ci[0] <= truth.win_rate <= r.win_rate_ci[1] for r in small])
    points = np.mean([r.points_ci[0] <= truth.points <= r.points_ci[1] for r in small])
    assert 0.92 <= wins <= 0.98 and 0.92 <= points <= 0.98
    lengths = np.mean([r.length_ci[0] <= truth.length <= r.length_ci[1] for r in small])
    assert 0.92 <= lengths <= 0.98
    for kind, key in (("by_seat", "seat"), ("by_length", "min_moves")):
        true = {getattr(part, key): part for part in getattr(truth, kind)}
        parts = [(p, true[getattr(p, key)]) for r in small for p in getattr(r, kind) if p.games > 9]
        wins = np.mean([p.win_rate_ci[0] <= t.win_rate <= p.win_rate_ci[1] for p, t in parts])
        points = np.mean([p.points_ci[0] <= t.points <= p.points_ci[1] for p, t in parts])
        assert 0.92 <= wins <= 0.98 and 0.92 <= points <= 0.98


@pytest.mark.parametrize("players", [2, 3, 7])
@pytest.mark.parametrize("agent", ["random", "heuristic", "trained", "beginner"])
def test_an_agent_against_itself_is_exactly_even(agent, players):
    result = evaluate(agent, agent, "uno", players=players, games=42, seed=players)
    assert (result.win_rate, result.points) == (1 / players, 0)
    assert verdict(result).count("Exactly even") == 2


def test_the_search_against_itself_is_exactly_even():
    expert = "expert:simulations=20"
    result = evaluate(expert, expert, games=10, seed=0, workers=2)
    assert (result.win_rate, result.points) == (0.5, 0)


@pytest.mark.parametrize(("agent", "games"), [("heuristic", 30_001), (Seeded(), 30)])
def test_workers_never_change_a_result(agent, games):
    results = [evaluate(agent, "random", games=games, seed=5, workers=n) for n in (1, 2, 7)]
    assert results[0] == results[1] == results[2]
    assert results[0].points != evaluate(agent, "random", games=games, seed=6).points


@pytest.mark.parametrize("rules", [make_rules(), make_rules("uno-classic", players=3)])
def test_python_and_the_engine_play_the_same_games(rules, monkeypatch):
    monkeypatch.setattr(Pairing, "mirrored", False)
    asked = evaluate(InPython("simple", rules), "random", rules, games=60, seed=2)
    assert asked == evaluate("simple", "random", rules, games=60, seed=2)


def test_swapping_two_agents_mirrors_the_result():
    one = evaluate("simple", "random", games=2000, seed=3)
    other = evaluate("random", "simple", games=2000, seed=3)
    assert (one.win_rate + other.win_rate, one.points + other.points) == pytest.approx((1, 0))


def test_a_drawn_seed_is_named_and_repeats_the_match():
    result = evaluate("simple", "random", games=500)
    assert result == evaluate("simple", "random", games=500, seed=result.seed)


def test_validation_deals_are_not_those_of_a_match():
    terms = {"games": 500, "seed": 0}
    chosen_on = evaluate("simple", "random", **terms, stream="validation")
    assert chosen_on.moves != evaluate("simple", "random", **terms).moves


def test_the_parts_add_up_to_the_whole():
    result = evaluate("heuristic", "random", "uno", players=3, games=1000, seed=1)
    assert result.games == 1002
    for parts in (result.by_seat, result.by_length):
        assert sum(part.games for part in parts) == result.games
        for measure in ("win_rate", "points"):
            total = sum(part.games * getattr(part, measure) for part in parts)
            assert total / result.games == pytest.approx(getattr(result, measure))


def test_a_tally_counts_a_game_with_no_winner_as_an_even_share():
    games = [[(0, 30, 19), (0, -10, 20)], [(NOBODY, 0, 500), (1, 4, 25)]]
    tally = Tally.of(np.array(games, RESULT), make_rules())
    assert [(wins.total, points.total) for wins, points in tally.by_seat] == [(3, 30), (2, -6)]
    assert [sums.total_by_total for sums in tally.whole] == [2**2 + 3**2, 20**2 + 4**2]
    assert (tally.no_winner, tally.moves.total) == (1, 564)
    assert [band.wins.games for band in tally.by_length] == [1, 2, 0, 0, 0, 0, 1]


def test_one_deal_settles_nothing():
    for seed in range(30):
        result = evaluate("heuristic", "random", games=1, seed=seed)
        assert result.win_rate_ci[0] < 0.5 < result.win_rate_ci[1]
        assert result.points_ci[0] < 0 < result.points_ci[1]


def test_the_verdict_names_the_better_agent_on_either_side():
    for pair in (("simple", "random"), ("random", "simple")):
        said = verdict(evaluate(*pair, games=2000, seed=0))
        assert said == "simple wins more than random.\nsimple scores more than random."


def test_the_games_said_to_settle_a_gap_do_so_about_four_times_in_five():
    def match(games, seed):
        return evaluate("simple", "random", "uno", play_drawn="must", games=games, seed=seed)

    gap, tries = match(100_000, 1000).win_rate - 0.5, (match(100, seed) for seed in range(20))
    small = next(each for each in tries if "Too close to call on wins: about" in verdict(each))
    games = games_to_settle(small.games, gap, small.win_rate_ci)
    assert 0.65 <= np.mean([match(games, seed).win_rate_ci[0] > 0.5 for seed in range(100)]) <= 0.95


def test_mean_and_spread_is_students():
    mean, deviation, interval = mean_and_spread([1, 2, 6])
    assert (mean, deviation, *interval) == pytest.approx((3, 7**0.5, -3.5724, 9.5724), abs=1e-4)
    assert mean_and_spread([4]) == (4, None, None)


def test_memory_does_not_grow_with_the_games():
    def peak(games):
        tracemalloc.start()
        try:
            evaluate("random", "random", games=games, seed=0, max_moves=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(10)
    assert peak(2_000_000) < 1.5 * peak(30_000)


@pytest.mark.parametrize("agent", ["simple", FirstMove(), InBatches()])
def test_an_interrupted_match_is_the_start_of_the_whole(agent):
    with pytest.raises(Interrupted) as caught:
        evaluate(agent, "random", games=10**9, seed=8, workers=3, on_progress=stop_at_once)
    partial = pickle.loads(pickle.dumps(caught.value)).result
    shorter = evaluate(agent, "random", games=partial.games, seed=8)
    assert partial.as_dict() == shorter.as_dict() | {"complete": False}


def test_an_interrupted_match_stops_computing():
    before = set(threading.enumerate())

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):  # One such match would take hours.
        evaluate("expert", "expert", target=10**6, workers=2, on_progress=stop)
    workers = set(threading.enumerate()) - before
    for thread in workers:
        thread.join(120)
    assert not any(thread.is_alive() for thread in workers)


def test_the_engine_pauses_for_ctrl_c_even_among_the_quickest_agents():
    rules, pauses = make_rules(), []
    terms = terms_for(rules, 0, 200, target=100_000)
    pairing = Pairing(enter("random", rules), (enter("random", rules),), terms)
    assert not pairing.play(range(200), on_pause=pauses.append)["moves"].all() and pauses


@pytest.mark.parametrize("name", ["random", "simple", "heuristic"])
def test_no_result_changes_where_clues_are_left_out(name, monkeypatch):
    def play():
        return evaluate(name, "random", "uno-party", players=3, games=600, seed=0).as_dict()

    usual = play()
    monkeypatch.setattr("wildsuit.envs.batches.batch.reads_clues", lambda _: True)
    assert play() == usual


def test_a_slow_batch_shows_progress_before_it_ends(monkeypatch):
    monkeypatch.setattr("wildsuit.agents.arena.schedule.POLL_SECONDS", -1)
    played = []
    evaluate(InBatches(), "random", games=500, on_progress=lambda now, _: played.append(now))
    assert played == sorted(played) and played[0] == 64 and len(set(played)) > 20


def test_progress_rises_to_the_total():
    calls = []
    evaluate("simple", "random", games=9999, on_progress=lambda *counts: calls.append(counts))
    assert len(calls) > 1 and calls == sorted(calls) and calls[-1] == (10_000, 10_000)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("games", value) for value in (0, 10**9 + 1, 1.5, "9", True, None)],
        *[("workers", value) for value in (0, 257, "2", None)],
        *[("seed", value) for value in (-1, 0.5)],
        *[("target", value) for value in (0, 10**6 + 1, 2.5, True)],
        ("keep_games", "yes"),
        ("adjust", 1),
        ("stream", "training"),
    ],
)
def test_a_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        evaluate("simple", "random", **{name: value})
