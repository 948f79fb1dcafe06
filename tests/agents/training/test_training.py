"""Training from Python: what a run learns, what it leaves, and how it stops and goes on."""

import dataclasses
import errno
import json
import os
import random
import shutil
import signal
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np
import pytest
import torch
from filelock import FileLock
from helpers import FORMATS
from numba.core import event
from safetensors.numpy import load_file
from sb3_contrib import MaskablePPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from threadpoolctl import threadpool_info

import wildsuit
from wildsuit import make_rules
from wildsuit.agents.loader import load_agent, load_bot
from wildsuit.agents.networks.shipped import shipped_bot
from wildsuit.agents.training import ppo, trainer
from wildsuit.agents.training.run import Run
from wildsuit.agents.training.run_folder import CHECKPOINT_FILE, Checkpoint, Validation
from wildsuit.agents.training.settings import Budget, Settings
from wildsuit.agents.training.trainer import Trainer

SMALL = {"tables": 64, "rollout": 4, "width": 16}
UPDATE = 64 * 4  # Steps.


def new_run(folder, game="crazy-eights", **settings):
    return Run.create(folder, make_rules(game), Settings(**SMALL | settings))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[a-z]*.*")}


def same_tensors(one, other):
    return one.keys() == other.keys() and all(np.array_equal(one[n], other[n]) for n in one)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A self-play run that tests only read."""
    run = new_run(tmp_path_factory.mktemp("run"), "uno", opponent="self")
    run.train(Budget(steps=96 * UPDATE))
    return run


@pytest.fixture
def run(finished, tmp_path):
    """A copy of it, to change."""
    return Run.resume(shutil.copytree(finished.folder, tmp_path / "run"))


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize(("game", "reward"), [("crazy-eights", "points"), ("uno", "win")])
def test_a_short_run_learns_to_beat_random(tmp_path, game, reward):
    run = Run.create(tmp_path, make_rules(game), Settings(reward=reward, tables=512))
    run.train(Budget(steps=100_000))
    result = wildsuit.evaluate(tmp_path, "random", game, games=4000, seed=0)
    assert result.win_rate_ci[0] > (0.6 if game == "crazy-eights" else 0.53)


@pytest.mark.usefixtures("no_pictures")
def test_where_drawing_is_free_a_run_wins_games_to_learn_from(tmp_path):
    run, seen = Run.create(tmp_path, make_rules("uno-classic"), Settings(reward="win")), []
    run.train(Budget(steps=40_000), seen.append)
    assert seen[-1].win_rate > 0.1


def test_a_run_leaves_its_settings_logs_and_curve(finished):
    stored = json.loads((finished.folder / "run.json").read_text())
    assert Settings(**stored["settings"]) == finished.settings
    assert stored["versions"]["wildsuit"] == wildsuit.__version__
    assert (finished.folder / "curve.png").read_bytes().startswith(b"\x89PNG")
    rows = np.genfromtxt(finished.folder / "curve.csv", delimiter=",", names=True, ndmin=1)
    assert rows["steps"].tolist() == [each.steps for each in finished.state.history]
    assert (rows["win_rate_low"] < rows["win_rate"]).all() and (rows["games"] >= 100).all()

    log = EventAccumulator(str(finished.folder / "tensorboard")).Reload()
    wanted = {"train/approx_kl", "train/entropy_loss", "train/explained_variance", "rollout/points"}
    assert wanted <= set(log.Tags()["scalars"])
    logged = {event.step: event.value for event in log.Scalars("validation/win_rate")}
    assert logged == pytest.approx({each.steps: each.win_rate for each in finished.state.history})
    assert max(logged) == finished.steps == 96 * UPDATE


def test_the_zip_is_a_real_maskable_ppo_that_plays_as_the_bot_does(finished):
    env = wildsuit.make_sb3_vec_env("wildsuit/Uno-v1", 64, seed=0)
    model = MaskablePPO.load(finished.folder / "model.zip", env)
    assert model.num_timesteps == finished.steps
    bots = [load_agent(finished.folder / n, "uno") for n in ("latest.safetensors", "model.zip")]
    observations = env.reset()
    for _ in range(10):
        actions, _ = model.predict(observations, deterministic=True)
        for bot in bots:
            moves = [bot.choose(env.batch.view(table)).removesuffix(" uno") for table in range(64)]
            # Moves that it cannot tell apart, such as two suits that it lacks, may go either way.
            assert np.mean([env.action_names[a] for a in actions] == np.array(moves)) > 0.9
        observations, *_ = env.step(actions)

    before = model.policy.layers[0].weight.detach().clone()
    model.learn(UPDATE)
    moved = (model.policy.layers[0].weight - before).abs().max()
    assert 0 < moved < 1.5 * SMALL["rollout"] * model.learning_rate  # As from a sound Adam.


@pytest.mark.usefixtures("no_pictures")
def test_a_seed_repeats_a_run_and_no_global_state_is_touched(tmp_path):
    def global_state():
        randoms = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state()
        threads = torch.get_num_threads(), threadpool_info()
        return *map(str, randoms), threads, signal.getsignal(signal.SIGINT)

    before, weights = global_state(), []
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        run = new_run(tmp_path / name, seed=seed, opponent="self")
        run.train(Budget(steps=4 * UPDATE))
        weights.append(run.state.tensors)
    assert same_tensors(weights[0], weights[1])
    assert not same_tensors(weights[0], weights[2])
    assert global_state() == before


def test_the_bot_is_an_average_that_trails_the_latest_weights(run):
    def weights(name):
        return load_bot(run.folder / f"{name}.safetensors").layers[0][0]

    before = weights("bot")
    run.train(Budget(steps=UPDATE))
    share = 1 / (97 * ppo.AVERAGED_SHARE)
    assert not np.allclose(weights("bot"), weights("latest"))
    np.testing.assert_allclose(weights("bot"), before + share * (weights("latest") - before), 1e-4)


def test_resuming_restores_the_weights_their_average_and_the_optimiser(finished, run):
    learner, saved = Trainer(run).learner, finished.state.tensors
    restored = learner.latest.tensors() | learner.average.tensors("average.")
    assert same_tensors(restored | learner.optimiser.state(), saved)
    assert np.array_equal(learner.optimiser.narrowed(slice(None))[0][0], saved["layers.0.weight"])

    run.train(Budget(steps=UPDATE))
    assert run.steps == finished.steps + UPDATE
    assert 0 < run.state.tensors["adam.1.step"] - saved["adam.1.step"] <= SMALL["rollout"]
    assert run.state.history[:-1] == finished.state.history


def test_a_resumed_run_gets_new_deals(run, tmp_path):
    first = Run.create(tmp_path / "again", run.rules, run.settings)
    batches = [Trainer(each).learner.tables.batches[0][0] for each in (first, run)]
    keys = [set(batch.episodes["deal_key"]) for batch in batches]
    assert not keys[0] & keys[1]


@pytest.mark.usefixtures("no_pictures")
def test_a_run_starts_from_a_bot_and_objects_train_as_their_names_do(finished, tmp_path):
    named = new_run(tmp_path / "a", "uno", opponent="simple", start_from=str(finished.folder))
    objects = load_agent("simple", "uno"), load_bot(finished.folder)
    given = Run.create(tmp_path / "b", named.rules, Settings(**SMALL), *objects)
    assert same_tensors(Trainer(named).learner.latest.tensors(), objects[1].tensors())
    for run in (named, given):
        run.train(Budget(steps=2 * UPDATE))
    assert same_tensors(named.state.tensors, given.state.tensors)
    with pytest.raises(ValueError, match=r"object 'simple'.*set run\.opponent"):
        Run.resume(given.folder).train(Budget(steps=1))
    Run.create(tmp_path / "c", named.rules, Settings(**SMALL), start=objects[1])
    with pytest.raises(ValueError, match=r"set run\.start"):
        Run.resume(tmp_path / "c").train(Budget(steps=1))


@pytest.mark.usefixtures("no_pictures", "doubles_by_default")
def test_torchs_default_type_does_not_matter(run):
    run.train(Budget(steps=UPDATE))
    assert_the_zip_predicts_from_summary(run)


@pytest.mark.usefixtures("no_pictures")
def test_compiling_does_not_count_against_the_minutes(tmp_path, monkeypatch):
    now = SimpleNamespace(monotonic=lambda: now.seconds, seconds=0)
    monkeypatch.setattr(trainer, "time", now)
    monkeypatch.setattr(event, "timer", now.monotonic)

    class SlowCompiler(event.RecordingListener):
        def on_start(self, _event):
            now.seconds += 100

    def compile_and_wait(_progress):
        with event.install_listener("numba:compile", SlowCompiler()):
            numba.njit(lambda: 0)()
        now.seconds += 20

    run = new_run(tmp_path)
    run.train(Budget(minutes=1), compile_and_wait)
    assert (run.steps, run.seconds) == (4 * UPDATE, 60) and now.seconds > 400


def test_numpys_numbers_and_truths_are_stored_as_pythons(tmp_path):
    rules = make_rules(stacking=np.True_)
    settings = Settings(seed=np.int64(1), width=np.int64(4), entropy=np.float32(0.5))
    Run.create(tmp_path, rules, settings)
    resumed = Run.resume(tmp_path)
    assert (resumed.rules, resumed.settings) == (rules, settings)


def test_a_curve_takes_any_title():
    assert trainer.draw_curve([], "against \udcff $[red]", 2).startswith(b"\x89PNG")


def test_a_folder_with_anything_in_it_is_never_overwritten(run, tmp_path):
    before = contents(run.folder)
    with pytest.raises(ValueError, match="holds a run"):
        new_run(run.folder)
    assert contents(run.folder) == before
    with pytest.raises(ValueError, match="not empty"):
        new_run(tmp_path)


def test_of_two_runs_started_together_only_one_gets_the_folder(tmp_path, monkeypatch):
    def let_the_other_in(*_):
        monkeypatch.undo()
        new_run(tmp_path, seed=1)

    monkeypatch.setattr("wildsuit.agents.training.run.check_usable", let_the_other_in)
    with pytest.raises(ValueError, match="holds a run"):
        new_run(tmp_path, seed=2)
    assert Run.resume(tmp_path).settings.seed == 1


def test_a_run_is_trained_by_one_process_at_a_time(run):
    with FileLock(run.folder / ".lock"), pytest.raises(ValueError, match="another process"):
        run.train(Budget(steps=1))


@pytest.mark.usefixtures("no_pictures")
def test_training_goes_on_from_what_another_process_saved(run):
    steps = run.steps
    Run.resume(run.folder).train(Budget(steps=UPDATE))
    run.train(Budget(steps=UPDATE))
    assert run.steps == steps + 2 * UPDATE


def test_ctrl_c_saves_everything_and_is_then_raised(tmp_path):
    def press(progress):
        if progress.steps == 3 * UPDATE:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        new_run(tmp_path).train(Budget(minutes=10), press)
    assert Run.resume(tmp_path).steps == 3 * UPDATE
    assert {"bot.safetensors", "model.zip", "curve.png"} <= set(contents(tmp_path))


def test_a_second_ctrl_c_stops_at_once_and_keeps_the_last_checkpoint(run):
    def press_twice(_progress):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    before, steps = contents(run.folder), run.steps
    with pytest.raises(KeyboardInterrupt):
        run.train(Budget(minutes=10), press_twice)
    assert (contents(run.folder), run.steps) == (before, steps)


@pytest.mark.usefixtures("no_pictures")
def test_training_works_outside_the_main_thread(tmp_path):
    run = new_run(tmp_path)
    thread = threading.Thread(target=run.train, args=[Budget(minutes=1e-9)])
    thread.start()
    thread.join()
    assert run.steps == UPDATE


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("room", range(5))
def test_a_disk_that_fills_at_any_file_leaves_the_rest_whole(run, monkeypatch, room):
    writes = iter(range(room))

    def sync(_file):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(run.folder)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(os, "fsync", sync)
        run.train(Budget(steps=UPDATE))
    after = contents(run.folder)
    assert before.keys() == after.keys() and not any(run.folder.glob(".*.tmp"))
    assert sum(before[name] != after[name] for name in before) <= room
    assert Run.resume(run.folder).steps == run.steps
    run.train(Budget(steps=UPDATE))


def test_a_long_history_never_outgrows_the_checkpoint(tmp_path):
    history = [Validation(step * 10**9, step / 3, 1 / 3, 1 / 7) for step in range(20_000)]
    Checkpoint(1, 1.0, history).save(tmp_path / "file")
    kept = Checkpoint.load(tmp_path / "file").history
    assert kept[-1] == history[-1] and kept[0] in history[:20]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("adam.0.exp_avg", np.zeros(3, np.float32), "optimiser's state does not fit"),
        ("adam.1.step", None, "optimiser's state does not fit"),
        ("average.layers.0.weight", None, "is missing"),
        ("average.layers.1.bias", np.zeros(3, np.float32), "wrong shape"),
        ("layers.0.bias", np.full(16, np.nan, np.float32), "NaN"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_left_as_it_is(run, name, value, cause):
    del run.state.tensors[name]
    run.state.tensors |= {} if value is None else {name: value}
    run.state.save(run.folder / CHECKPOINT_FILE)
    before = contents(run.folder)
    with pytest.raises(ValueError, match=f"{CHECKPOINT_FILE}.*{cause}"):
        Run.resume(run.folder).train(Budget(steps=1))
    assert contents(run.folder) == before


def test_a_checkpoint_with_zeroed_bytes_is_refused(run):
    file = run.folder / CHECKPOINT_FILE
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    with pytest.raises(ValueError, match="it is damaged"):
        Run.resume(run.folder)


def test_a_lost_checkpoint_does_not_restart_the_run_over_its_bots(run):
    (run.folder / CHECKPOINT_FILE).unlink()
    with pytest.raises(ValueError, match=CHECKPOINT_FILE):
        Run.resume(run.folder)


def test_any_value_in_the_settings_file_is_accepted_or_refused_in_words(run):
    file = run.folder / "run.json"
    good, refused = file.read_text(), 0
    for part in ("settings", "rules"):
        for name in json.loads(good)[part]:
            for value in (None, True, -1, 1e400, 10**30, "", "\0", [], {"a": []}):
                data = json.loads(good)
                data[part][name] = value
                file.write_text(json.dumps(data))
                refused += 1
                with suppress(ValueError):
                    Run.resume(run.folder)
                    refused -= 1
    assert refused > 200


def test_a_stored_run_never_imports_its_opponent_by_itself(run, tmp_path):
    (tmp_path / "agent.py").write_text("raise SystemExit('it ran')")
    file, code = run.folder / "run.json", f"{tmp_path / 'agent.py'}:Agent"
    file.write_text(file.read_text().replace('"self"', json.dumps(code)))
    with pytest.raises(ValueError, match="never runs code"):
        Run.resume(run.folder)
    assert Run.resume(run.folder, code).settings.opponent == code


def test_the_manual_has_each_setting_with_its_default():
    manual = (Path(__file__).parents[3] / "docs/training.md").read_text("utf-8")
    for setting in dataclasses.fields(Settings):
        assert not setting.metadata or f"| `{setting.name}` | {setting.default} |" in manual


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("name", ["run-v1", "run-v1-default", "run-v2", "run-v2-default", "run-v3"])
def test_a_stored_run_of_each_version_goes_on_from_all_that_it_saved(tmp_path, name):
    run = Run.resume(shutil.copytree(FORMATS / name, tmp_path / "run"))
    stored = json.loads((run.folder / "run.json").read_text())["settings"]
    stored.pop("observation", None)
    stored["threads"] = int(name == "run-v3")  # Before that, 1 was the default and no choice.
    assert stored.items() <= dataclasses.asdict(run.settings).items()

    saved, learner = load_file(run.folder / CHECKPOINT_FILE), Trainer(run).learner
    restored = learner.latest.tensors() | learner.average.tensors("average.")
    for part, tensor in (restored | learner.optimiser.state()).items():
        old = saved.get(part, saved[part.removeprefix("average.")])  # Version 1 has no average.
        if old.ndim == 2:  # Features that it never had get zeros.
            old = np.pad(old, [(0, 0), (0, tensor.shape[1] - old.shape[1])])
        assert np.array_equal(tensor, old)

    steps = run.steps
    run.train(Budget(steps=1))
    assert run.steps == steps + run.settings.tables * run.settings.rollout > steps > 0
    assert_the_zip_predicts_from_summary(run)
    assert load_bot(run.folder).fixed_answers and load_bot(run.folder / "model.zip").fixed_answers
    if "best.layers.0.weight" in saved:
        best = run.folder / "best.safetensors"
        assert load_bot(best).observation == 0
        assert np.array_equal(load_bot(best).layers[0][0][:, :90], saved["best.layers.0.weight"])


def test_only_an_older_run_may_have_the_setting_observation(run):
    file = run.folder / "run.json"
    file.write_text(file.read_text().replace('"mix"', '"observation": "v0", "mix"'))
    with pytest.raises(ValueError, match="unknown setting 'observation'"):
        Run.resume(run.folder)


def assert_the_zip_predicts_from_summary(run):
    env_id = f"wildsuit/{'Uno' if 'uno' in run.rules.game else 'CrazyEights'}-v1"
    env = wildsuit.make_sb3_vec_env(env_id, 4, game=run.rules, seed=0)
    actions, _ = MaskablePPO.load(run.folder / "model.zip", env).predict(env.reset())
    assert env.action_masks()[range(4), actions].all()


@pytest.mark.usefixtures("no_pictures")
def test_the_zip_of_a_mix_plays_the_runs_own_game(tmp_path):
    run = new_run(tmp_path, "uno-party", opponent="self", mix=True)
    run.train(Budget(steps=1))
    assert_the_zip_predicts_from_summary(run)
    assert not load_bot(run.folder).fixed_answers


def test_a_run_begins_as_an_older_bot_was_with_no_weight_for_the_features_that_it_lacks(tmp_path):
    file = FORMATS / "run-v2-default/bot.safetensors"
    run = new_run(tmp_path, start_from=str(file), width=4)
    weight = Trainer(run).learner.latest.layers[0][0]
    assert np.array_equal(weight[:, :90], load_file(file)["layers.0.weight"])
    assert weight.shape[1] > 90 and not weight[:, 90:].any()


def test_a_run_from_trained_takes_its_shape_and_the_settings_left_at_their_defaults(tmp_path):
    rules = make_rules("uno", stacking=True)
    Run.create(tmp_path, rules, Settings(start_from="trained", entropy=0.1))
    settings, width = Run.resume(tmp_path).settings, len(shipped_bot(rules, "points").layers[0][1])
    assert (settings.width, settings.learning_rate, settings.entropy) == (width, 5e-4, 0.1)


@pytest.mark.parametrize("settings", [{"opponent": "simple"}, {"opponent": "self", "target": 100}])
def test_a_mix_refuses_an_opponent_or_a_target(settings):
    with pytest.raises(ValueError, match="a mix is played with opponent=self"):
        Settings(mix=True, **settings)


@pytest.mark.parametrize("version", [2, 3])
def test_a_later_checkpoint_has_its_validations_intervals(version):
    old, new = Checkpoint.load(FORMATS / f"checkpoint-v{version}.safetensors").history
    assert (old.games, old.win_rate_low, new.games) == (None, None, 200)
    assert new.win_rate_low < new.win_rate < new.win_rate_high


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU here")
def test_a_run_moves_from_the_gpu_to_the_cpu(tmp_path):
    run = new_run(tmp_path, device="cuda")
    assert Trainer(run).learner.optimiser.weights.device.type == "cuda"
    run.train(Budget(steps=UPDATE))
    run.settings = Settings(**SMALL)
    run.train(Budget(steps=UPDATE))
    assert run.steps == 2 * UPDATE


@pytest.mark.skipif(os.name != "posix", reason="the soak limits file sizes")
def test_a_killed_run_and_a_full_disk(tmp_path):
    from soak_training import soak

    assert soak(tmp_path / "run", kills=2, full_disks=1, seed=0) > 0
