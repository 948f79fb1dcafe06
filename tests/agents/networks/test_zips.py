"""Zips as files: those with the spaces of `v0`, and what is refused or never run."""

import base64
import io
import json
import pickle
import random
import warnings
import zipfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

import wildsuit
from wildsuit.agents.networks.tensor_file import MAX_BYTES

UNO = "wildsuit/Uno-v1"


def with_v0_spaces(**keywords):
    """An environment that is only good for making a model such as the releases stored."""
    env = gymnasium.Wrapper(gymnasium.make(UNO, observation="v0", **keywords))
    actions = 67 if "crazy" in keywords.get("game", "") else 79
    env.action_space = gymnasium.spaces.Discrete(actions)
    return env


class LeavesAMark:
    """Unpickling this makes a file."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return Path.touch, (self.file,)


def saved(file, env=None, **policy):
    env = env or with_v0_spaces()
    model = MaskablePPO("MlpPolicy", env, policy_kwargs=policy, seed=0)
    model.save(file)
    return model


def repacked(file, **changes):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members |= {name.replace("_", "."): data for name, data in changes.items()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            if data is not None:
                archive.writestr(name, data)
    return file


def torch_bytes(value):
    stream = io.BytesIO()
    torch.save(value, stream)
    return stream.getvalue()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.zip"


def test_it_trains_in_subprocesses(file):
    # The module's name before the id makes each worker import it.
    make = partial(gymnasium.make, f"wildsuit:{UNO}", illegal="raise")
    env = make_vec_env(make, 2, seed=0, vec_env_cls=SubprocVecEnv)
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1).learn(128)
    finally:
        env.close()
    assert len(model.ep_info_buffer) > 0
    model.save(file)
    assert wildsuit.evaluate(file, "random", "uno", games=20).games == 20


@pytest.mark.parametrize(
    ("game", "policy"),
    [
        ({"game": "crazy-eights"}, {}),
        ({"game": "uno", "players": 4}, {"activation_fn": torch.nn.ReLU, "net_arch": [100] * 8}),
        ({"game": "crazy-eights-classic"}, {"net_arch": {"pi": [], "vf": [8]}}),
        ({"game": "uno-classic"}, {"activation_fn": torch.nn.GELU}),
    ],
)
def test_a_v0_zip_makes_the_moves_that_its_model_predicts(file, game, policy):
    model = saved(file, with_v0_spaces(**game), **policy)
    with warnings.catch_warnings(action="error"):
        agent = wildsuit.load_agent(file, **game)
    tables = wildsuit.make_tables(tables=32, seed=0, **game)
    turns = tables.reset()
    for _ in range(10):
        masks = turns.masks[:, : model.action_space.n]
        actions, _ = model.predict(turns.observe("v0"), action_masks=masks, deterministic=True)
        assert agent.choose_batch(turns).tolist() == actions.tolist()
        turns = tables.step(actions)


def test_a_v0_zip_tells_its_deck_and_table_size(file):
    saved(file)
    with pytest.raises(ValueError, match="trained for UNO and cannot play crazy-eights"):
        wildsuit.load_agent(file, "crazy-eights")
    with pytest.warns(wildsuit.RulesWarning, match=r"rules: players=2 \(here 3\)$"):
        wildsuit.load_agent(file, "uno", players=3, stacking=True)


def test_no_pickle_in_the_zip_is_run(file, tmp_path):
    mark = tmp_path / "mark"
    saved(file)
    data = json.loads(zipfile.ZipFile(file).read("data"))
    marking = {":serialized:": base64.b64encode(pickle.dumps(LeavesAMark(mark))).decode()}
    repacked(file, data=json.dumps(data | {"policy_kwargs": marking, "lr_schedule": marking}))
    wildsuit.load_agent(file, "uno")
    with pytest.raises(ValueError, match="more than weights"):
        wildsuit.load_agent(repacked(file, policy_pth=torch_bytes(LeavesAMark(mark))), "uno")
    assert not mark.exists()

    with pytest.raises(Exception):  # noqa: B017 (whatever it raises, SB3 has run the pickle)
        MaskablePPO.load(file)
    assert mark.exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": None}, "has no data"),
        ({"data": "{"}, "not JSON"),
        ({"data": "[]"}, "no policy_kwargs"),
        ({"data": "[" * 200_000}, "nested too deeply"),
        ({"data": '{"policy_kwargs": {"activation_fn": "GELU"}}'}, "custom activation"),
        (
            {"data": '{"policy_kwargs": {"features_extractor_class": "Mine"}}'},
            "custom features extractor",
        ),
        ({"policy_pth": None}, "has no policy.pth"),
        ({"policy_pth": "text"}, "not a Stable-Baselines3 zip"),
        ({"policy_pth": torch_bytes([1])}, "not a table of tensors"),
        ({"policy_pth": torch_bytes({"a": torch.zeros(1).expand(10**10)})}, "exceed the limit"),
        (
            {"policy_pth": torch_bytes({"a": torch.eye(2).to_sparse()})},
            "not a Stable-Baselines3 zip",
        ),
        (
            {"policy_pth": torch_bytes({"action_net.bias": torch.zeros(1)})},
            "do not fit.*Missing key",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_zip_with_something_else_in_it_is_refused(file, changes, cause):
    saved(file)
    with pytest.raises(ValueError, match=f"model.zip.*{cause}"):
        wildsuit.load_agent(repacked(file, **changes), "uno")


def test_a_zip_that_unpacks_too_large_is_refused(file):
    saved(file)
    with pytest.raises(ValueError, match="more than the limit"):
        wildsuit.load_agent(repacked(file, padding=bytes(MAX_BYTES)), "uno")


def test_a_model_with_nans_is_refused(file):
    model = saved(file)
    model.policy.action_net.bias.data[0] = np.nan
    model.save(file)
    with pytest.raises(ValueError, match="NaN"):
        wildsuit.load_agent(file, "uno")


def test_a_cut_or_damaged_zip_loads_or_is_refused(file):
    saved(file, net_arch=[2])
    rng, whole, refused = random.Random(0), file.read_bytes(), 0
    weights = zipfile.ZipFile(file).read("policy.pth")

    def damaged(data):
        place = rng.randrange(rng.choice([1500, len(data)]))
        return data[:place] + rng.choice([b"", rng.randbytes(1) + data[place + 1 :]])

    for _ in range(100):
        file.write_bytes(whole)
        if rng.random() < 0.3:
            file.write_bytes(damaged(whole))
        else:  # Packed afresh, so that no checksum gives it away.
            repacked(file, policy_pth=damaged(weights))
        try:
            wildsuit.load_agent(file, "uno")
        except ValueError as error:
            refused += "model.zip" in str(error)
    assert refused > 30
