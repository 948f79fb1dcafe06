"""Each setter, copy and call does what its library promises, or raises."""

import copy
import pickle
import threading
from unittest import mock

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from helpers import FirstMove

import wildsuit

UNO = "wildsuit/Uno-v1"
ONE_SEAT = {
    "single": lambda **keywords: gymnasium.make(UNO, **keywords),
    "vector": lambda **keywords: gymnasium.make_vec(UNO, 2, **keywords),
    "sb3": lambda **keywords: wildsuit.make_sb3_vec_env(UNO, 2, **keywords),
}
EVERY_SEAT = {
    "pettingzoo": lambda **keywords: wildsuit.pettingzoo_env("uno", **keywords),
    "tables": lambda **keywords: wildsuit.make_tables("uno", 2, **keywords),
}
ALL = ONE_SEAT | EVERY_SEAT


def step(env):
    actions = env.batch.masks().argmax(axis=1)
    return env.step(actions if len(actions) > 1 else actions[0])


@pytest.mark.parametrize("kind", ALL)
def test_a_keyword_cannot_be_set_afterwards(kind):
    env = ALL[kind]()
    for name in ("reward", "seat", "illegal", "players", "stacking", "rules", "target", "game"):
        with pytest.raises(AttributeError, match=f"{name} is fixed|'{name}' .* has no setter"):
            setattr(env, name, 1)
    with pytest.raises(AttributeError, match="set opponent to a list"):
        env.opponents = ["simple"]
    for name in ("opponent", "partner") * (kind in EVERY_SEAT):
        with pytest.raises(AttributeError, match="every seat is yours"):
            setattr(env, name, "simple")
    with pytest.raises(ValueError, match="unknown render_mode"):
        env.render_mode = "text"


@pytest.mark.parametrize("kind", ONE_SEAT)
def test_an_opponent_that_is_set_plays_and_a_bad_one_changes_nothing(kind):
    env = ONE_SEAT[kind](seat=1)
    env.opponent = agent = FirstMove()
    with pytest.raises(ValueError, match="did you mean 'simple'"):
        env.opponent = "simpel"
    env.reset()
    assert agent.views and env.opponent is agent


def test_one_way_changes_the_opponent_behind_any_wrappers():
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    wrapped = {"vectorization_mode": "sync", "wrappers": [gymnasium.wrappers.NormalizeReward]}
    for envs in (
        make_vec_env(UNO, 2, env_kwargs={"seat": 1}),
        VecNormalize(ONE_SEAT["sb3"](seat=1)),
        gymnasium.make_vec(UNO, 2, seat=1, **wrapped),
        ONE_SEAT["vector"](seat=1),
    ):
        call, agent = getattr(envs, "env_method", None) or envs.call, FirstMove()
        call("set_wrapper_attr", "opponent", [agent])
        envs.reset()
        assert agent.views and list(call("get_wrapper_attr", "opponent")) == [[agent]] * 2
        with pytest.raises(AttributeError, match="players is fixed"):
            call("set_wrapper_attr", "players", 3)


@pytest.mark.parametrize("kind", ALL)
def test_an_unknown_keyword_is_a_type_error_in_pythons_words(kind):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
        ALL[kind](frameskip=1)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize("kind", ALL)
def test_rendering_without_a_mode_warns_and_a_mode_that_is_set_counts(kind):
    env = ALL[kind]()
    env.reset()
    with pytest.warns(UserWarning, match="render_mode"):
        env.render()
    env.render_mode = "ansi"
    assert "Top card" in "".join(env.render())


