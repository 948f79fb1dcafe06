import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from helpers import random_actions, stacked

import wildsuit

UNO = "wildsuit/Uno-v1"


def dealt(**keywords):
    env = gymnasium.make(UNO, observation="text", hand_size=2, **keywords)
    text, info = env.reset(seed=0, options={"game": stacked("uno", ["r5 b2", "g1 g3"], "r7")})
    assert "Your hand: red-5, blue-2" in text and "You are playing UNO" in info["rules"]
    return env


def test_it_passes_gymnasiums_checks():
    check_env(gymnasium.make(UNO, observation="text", render_mode="ansi"), skip_render_check=True)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_words_play_the_same_games_as_numbers(mode):
    keywords = {"autoreset_mode": mode, "hand_size": 2, "call": "manual", "illegal": "raise"}
    keywords["mask_in_observation"] = masked = mode is AutoresetMode.SAME_STEP
    numbers = gymnasium.make_vec(UNO, 3, **keywords)
    words = gymnasium.make_vec(UNO, 3, observation="text", **keywords)
    rng, info, ended = np.random.default_rng(0), numbers.reset(seed=0)[1], 0
    words.reset(seed=0)
    for _ in range(60):
        actions = random_actions(numbers.action_masks(), rng)
        typed = [actions[0], *(f"I say {numbers.action_names[each]}!" for each in actions[1:])]
        _, rewards, done, _, info = numbers.step(actions)
        seen, paid, over, _, told = words.step(typed)
        assert typed in words.action_space and seen in words.observation_space
        assert (paid == rewards).all() and (over == done).all()
        assert (told["action_mask"] == info["action_mask"]).all()
        for table in np.flatnonzero(done):
            ended += 1
            last = told["final_obs"][table]["observation"] if masked else seen[table]
            assert "The game is over" in last
        if mode is AutoresetMode.DISABLED and done.any():
            for env in numbers, words:
                env.reset(options={"reset_mask": done})
    assert ended


@pytest.mark.parametrize("text", ["", "no idea", "blue 2"])
def test_text_without_a_legal_move_is_an_illegal_action(text):
    _, reward, done, _, info = dealt().step(text)
    assert done and info["illegal"] and reward == -12.4
    seen, _, done, _, info = dealt(illegal="random").step(text)
    assert "You played red-5" in seen and info["illegal"] and not done
    env = dealt(illegal="raise")
    with pytest.raises(wildsuit.IllegalMove, match=r"names no move|does not match"):
        env.step(text)
    assert 'You played red-5. You called "UNO!"' in env.step("Red 5")[0]


def test_what_takes_only_arrays_refuses_text():
    for make in lambda **k: wildsuit.make_sb3_vec_env(UNO, **k), wildsuit.make_tables:
        with pytest.raises(ValueError, match="take only arrays"):
            make(observation="text")
