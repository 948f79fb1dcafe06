"""Networks play as they did in the releases. make.py tells how the data was made."""

import json

import numpy as np
import pytest
from fixed_networks import DATA, NETWORKS, answers, expert_guided_by, stock_moves
from stored_players import MODELS, PLAYERS, TABLES, features_at, played, predicted

import wildsuit

POSITIONS = json.loads((DATA / "positions.json").read_text())
STOCK_MOVES = json.loads((DATA / "eda58fc-stock.json").read_text())
E10E8BD = dict(np.load(DATA / "e10e8bd.npz"))


def assert_as_in_e10e8bd(case, found):
    released = {n.split(": ")[1]: each for n, each in E10E8BD.items() if n.startswith(f"{case}: ")}
    assert found.keys() == released.keys()
    for part in released:  # Moves are small whole numbers, so they have to be equal.
        np.testing.assert_allclose(found[part], released[part], 1e-4, 1e-5, err_msg=part)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_run_of_eda58fc_sees_and_answers_the_same(name):
    found = answers(name)
    with np.load(DATA / f"{name}.npz") as released:
        for part in ("features", "probabilities", "values"):
            np.testing.assert_allclose(found[part], released[part], 1e-4, 1e-5, err_msg=part)
        for part in ("predicted", "moves_of_safetensors", "moves_of_zip"):
            assert found[part].tolist() == released[part].tolist(), part


@pytest.mark.parametrize("file", STOCK_MOVES)
def test_a_stock_model_of_eda58fc_makes_the_same_moves(file):
    assert stock_moves(file) == STOCK_MOVES[file]


@pytest.mark.parametrize(("name", "table"), [(n, table) for n in PLAYERS for table in PLAYERS[n]])
def test_an_agent_plays_and_rates_as_in_e10e8bd(name, table):
    assert_as_in_e10e8bd(f"{name} at {table}", played(name, table))


@pytest.mark.parametrize("name", MODELS)
def test_sb3_opens_a_zip_and_predicts_as_in_e10e8bd(name):
    assert_as_in_e10e8bd(f"{name} in SB3", predicted(name))


def test_every_feature_varies_at_these_tables_and_has_the_mean_that_it_had():
    rows = {table: features_at(table) for table in TABLES}
    spread = np.ptp(np.concatenate(list(rows.values())), axis=0)
    assert np.flatnonzero(spread == 0).tolist() == []
    assert_as_in_e10e8bd("features", {table: rows[table].mean(0, dtype=float) for table in rows})


@pytest.mark.parametrize("case", POSITIONS, ids=lambda case: case["position"]["hand"])
def test_the_search_improves_on_its_networks_first_choice(case):
    name = case["network"]
    view = wildsuit.position(**case["position"], **NETWORKS[name])
    network = wildsuit.load_agent(DATA / f"{name}.safetensors", **NETWORKS[name])
    assert network.choose(view) == case["first_choice"]
    for seed in range(2):
        assert expert_guided_by(name, seed).choose(view) in case["better"]
