"""The same seeds and weights give what release 0.1.0 gave. make.py tells how the data was made."""

import json

import numpy as np
import pytest
from fixed_networks import DATA, NETWORKS, answers, expert_guided_by
from playthroughs import PLAYTHROUGHS

import wildsuit

RELEASED = json.loads((DATA / "playthroughs.json").read_text())
POSITIONS = json.loads((DATA / "positions.json").read_text())


@pytest.mark.parametrize("name", RELEASED | PLAYTHROUGHS)
def test_seeded_play_is_as_released(name):
    assert PLAYTHROUGHS[name]() == RELEASED[name]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_released_network_sees_and_answers_the_same(name):
    found = answers(name)
    with np.load(DATA / f"{name}.npz") as released:
        for part in ("features", "probabilities", "values"):
            np.testing.assert_allclose(found[part], released[part], 1e-4, 1e-5, err_msg=part)
        for part in ("predicted", "moves_of_safetensors", "moves_of_zip"):
            assert found[part].tolist() == released[part].tolist(), part


def test_the_stored_features_leave_no_column_untried():
    features = np.concatenate([np.load(DATA / f"{name}.npz")["features"] for name in NETWORKS])
    assert np.flatnonzero(~features.any(axis=0)).tolist() == []


@pytest.mark.parametrize("case", POSITIONS, ids=lambda case: case["position"]["hand"])
def test_the_search_improves_on_its_networks_first_choice(case):
    name = case["network"]
    view = wildsuit.position(**case["position"], **NETWORKS[name])
    network = wildsuit.load_agent(DATA / f"{name}.safetensors", **NETWORKS[name])
    assert network.choose(view) == case["first_choice"]
    for seed in range(2):
        assert expert_guided_by(name, seed).choose(view) in case["better"]
