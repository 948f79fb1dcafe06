"""Round robins: their ratings, and the files that they write."""

import csv
import math

import numpy as np
import pytest
from arena_agents import FirstMove
from PIL import Image

from wildsuit import Interrupted, evaluate, make_rules, tournament
from wildsuit.agents.arena.dealer import RESULT
from wildsuit.agents.arena.ratings import fit_ratings
from wildsuit.agents.arena.tally import Tally

LADDER = ["heuristic", "simple", "random"]
AWKWARD = ["=1+1", " @SUM(A1)", "-2", "[red]x[/blue] :smile:", '$\\frac{a$,"b"\n\x1b[2J', "\udcff"]


def simulated(elo, deals, players, rng):
    """The wins in independent games between agents whose true ratings are `elo`."""
    strength, seats, tallies = 10 ** (np.array(elo) / 400), np.arange(players), {}
    for one, other in np.argwhere(~np.eye(len(elo), dtype=bool)).tolist():
        chance = strength[one] / (strength[one] + (players - 1) * strength[other])
        results = np.zeros((deals, players), RESULT)
        results["winner"] = (seats + (rng.random(results.shape) >= chance)) % players
        tallies[one, other] = Tally.of(results, make_rules(players=players)).whole.wins
    return tallies


@pytest.mark.parametrize("players", [2, 5])
def test_ratings_recover_known_strengths(players):
    elo = [-30, 250, -320, 100, 0]
    ratings = fit_ratings(5, players, simulated(elo, 20_000, players, np.random.default_rng(0)))
    assert ratings.elo == pytest.approx(elo, abs=4)


def test_agents_that_never_lose_get_finite_ratings_in_order():
    elo = np.arange(8) * 5000
    ratings = fit_ratings(8, 2, simulated(elo, 5000, 2, np.random.default_rng(0)))
    assert (np.diff(ratings.elo) > 400).all()
    assert np.isfinite([ratings.interval(agent) for agent in range(8)]).all()


def test_rating_intervals_cover_the_truth_95_times_in_100():
    def elo_of(result):
        return {standing.agent: standing for standing in result.standings}

    truth = elo_of(tournament(LADDER, games=200_000, seed=1000))
    small = [elo_of(tournament(LADDER, games=200, seed=seed)) for seed in range(400)]
    covered = [
        each[a].elo_ci[0] <= truth[a].elo <= each[a].elo_ci[1] for each in small for a in LADDER
    ]
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(
    ("game", "players"), [("crazy-eights", 2), ("crazy-eights", 4), ("uno", 2)]
)
def test_the_ladder_comes_out_in_its_known_order(game, players):
    entered = ["simple", "random", "heuristic"]
    result = tournament(entered, game, players=players, games=40_000, seed=0)
    assert [standing.agent for standing in result.standings] == LADDER
    assert all(standing.lead_ci[0] > 0 for standing in result.standings[:-1])
    rates = np.array(result.win_rates, float)
    assert (rates[np.triu_indices(3, 1)] > 1 / players).all()
    assert (rates[np.tril_indices(3, -1)] < 1 / players).all()
    assert len(result.matches) == (3 if players == 2 else 6)


def test_two_agents_differ_by_the_elo_of_their_match():
    result = tournament(["random", "simple"], seed=1)
    match = evaluate("random", "simple", seed=1)
    assert result.matches == (match,)
    first, second = result.standings
    assert first.elo - second.elo == pytest.approx(
        400 * math.log10(1 / match.win_rate - 1), abs=0.1
    )
    assert result.points == ((None, -match.points), (match.points, None))


def test_an_agent_entered_twice_ties_with_itself():
    result = tournament(["simple", "simple"], games=100)
    assert [(s.agent, s.elo) for s in result.standings] == [("simple", 0), ("simple (2)", 0)]


def test_workers_never_change_a_tournament():
    field = [*LADDER, FirstMove()]
    one, three = (tournament(field, games=40, seed=2, workers=n) for n in (1, 3))
    assert one == three


def test_an_interrupted_tournament_rates_everyone_on_the_games_so_far():
    def stop(played, _total):
        if played > 1000:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        tournament([*LADDER, FirstMove()], games=10**8, on_progress=stop)
    result = caught.value.result
    assert not result.complete and len(result.standings) == 4
    assert all(standing.games for standing in result.standings)


@pytest.fixture(scope="module")
def awkward():
    return tournament(dict.fromkeys(AWKWARD, "random"), games=2, seed=0)


def test_names_stay_text_in_csv(awkward, tmp_path):
    for _ in range(2):  # It knows its own file, whatever the names.
        awkward.save_csv(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["agent"] for row in rows] == [
        "'=1+1",
        "' @SUM(A1)",
        "'-2",
        "[red]x[/blue] :smile:",
        r'$\frac{a$,"b"\n\x1b[2J',
        r"\udcff",
    ]
    assert [row["win_rate v -2"] for row in rows] == ["0.5", "0.5", "", "0.5", "0.5", "0.5"]
    assert all(float(row["elo_low"]) < 0 for row in rows)  # A negative number is still a number.


def test_names_stay_text_in_a_picture(awkward, tmp_path):
    awkward.save_picture(tmp_path / "t.svg")
    assert r"$\frac{a$" in (tmp_path / "t.svg").read_text()
    awkward.save_picture(tmp_path / "t.PNG")
    with Image.open(tmp_path / "t.PNG") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize("agents", ["simple", 7, [], ["simple"], ["simple"] * 33, ["simple", 7]])
def test_a_bad_field_is_refused(agents):
    with pytest.raises(ValueError, match="agent"):
        tournament(agents)
