"""The environment in which the user has every seat."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from helpers import random_actions
from pettingzoo.test import api_test, render_test, seed_test

from wildsuit import IllegalMove, pettingzoo_env

TABLES = [
    ("crazy-eights", {}),
    ("uno-party", {"players": 3, "observation": "compact"}),
    ("uno-official", {"players": 4, "call": "manual"}),
]
CHALLENGE = 2


def rollout(env, seed):
    """Each agent's last reward, termination, truncation and info."""
    rng, endings = np.random.default_rng(seed), {}
    env.reset(seed=seed)
    for agent in env.agent_iter():
        observation, *ending = env.last()
        if ending[1] or ending[2]:
            endings[agent] = ending
            env.step(None)
            continue
        view, mask = env.game.view(env.game.to_move), observation["action_mask"]
        assert (agent, ending[0]) == (f"player_{view.seat}", 0)
        assert np.array_equal(observation["observation"], view.observation())
        moves = {env.action_names[n].removesuffix(" uno") for n in np.flatnonzero(mask)}
        assert moves == set(view.legal_moves())
        env.step(random_actions(mask[: len(env.rules.deck.moves)], rng))
    return [endings[agent] for agent in env.possible_agents]


# PettingZoo excuses its own card games, by name, from these two remarks on `Dict` observations.
@pytest.mark.filterwarnings(
    "error",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
    "ignore:reset ignores the option 'options'",
)
@pytest.mark.parametrize(("game", "keywords"), TABLES)
def test_pettingzoos_own_tests_pass(game, keywords):
    api_test(pettingzoo_env(game, **keywords), num_cycles=200)
    seed_test(lambda: pettingzoo_env(game, **keywords), num_cycles=100)
    render_test(lambda render_mode: pettingzoo_env(game, render_mode=render_mode, **keywords))


def test_every_seat_is_paid_its_points():
    env = pettingzoo_env("uno", players=3)
    for seed in range(5):
        rewards, terminated, truncated, infos = zip(*rollout(env, seed), strict=True)
        assert [info["points"] for info in infos] == env.game.points
        assert list(rewards) == pytest.approx([points / 100 for points in env.game.points])
        assert [info["won"] for info in infos] == [seat == env.game.winner for seat in range(3)]
        assert all(terminated) and not any(truncated)


def test_the_win_reward():
    endings = rollout(pettingzoo_env("uno", players=3, reward="win"), 0)
    assert sorted(reward for reward, *_ in endings) == [-0.5, -0.5, 1]


def test_max_moves_truncates():
    endings = rollout(pettingzoo_env("uno", max_moves=2), 0)
    assert [ending[1:3] for ending in endings] == [[True, True]] * 2


@pytest.mark.parametrize(("call", "missed"), [("auto", False), ("manual", True)])
def test_only_a_manual_call_can_be_missed(call, missed):
    env = pettingzoo_env("uno", call=call, max_moves=200)
    rollout(env, 0)
    assert any(turn.miscalled for turn in env.game.history) == missed


def test_a_seed_deals_what_it_deals_in_gymnasium():
    ours, single = pettingzoo_env("uno"), gymnasium.make("wildsuit/Uno-v1", seat=0)
    for seed in (4, None, None):
        ours.reset(seed=seed)
        assert np.array_equal(ours.last()[0]["observation"], single.reset(seed=seed)[0])


def test_a_seat_that_is_not_to_move_has_no_action():
    env = pettingzoo_env("uno")
    env.reset(seed=0)
    assert not env.observe("player_1")["action_mask"].any()


def test_an_illegal_action_costs_only_its_player():
    env = pettingzoo_env("uno", players=3)
    env.reset(seed=0)
    env.step(CHALLENGE)
    assert list(env.rewards.values()) == [-12.4, 0, 0]
    assert [info["illegal"] for info in env.infos.values()] == [True, False, False]
    assert all(env.terminations.values())


def test_misuse_is_refused():
    env = pettingzoo_env("uno", illegal="raise")
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    with pytest.raises(IllegalMove, match="you cannot challenge now"):
        env.step(CHALLENGE)
    with pytest.raises(ValueError, match="from 0 to 88, not None"):
        env.step(None)
    with pytest.raises(ValueError, match="unexpected keyword argument 'opponent'"):
        pettingzoo_env("uno", opponent="random")
    assert env.game.move_count == 0


@pytest.mark.parametrize("rules", [{}, {"players": 4}, {"max_moves": 1}])
def test_skipping_forced_moves_leaves_only_choices_and_drops_no_game(rules):
    env, forced = pettingzoo_env("uno", skip_forced=True, **rules), 0
    for seed in range(30):
        env.reset(seed=seed)
        assert not env.game.over
        for agent in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            assert agent == f"player_{env.game.to_move}"
            forced += seen["action_mask"].sum() == 1
            env.step(seen["action_mask"].argmax())
        assert env.game.over
    assert bool(forced) == ("max_moves" in rules)
