"""`adjust=True`: less variance, and no bias."""

import numpy as np
import pytest
from arena_agents import InBatches, Seeded
from fit_luck import Notebook

from wildsuit import evaluate, make_rules, tournament
from wildsuit.agents.arena.evaluate import enter, terms_for
from wildsuit.agents.arena.luck import ledger
from wildsuit.agents.arena.pairing import Pairing
from wildsuit.agents.arena.report import verdict
from wildsuit.envs.compiler.jit import kernel
from wildsuit.envs.engine.episodes import EPISODE
from wildsuit.envs.rules.rulebook import rulebook

RULES = {
    "crazy-eights": make_rules(),
    "reshuffles": make_rules("uno", ranks="1 2 3 skip draw2 wild draw4", draw4="challenge"),
    "swaps": make_rules("uno-party", players=3, max_moves=80),
    "teams": make_rules("pesten", players=4, teams=True, sets=True, start_card="acts"),
    "tiny": make_rules("crazy-eights-tiny"),
}


def by_deal(result, name):
    return result.each_game[name].reshape(-1, result.rules.sides).mean(axis=1)


def z_scores(values):
    """How far the mean lies from zero, in standard errors. Each value's mean must be zero given
    those before it."""
    return values.sum(axis=0) / np.sqrt((values**2).sum(axis=0) + 1e-6)


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_no_trait_of_the_cards_taken_is_a_surprise_on_average(rules):
    agent, opponent, deals = enter("heuristic", rules), enter("random", rules), 1500
    notebook = Notebook(deals * rules.sides)
    Pairing(agent, (opponent,), terms_for(rules, 0, deals)).play(range(deals), listener=notebook)
    cards = notebook.cards[: notebook.notes["size"][0]]
    assert np.isfinite(cards["features"]).all() and cards["surprise"].any()
    once = cards[cards["game"] % rules.sides == 0]  # The games of one deal share their cards.
    assert abs(z_scores(once["surprise"].astype(float))).max() < 4


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
@pytest.mark.parametrize("target", [None, 30])
def test_luck_has_a_mean_of_zero_whatever_the_weights(rules, target, monkeypatch):
    weights = np.zeros(1, ledger.WEIGHTS)
    weights.view(np.float32)[:] = np.random.default_rng(0).normal(0, 0.15, weights.nbytes // 4)
    monkeypatch.setattr(ledger, "shipped_weights", lambda: weights)
    terms = {"games": 600 if target else 3000, "seed": 0, "adjust": True, "keep_games": True}
    result = evaluate("heuristic", "random", rules, target=target, **terms)
    for name in ("win", "points"):
        luck = by_deal(result, name) - by_deal(result, f"adjusted_{name}")
        assert luck.any() and abs(z_scores(luck)) < 3.5


@kernel
def enter_points(book, episodes, points, luck):
    for deal in range(len(luck)):
        episodes[0].deal_key = deal
        ledger._enter(book[0], episodes[0], points, points, luck[deal])


@pytest.mark.parametrize("steps", [0.3, -0.1, 7.5])
def test_rounding_to_whole_steps_keeps_the_mean(steps):
    luck, points = np.zeros(4000, ledger.LUCK), np.array([steps / ledger.STEPS, 0])
    enter_points(rulebook(make_rules()), np.zeros(1, EPISODE), points, luck)
    assert luck["points"].mean() == pytest.approx(steps, abs=0.03)


@pytest.mark.parametrize("game", ["crazy-eights", "uno"])
def test_at_most_three_quarters_of_the_variance_is_left(game):
    result = evaluate("heuristic", "simple", game, games=6000, seed=0, adjust=True, keep_games=True)
    for name in ("win", "points"):
        assert by_deal(result, f"adjusted_{name}").var() < 0.75 * by_deal(result, name).var()
    assert result.adjusted_win_rate == pytest.approx(result.each_game["adjusted_win"].mean())
    assert np.ptp(result.adjusted_win_rate_ci) < 0.87 * np.ptp(result.win_rate_ci)


def test_adjusted_intervals_cover_the_truth_95_times_in_100():
    truth = evaluate("heuristic", "simple", "uno", games=150_000, seed=1000)
    small = [
        evaluate("heuristic", "simple", "uno", games=100, seed=n, adjust=True) for n in range(400)
    ]
    for name in ("win_rate", "points"):
        low, high = np.transpose([getattr(each, f"adjusted_{name}_ci") for each in small])
        assert (
            0.92 <= np.mean((low <= getattr(truth, name)) & (getattr(truth, name) <= high)) <= 0.98
        )


@pytest.mark.parametrize(("agent", "games"), [("simple", 3000), (Seeded(), 6), (InBatches(), 90)])
def test_adjusting_changes_no_game_and_workers_change_no_adjustment(agent, games):
    terms = {"game": "uno", "players": 3, "games": games, "seed": 1}
    one, three = (evaluate(agent, "random", **terms, adjust=True, workers=n) for n in (1, 3))
    plain = evaluate(agent, "random", **terms)
    assert one == three and one.adjusted_win_rate != one.win_rate
    assert (one.by_seat, one.moves) == (plain.by_seat, plain.moves)
    assert plain.adjusted_win_rate is plain.adjusted_points_ci is None


@pytest.mark.parametrize("target", [None, 100])
def test_an_agent_against_itself_stays_exactly_even(target):
    result = evaluate("simple", "simple", players=3, games=60, target=target, adjust=True)
    assert (result.adjusted_win_rate, result.adjusted_points) == (1 / 3, 0)
    assert verdict(result).count("Exactly even") == 2


def test_a_few_adjusted_games_give_finite_ratings_inside_their_intervals():
    for seed in range(30):
        result = tournament(["heuristic", "random"], games=2, seed=seed, adjust=True)
        assert all(each.elo_ci[0] < each.elo < each.elo_ci[1] for each in result.standings)


def test_an_adjusted_tournament_has_narrower_intervals():
    plain, adjusted = (
        tournament(["heuristic", "simple"], games=4000, seed=0, adjust=flag)
        for flag in (False, True)
    )
    (match,), first = adjusted.matches, adjusted.standings[0]
    assert adjusted.win_rates[0][1] == match.adjusted_win_rate
    shrink = np.ptp(match.adjusted_win_rate_ci) / np.ptp(match.win_rate_ci)
    assert np.ptp(first.elo_ci) / np.ptp(plain.standings[0].elo_ci) == pytest.approx(
        shrink, rel=0.03
    )
