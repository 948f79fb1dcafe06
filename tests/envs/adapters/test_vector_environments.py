"""The batch as a Gymnasium vector environment and as a Stable-Baselines3 `VecEnv`."""

from operator import methodcaller

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from helpers import ENV_IDS, FirstMove, random_actions

import wildsuit

EIGHTS, UNO = ENV_IDS
CHALLENGE = 2
EVERYTHING_ELSE = {
    "game": ["uno", wildsuit.make_rules("uno", players=3, hand_size=2)],
    "opponent": FirstMove(),
    "illegal": "random",
    "max_episode_steps": 6,
    "copy": False,
}
MIXES = [
    (EIGHTS, {"max_moves": 25, "copy": False, "mask_in_observation": True}),
    (EIGHTS, {"hand_size": 1, "skip_forced": True}),
    (UNO, {"players": 3, "call": "manual", "reward": "win", "opponent": ["random", "simple"]}),
    (UNO, {"opponent": [FirstMove(), "heuristic"], "max_moves": 30}),
    (UNO, {"observation": "history", "game": "uno-party", "players": 3, "max_moves": 30}),
    (UNO, {"illegal": "random", "target": 10, "hand_size": 1}),
    (UNO, {"observation": "compact", "max_episode_steps": 4, "hand_size": 2}),
    (UNO, {"observation": "history", "mask_in_observation": True, **EVERYTHING_ELSE}),
]


def mostly_legal(masks, rng):
    return np.where(rng.random(len(masks)) < 0.02, CHALLENGE, random_actions(masks, rng))


def run(env, steps, seed=0):
    """Yield what `reset` returns, and then each step."""
    rng, result = np.random.default_rng(0), env.reset(seed=seed)
    yield result
    for _ in range(steps):
        result = env.step(mostly_legal(result[-1]["action_mask"], rng))
        yield result