@pytest.mark.parametrize("kind", ALL)
@pytest.mark.parametrize("clone", [copy.copy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_is_independent_and_goes_on_alike(kind, clone):
    env = ALL[kind](observation="history", hand_size=20)
    env.reset()
    step(env)
    before, twin = env.state(), clone(env)
    step(twin)
    assert np.array_equal(env.state(), before)
    step(env)
    assert np.array_equal(env.state(), twin.state()) and not np.array_equal(env.state(), before)


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_np_random_and_its_seed_decide_the_episodes(kind):
    env, other = ONE_SEAT[kind](), ONE_SEAT[kind]()
    assert np.array_equal(env.reset()[0], other.reset(seed=env.np_random_seed)[0])
    env.reset()
    env.np_random, other.np_random = np.random.default_rng(1), np.random.default_rng(1)
    assert np.array_equal(env.reset()[0], other.reset()[0])


class TestASecondCall:
    @pytest.mark.parametrize("kind", ONE_SEAT)
    def test_from_an_opponent_is_refused(self, kind):
        class Meddler(FirstMove):
            def choose(self, view):
                action = 0 if kind == "single" else [0, 0]
                calls = env.reset, env.state, env.action_masks, lambda: env.step(action)
                for call in (*calls, lambda: env.set_opponents("simple"), lambda: copy.copy(env)):
                    with pytest.raises(RuntimeError, match="in use"):
                        call()
                return super().choose(view)

        env = ONE_SEAT[kind](opponent=(agent := Meddler()), seat=1, illegal="raise", hand_size=20)
        env.reset()
        for _ in range(5):
            step(env)
        assert len(agent.views) > 1

    @pytest.mark.parametrize("kind", ONE_SEAT)
    def test_from_another_thread_is_refused(self, kind):
        asked, answer = threading.Event(), threading.Event()

        class Slow(FirstMove):
            def choose(self, view):
                asked.set()
                answer.wait(60)
                return super().choose(view)

        env = ONE_SEAT[kind](opponent=Slow(), seat=1)
        thread = threading.Thread(target=env.reset)
        thread.start()
        asked.wait(60)
        try:
            with pytest.raises(RuntimeError, match="in use"):
                env.reset()
        finally:
            answer.set()
            thread.join()
        step(env)


def test_after_ctrl_c_in_the_engine_a_lone_table_asks_for_a_reset():
    env = gymnasium.make(UNO, opponent=FirstMove(), seat=0)
    env.reset(seed=0)
    engine = env._engine

    def interrupted(*arguments):
        engine(*arguments)
        raise KeyboardInterrupt

    env._engine = interrupted
    with pytest.raises(KeyboardInterrupt):
        step(env)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_ctrl_c_while_the_first_reset_compiles_leaves_no_table_to_read():
    env = gymnasium.make(UNO).unwrapped
    ctrl_c = mock.patch.object(type(env), "_find_engine", side_effect=KeyboardInterrupt)
    with ctrl_c, pytest.raises(KeyboardInterrupt):
        env.reset(seed=0)
    with pytest.raises(ResetNeeded):
        env.action_masks()


@pytest.mark.parametrize("kind", ["vector", "sb3"])
def test_a_time_limit_is_checked(kind):
    with pytest.raises(ValueError, match="max_episode_steps must be a whole number"):
        ONE_SEAT[kind](max_episode_steps=0)


@pytest.mark.parametrize("kind", ONE_SEAT)
def test_a_long_run_of_forfeits_warns_once(kind):
    env = ONE_SEAT[kind]()
    with pytest.warns(UserWarning, match="action_mask") as caught:
        for _ in range(120):
            env.reset()
            env.step(2 if kind == "single" else [2, 2])
    assert len(caught) == 1


class TestStableBaselines3:
    def test_set_attr(self):
        env = ONE_SEAT["sb3"]()
        env.set_attr("note", 3)
        assert env.get_attr("note") == [3, 3] and not env.has_attr("other")
        with pytest.raises(AttributeError, match="skip_forced is fixed"):
            env.set_attr("skip_forced", True)
        with pytest.raises(ValueError, match="for all of them"):
            env.set_attr("opponent", "simple", indices=0)

    def test_indices_pick_tables(self):
        env = ONE_SEAT["sb3"](seed=0)
        env.reset()
        assert np.array_equal(env.env_method("state", indices=-1), env.state()[1:])
        assert np.array_equal([get() for get in env.get_attr("action_masks")], env.action_masks())
        with pytest.raises(IndexError):
            env.get_attr("rules", indices=[2])
        with pytest.raises(AttributeError, match="no method 'reset'"):
            env.env_method("reset")

    def test_a_step_is_waited_for_once(self):
        env = ONE_SEAT["sb3"]()
        env.reset()
        step(env)
        with pytest.raises(RuntimeError, match="step_async first"):
            env.step_wait()

    def test_another_way_of_rendering_warns(self):
        env = ONE_SEAT["sb3"](render_mode="ansi")
        env.reset()
        for call in (env.get_images, lambda: env.render("rgb_array")):
            with pytest.warns(UserWarning, match="rgb_array"):
                call()


class TestPettingZoo:
    def test_the_game_follows_the_steps_until_the_next_reset(self):
        env = wildsuit.pettingzoo_env("uno")
        env.reset(seed=0)
        game = env.game
        assert game.history == []
        step(env)
        assert game is env.game and len(game.history) == game.move_count == 1
        env.reset()
        assert (game.move_count, env.game.move_count) == (1, 0)

    def test_a_move_on_the_game_itself_is_refused_at_the_next_step(self):
        env = wildsuit.pettingzoo_env("uno")
        env.reset(seed=0)
        env.game.play(env.game.legal_moves()[0])
        with pytest.raises(RuntimeError, match="use step"):
            step(env)
        step(env)
        assert env.game.move_count == 1

    def test_an_unknown_agent_is_named(self):
        env = wildsuit.pettingzoo_env("uno")
        env.reset()
        with pytest.raises(ValueError, match="player_0, player_1, not 'player_2'"):
            env.observe("player_2")
