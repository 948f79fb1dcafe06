"""Matches to a target, teams, line-ups, and the result of each game."""

import csv

import numpy as np
import pytest
from arena_agents import InBatches

from wildsuit import evaluate, tournament
from wildsuit.agents.arena.report import verdict
from wildsuit.agents.arena.statistics import win_rate_interval
from wildsuit.agents.arena.sums import Sums


class Watcher(InBatches):
    """Notes where it sat."""

    def __init__(self):
        self.seats = set()

    def choose_batch(self, turns):
        self.seats |= {(slot // 4, slot % 4) for slot in turns.slots.tolist()}
        return super().choose_batch(turns)


def test_a_match_to_a_target_magnifies_the_better_agents_edge():
    game = evaluate("heuristic", "random", games=400, seed=0)
    match = evaluate("heuristic", "random", games=400, seed=0, target=200)
    assert match.win_rate_ci[0] > game.win_rate_ci[1] and match.length > 5 * game.length
    assert match.target == 200 and len(match.by_length) > 3


def test_a_matchs_points_are_not_bounded_by_the_deck():
    result = evaluate("heuristic", "random", games=4, seed=0, target=5000)
    assert result.rules.deck_value < result.points < result.points_ci[1]


@pytest.mark.parametrize("target", [None, 100])
@pytest.mark.parametrize("players", [4, 6])
def test_a_team_against_itself_is_exactly_even(players, target):
    result = evaluate("simple", "simple", players=players, teams=True, target=target, games=30)
    assert (result.win_rate, result.points) == (2 / players, 0)
    assert verdict(result).count("Exactly even") == 2 and len(result.by_seat) == players // 2


def test_partners_get_the_mean_of_their_points():
    # With one move and one card each, the winner collects two losers' cards at most.
    terms = {"players": 4, "teams": True, "hand_size": 1, "max_moves": 1, "values": {"8": 10}}
    terms |= {"ranks": "9 10 K Q 8", "effects": {}, "games": 200, "seed": 0, "keep_games": True}
    result = evaluate("simple", "random", **terms)
    assert result.each_game["points"].max() == 10
    assert result.points == pytest.approx(result.each_game["points"].mean())


def test_two_teams_play_one_match_in_a_tournament():
    result = tournament(["simple", "random"], players=4, teams=True, target=50, games=200, seed=0)
    (match,) = result.matches
    assert match == evaluate(
        "simple", "random", players=4, teams=True, target=50, games=200, seed=0
    )
    low, high = match.win_rate_ci
    assert result.win_rates_ci == ((None, (low, high)), ((1 - high, 1 - low), None))
    assert result.points_ci[1][0] == (-match.points_ci[1], -match.points_ci[0])
    odds = match.win_rate / (1 - match.win_rate)
    assert 2 * result.standings[0].elo == pytest.approx(400 * np.log10(odds), abs=2)


@pytest.mark.parametrize(("teams", "places"), [(False, [1, 2, 3]), (True, [1, 3])])
def test_a_line_up_goes_round_the_table_from_the_agent(teams, places):
    others = [Watcher() for _ in places]
    result = evaluate("simple", others, players=4, teams=teams, games=1, seed=0)
    for place, other in zip(places, others, strict=True):  # At table n, the agent has seat n.
        assert other.seats == {(table, (table + place) % 4) for table in range(result.games)}


def test_beside_a_partner_the_agent_has_each_seat_of_its_team_in_turn():
    agent, partner, left, right = (Watcher() for _ in range(4))
    teams = {"players": 4, "teams": True, "seed": 0}
    result = evaluate(agent, [left, right], partner=partner, games=4, **teams)
    for place, each in enumerate((agent, left, partner, right)):
        assert each.seats == {(table, (table + place) % 4) for table in range(4)}
    assert result.partner == "Watcher"
    with pytest.raises(ValueError, match="partner needs teams"):
        evaluate("simple", "simple", partner="simple")
    with pytest.raises(ValueError, match="one partner"):
        evaluate("simple", "simple", partner=["simple"], **teams)


def test_a_line_up_of_one_agent_is_that_agent():
    terms = {"players": 3, "games": 300, "seed": 1}
    listed = evaluate("heuristic", ("simple", "simple"), **terms)
    assert listed.by_seat == evaluate("heuristic", "simple", **terms).by_seat
    assert listed.opponents == ("simple", "simple")
    mixed = evaluate("random", ["simple", "heuristic"], **terms)
    assert verdict(mixed).startswith("The average opponent wins more than random.")


@pytest.mark.parametrize("opponents", [[], ["simple"], ["simple"] * 3])
def test_a_line_up_of_the_wrong_length_is_refused(opponents):
    with pytest.raises(ValueError, match=f"this table has 2, not {len(opponents)}"):
        evaluate("simple", opponents, players=3)


def test_each_game_adds_up_to_the_result_whatever_the_workers():
    terms = {"players": 3, "games": 9000, "seed": 2, "keep_games": True}
    result, other = (evaluate("simple", "random", **terms, workers=n) for n in (1, 3))
    games = result.each_game
    assert games.tolist() == other.each_game.tolist()
    assert (3 * games["deal"] + games["seat"]).tolist() == list(range(9000))
    assert (games["moves"].sum(), (games["winner"] < 0).sum()) == (result.moves, result.no_winner)
    for part in result.by_seat:
        own = games[games["seat"] == part.seat]
        means = own["win"].mean(), own["points"].mean()
        assert means == pytest.approx((part.win_rate, part.points))
        margin = 1.96 * own["points"].std() / len(own) ** 0.5
        assert part.points_ci[1] - part.points == pytest.approx(margin, rel=0.01)


def test_games_of_one_deal_that_agree_count_as_one():
    wins = np.tile(np.arange(100)[:, None] % 2, 3)
    groups = np.tile([0, 0, 1], (100, 1))
    pairs, singles = Sums.by_group(wins, 1, groups, 2)
    assert (pairs.games, singles.games) == (200, 100)
    assert win_rate_interval(pairs) == pytest.approx(win_rate_interval(singles))


def test_a_tournaments_games_are_saved_with_their_agents(tmp_path):
    field = {"=a": "simple", "b": "random", "c": "random"}
    tournament(field, games=2, keep_games=True).save_games_csv(tmp_path / "games.csv")
    rows = list(csv.DictReader((tmp_path / "games.csv").read_text().splitlines()))
    assert [row["agent"] + row["opponent"] + row["deal"] for row in rows[::2]] == [
        "'=ab0",
        "'=ac1",
        "bc2",
    ]
    with pytest.raises(ValueError, match="keep_games=True"):
        tournament(field, games=2).save_games_csv(tmp_path / "games.csv")
