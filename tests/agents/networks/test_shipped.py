"""`trained`: one agent for any rules, table and objective."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from helpers import play, stacked

import wildsuit
from wildsuit import load_agent, make_rules
from wildsuit.agents.networks.bot import Bot, NetworkAgent
from wildsuit.agents.networks.shipped import FOLDER, generalist, shipped_bot
from wildsuit.agents.search.expert import Expert


def rated(agent, rules, target=None):
    turns = wildsuit.make_tables(rules, 16, seed=0, target=target, skip_forced=True).reset()
    return agent.rate(turns)[1]


@pytest.mark.parametrize(
    ("game", "changes", "target", "network"),
    [
        ("uno", {}, None, "uno"),
        ("crazy-eights", {"hand_size": 9}, None, "crazy-eights"),
        ("uno", {}, 500, "uno-to-500"),
        ("uno", {}, 200, "uno-to-500"),
        ("crazy-eights", {}, 500, "generalist-2"),
        ("uno", {"stacking": True}, None, "generalist-2"),
        ("uno", {"stacking": True}, 500, "generalist-2"),
        ("crazy-eights", {"players": 3}, None, "generalist-2"),
        ("uno-party", {}, None, "uno-party"),
    ],
)
def test_a_specialist_plays_its_own_games_or_matches_and_no_others(game, changes, target, network):
    rules = make_rules(game, **changes)
    bot = Bot.load(FOLDER / f"{network}.safetensors")
    assert np.array_equal(
        rated(load_agent("trained"), rules, target), rated(NetworkAgent("", bot), rules, target)
    )
    assert np.array_equal(shipped_bot(rules, target=target).layers[0][0], bot.layers[0][0])


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("uno-party", {}),
        ("pesten", {"players": 4, "teams": True, "sets": True}),
        ("crazy-eights", {"draw_freely": True, "reshuffle": True, "decks": 2, "hand_size": 9}),
    ],
)
def test_it_beats_heuristic_under_other_rules_without_a_warning(game, changes):
    with warnings.catch_warnings(action="error"):
        result = wildsuit.evaluate("trained", "heuristic", game, games=3000, seed=0, **changes)
    assert result.win_rate_ci[0] > 0.5


@pytest.mark.parametrize("game", ["uno-official", "uno"])
@pytest.mark.parametrize(("last", "safe"), [("g9", "blue-7"), ("b9", "green-7")])
def test_it_keeps_clear_of_a_last_card_that_a_challenge_showed(game, last, safe):
    hands, stock = [f"draw4 y7 {last}", "g1 b1 y1"], "g7 b7 y2 g2 b2 r3"
    table = stacked(game, hands, "r5", stock, draw4="challenge", uno_call=False)
    play(table, "draw4:yellow", "challenge", "yellow-7")
    assert load_agent("trained").choose(table.view(1)) == safe


def test_for_points_it_gains_on_heuristic_at_a_large_table():
    agent = "trained:objective=points"
    result = wildsuit.evaluate(agent, "heuristic", "uno", players=4, games=20_000, seed=0)
    assert result.points_ci[0] > 0


def searching(objective, **keywords):
    return Expert(make_rules("uno"), objective, simulations=60, **keywords)


def choosing(objective, for_match=True):
    bot = generalist(objective)
    return NetworkAgent(
        "", bot if for_match else replace(bot, trained_on="games", rules=make_rules("uno"))
    )


@pytest.mark.parametrize("player", [choosing, searching])
def test_early_in_a_match_it_plays_more_for_points_than_for_the_game(player):
    tables = wildsuit.make_tables("uno", 600, seed=0, target=500, skip_forced=True)
    turns = tables.reset()
    for _ in range(5):
        turns = tables.step(load_agent("heuristic").choose_batch(turns))
    agents = player("win"), player("points"), player("win", for_match=False)
    in_match, for_points, for_game = (agent.choose_batch(turns) for agent in agents)
    assert (in_match != for_points).sum() < 0.7 * (in_match != for_game).sum()


@pytest.mark.parametrize("changes", [{}, {"values": {"8S": 1}}, {"effects": {"8S": "draw2"}}])
def test_with_several_wilds_it_plays_the_move_that_it_rates_highest(changes):
    turns = wildsuit.make_tables("crazy-eights", 256, seed=0, hand_size=12, **changes).reset()
    agent = load_agent("trained")
    chances = agent.rate(turns)[0]
    played = chances[np.arange(len(turns)), agent.choose_batch(turns)]
    np.testing.assert_allclose(played, chances.max(axis=1), 1e-4)