def arrays_in(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield value
    elif isinstance(value, dict | list | tuple | np.ndarray):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(part)


def listed(result):
    """NumPy cannot compare arrays of arrays, such as `final_obs`."""
    return *result[:-1], result[-1] | {"final_obs": list(result[-1].get("final_obs", ()))}


def assert_never_changed(results):
    kept = [(array, array.copy()) for result in results for array in arrays_in(result)]
    assert len(kept) > 100
    assert all(np.array_equal(array, as_returned) for array, as_returned in kept)


class TestGymnasium:
    @pytest.mark.parametrize("mode", AutoresetMode)
    @pytest.mark.parametrize(("env_id", "keywords"), MIXES)
    def test_it_equals_gymnasiums_own_loop_over_single_environments(self, env_id, keywords, mode):
        ours = gymnasium.make_vec(env_id, 4, autoreset_mode=mode, **keywords)
        theirs = gymnasium.make_vec(env_id, 4, "sync", {"autoreset_mode": mode}, **keywords)
        assert ours.autoreset_mode == ours.metadata["autoreset_mode"] == mode
        assert ours.observation_space == theirs.observation_space
        assert ours.action_space == theirs.action_space

        def both(call):
            mine, expected = call(ours), call(theirs)
            if "illegal" not in expected[-1]:  # Ours has it even if no table reports it.
                mine[-1].pop("illegal", None)
                assert not np.any(mine[-1].pop("_illegal", False))
            np.testing.assert_equal(listed(mine), listed(expected))
            assert np.array_equal(ours.action_masks(), theirs.call("action_masks"))
            return mine

        both(lambda env: env.reset(seed=[9, 2, 4, 1]))
        rng, endings = np.random.default_rng(0), 0
        for _ in range(50):
            actions = mostly_legal(ours.action_masks(), rng)
            _, _, terminated, truncated, _ = both(methodcaller("step", actions))
            endings += (ended := terminated | truncated).any()
            chosen = (rng.random(4) < 0.02) | (ended & (mode == AutoresetMode.DISABLED))
            seed = [None, 5, None, 6] if rng.random() < 0.2 else None
            if chosen.any():
                both(lambda env, s=seed, c=chosen: env.reset(seed=s, options={"reset_mask": c}))
        assert endings > 2

    def test_a_seed_and_a_game_to_start_from_reach_only_the_chosen_tables(self):
        env, twin = gymnasium.make_vec(UNO, 2), gymnasium.make_vec(UNO, 2)
        game, second = wildsuit.Game("uno", seed=5), {"reset_mask": np.array([False, True])}
        first = env.reset(seed=0)[0][0]
        seen, _ = env.reset(seed=1, options=second | {"game": game})
        assert np.array_equal(seen, [first, game.view(game.to_move).observation()])
        later = [(twin.reset(seed=seed), twin.reset())[1][0][seed] for seed in (0, 1)]
        assert np.array_equal(env.reset()[0], later)

    def test_neighbouring_seeds_share_no_deal(self):
        env = gymnasium.make_vec(UNO, 8)
        assert len({row.tobytes() for seed in (0, 1) for row in env.reset(seed=seed)[0]}) == 16

    def test_threads_change_nothing(self):
        one, three = (list(run(gymnasium.make_vec(UNO, 10, threads=n), 60)) for n in (1, 3))
        assert data_equivalence(one, three, exact=True)

    @pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
    def test_no_returned_array_ever_changes(self, mode):
        assert_never_changed(run(gymnasium.make_vec(UNO, 8, autoreset_mode=mode), 60))

    def test_the_actions_are_left_as_they_were_given(self):
        env, actions = gymnasium.make_vec(UNO, 2), np.full(2, CHALLENGE)
        env.reset()
        env.step(actions)
        env.step(actions)  # Both tables deal again.
        assert list(actions) == [CHALLENGE] * 2

    def test_gymnasiums_wrappers_find_the_episodes(self):
        env = RecordEpisodeStatistics(gymnasium.make_vec(UNO, 8))
        infos = [result[-1] for result in run(env, 60) if "points" in result[-1]]
        assert infos
        for info in infos:
            assert info["episode"]["r"] == pytest.approx(info["points"] / 100)

    @pytest.mark.parametrize(
        ("actions", "message"),
        [
            ([0], r"expected the shape \(2,\)"),
            ([0.0, 1.0], "whole numbers, but row 0 has 0.0"),
            (None, "expected an action for each of 2 rows"),
            ([0, -1], "from 0 to 88, but row 1 has -1"),
            ([89, 0], "from 0 to 88, but row 0 has 89"),
            (np.array([0, 2**63], np.uint64), "row 1 has 9223372036854775808"),
            ([CHALLENGE] * 2, "illegal at table 0"),
        ],
    )
    def test_bad_actions_move_no_table(self, actions, message):
        env = gymnasium.make_vec(UNO, 2, illegal="raise")
        env.reset(seed=0)
        before = env.batch.episodes.tobytes()
        with pytest.raises(ValueError, match=message):
            env.step(actions)
        assert env.batch.episodes.tobytes() == before

    def test_a_finished_table_ignores_its_action(self):
        env = gymnasium.make_vec(UNO, 1, illegal="raise", max_moves=1, seat=0)
        assert env.step(env.reset(seed=0)[1]["action_mask"].argmax(axis=1))[3].all()
        assert "illegal" not in env.step([CHALLENGE])[4]

    def test_without_autoreset_a_finished_table_cannot_move(self):
        env = gymnasium.make_vec(UNO, 2, autoreset_mode="Disabled")
        env.step([env.reset(seed=0)[1]["action_mask"][0].argmax(), CHALLENGE])
        with pytest.raises(ResetNeeded, match="table 1 has finished"):
            env.step([0, 0])

    def test_misuse_is_refused(self):
        env = gymnasium.make_vec(UNO, 2)
        with pytest.raises(ResetNeeded):
            env.step([0, 0])
        with pytest.raises(ValueError, match="expected 2 seeds, not 3"):
            env.reset(seed=[1, 2, 3])
        with pytest.raises(ResetNeeded):
            env.reset(options={"reset_mask": np.array([True, False])})
        for chosen in [True, True], np.ones(2, int), np.ones(3, bool), np.zeros(2, bool):
            with pytest.raises(ValueError, match="reset_mask must be a NumPy array of 2 bools"):
                env.reset(options={"reset_mask": chosen})
        with pytest.raises(ValueError, match="did you mean 'SameStep'"):
            gymnasium.make_vec(UNO, 2, autoreset_mode="same_step")
        with pytest.raises(ValueError, match="number of environments"):
            gymnasium.make_vec(UNO, 10**9)

    def test_each_table_is_rendered(self):
        env = gymnasium.make_vec(UNO, 3, render_mode="ansi")
        env.reset(seed=0)
        assert len(set(env.render())) == 3


class TestStableBaselines3:
    def run(self, env, steps):
        from sb3_contrib.common.maskable.utils import get_action_masks

        rng = np.random.default_rng(0)
        yield env.reset()
        for _ in range(steps):
            yield env.step(mostly_legal(get_action_masks(env), rng))

    @pytest.mark.parametrize(("env_id", "keywords"), MIXES)
    def test_it_equals_sb3s_own_loop_over_single_environments(self, env_id, keywords):
        from stable_baselines3.common.monitor import Monitor
        from stable_baselines3.common.vec_env import DummyVecEnv

        ours = wildsuit.make_sb3_vec_env(env_id, 4, **keywords)
        theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **keywords))] * 4)
        ours.batch.seed_each(theirs.seed(3))
        steps, endings = zip(self.run(ours, 80), self.run(theirs, 80), strict=True), 0
        np.testing.assert_equal(*next(steps))
        for (*arrays, infos), (*expected, their_infos) in steps:
            np.testing.assert_equal(arrays, expected)
            np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
            assert np.array_equal([info["action_mask"] for info in infos], ours.action_masks())
            for table in np.flatnonzero(arrays[2]):
                mine, other = infos[table], their_infos[table]
                for name in other.keys() - {"action_mask", "episode"}:
                    np.testing.assert_equal(mine[name], other[name])
                del other["episode"]["t"]
                assert mine["episode"] == pytest.approx(other["episode"])
                endings += 1
        assert endings > 3

    def test_seeding_later_is_the_same_as_seeding_at_once(self):
        early, late = wildsuit.make_sb3_vec_env(UNO, 4, seed=3), wildsuit.make_sb3_vec_env(UNO, 4)
        late.seed(3)
        first = early.reset()
        assert np.array_equal(first, late.reset())
        assert not np.array_equal(first, late.reset())

    def test_neighbouring_seeds_share_no_deal(self):
        env, deals = wildsuit.make_sb3_vec_env(UNO, 8), set()
        for seed in (0, 1):
            env.seed(seed)
            deals |= {row.tobytes() for row in env.reset()}
        assert len(deals) == 16

    def test_no_returned_array_ever_changes(self):
        assert_never_changed(self.run(wildsuit.make_sb3_vec_env(UNO, 8), 60))

    @pytest.mark.filterwarnings("error")
    def test_stock_maskable_ppo_learns_and_is_evaluated_with_no_illegal_action(self):
        from sb3_contrib import MaskablePPO
        from sb3_contrib.common.maskable.evaluation import evaluate_policy

        env = wildsuit.make_sb3_vec_env(UNO, 8, illegal="raise")
        model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0, device="cpu")
        assert model.learn(512).ep_info_buffer
        rewards, _ = evaluate_policy(model, env, 8, return_episode_rewards=True)
        assert len(rewards) == 8

    def test_a_mistyped_id_gets_a_suggestion(self):
        with pytest.raises(ValueError, match="did you mean 'wildsuit/Uno-v1'"):
            wildsuit.make_sb3_vec_env("wildsuit/Uno-v0")
