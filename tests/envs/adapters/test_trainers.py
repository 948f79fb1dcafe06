"""Each row of the manual's table of trainers, and the examples that need another library."""

import re
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from forked import Program
from helpers import ENV_IDS

import wildsuit

ROOT, UNO = Path(__file__).parents[3], ENV_IDS[1]


def made_by_the_row(trainer, name):
    import torch

    manual = (ROOT / "docs/environments.md").read_text("utf-8")
    cell = re.search(rf"^\| {trainer} \| (`.*?`) \|", manual, re.MULTILINE)[1]
    names = {"gymnasium": gymnasium, "torch": torch, "wildsuit": wildsuit, "UNO": UNO}
    exec(cell.replace("`", "").replace("<br>", "\n"), names)
    return names[name]


def output_of(example, *flags, status=0):
    with Program([str(ROOT / "examples" / example), *flags]) as program:
        ended, said = program.finish()
    assert ended == status, said
    return said


def test_your_own_loop_is_always_shown_a_game_in_play():
    envs = made_by_the_row("Your own loop", "envs")
    info = envs.reset(seed=0)[1]
    while "final_info" not in info:
        info = envs.step(info["action_mask"].argmax(axis=1))[4]
    assert not info["final_info"]["illegal"].any()


@pytest.mark.parametrize("trainer", ["Stable-Baselines3", "sb3-contrib"])
def test_stable_baselines3_learns_without_a_forfeit(trainer):
    model = made_by_the_row(trainer, "model")
    model.n_epochs = 1
    model.set_random_seed(0)
    assert min(episode["r"] for episode in model.learn(1).ep_info_buffer) > -12


@pytest.mark.extras("torchrl")
def test_torchrl_takes_an_id_and_plays_legal_moves():
    from torchrl.envs import ActionMask, GymEnv, check_env_specs

    check_env_specs(GymEnv(UNO))
    env = made_by_the_row("TorchRL", "env").append_transform(ActionMask())
    env.set_seed(0)
    steps = env.rollout(100, break_when_any_done=False)
    assert steps["next", "done"].any()
    assert steps["next", "reward"].min() > -12  # A forfeit pays less.


@pytest.mark.extras("tianshou")
def test_tianshou_finds_the_mask():
    from tianshou.data import Batch

    envs = made_by_the_row("Tianshou", "envs")
    envs.seed(0)
    infos = envs.step(Batch(envs.reset()[0]).action_mask.argmax(axis=1))[4]
    assert not any(info.get("illegal") for info in infos)


@pytest.mark.parametrize(
    "trainer",
    [pytest.param(name, marks=pytest.mark.extras(name)) for name in ("torchrl", "tianshou")],
)
def test_the_example_soon_beats_random(trainer):
    said = output_of(f"{trainer}_ppo.py", "--steps", "20480", "--games", "2000")
    assert float(re.search(r"\((.*)% to ", said)[1]) > 50, said


@pytest.mark.extras("minari")
class TestMinari:
    @pytest.fixture(autouse=True)
    def datasets(self, tmp_path, monkeypatch):
        monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))

    @pytest.mark.filterwarnings("ignore:.*is set to None")
    def test_its_collector_keeps_every_info(self):
        env, done = made_by_the_row("Minari", "env"), False
        seen, _ = env.reset(seed=0)
        while not done:
            seen, _, done, _, info = env.step(seen["action_mask"].argmax())
        (episode,) = env.create_dataset("uno-v0")
        assert info["points"]
        assert episode.infos["points"].tolist() == [0] * len(episode) + [info["points"]]
        assert np.array_equal(episode.infos["action_mask"], episode.observations["action_mask"])

    def test_the_example_keeps_a_dataset_and_never_replaces_one(self, tmp_path):
        import minari

        flags = "--teacher", "simple", "--record", "10", "--games", "20", "--folder", str(tmp_path)
        assert "it copies" in output_of("behaviour_cloning.py", *flags)
        assert "already has" in output_of("behaviour_cloning.py", *flags, status=2)
        dataset = minari.load_dataset("crazy-eights-v0")
        assert dataset.recover_environment().observation_space == dataset.observation_space
        assert 10 < len(dataset) <= 20
        for episode in dataset:
            assert episode.observations["action_mask"][range(len(episode)), episode.actions].all()
            assert episode.terminations.tolist() == [False] * (len(episode) - 1) + [True]

    def test_the_example_records_agents_of_either_kind(self, monkeypatch):
        class Lowest:
            def choose(self, view):
                return view.with_call(min(view.legal_actions()))

        class LowestInBatch:
            def choose_batch(self, turns):
                return turns.masks.argmax(axis=1)

        monkeypatch.syspath_prepend(ROOT / "examples")
        episodes_of = runpy.run_path(str(ROOT / "examples/behaviour_cloning.py"))["episodes_of"]
        for agent in Lowest(), LowestInBatch():
            episodes = list(episodes_of(agent, 20))
            assert len(episodes) > 20
            for each in episodes:
                assert each.actions == np.argmax(each.observations["action_mask"], 1)[:-1].tolist()
