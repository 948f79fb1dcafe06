"""A short run of benchmarks/soak_engine.py, and proof that its checks can fail."""

import pytest
from engine_invariants import Fault, find_fault
from soak_engine import soak

from wildsuit import Game
from wildsuit.envs.engine import single
from wildsuit.envs.observations.spaces import observation_space
from wildsuit.envs.rules.rulebook import rulebook


def test_a_short_soak_finds_no_fault():
    played = soak(300_000, seed=1, moves_per_mix=1000)
    assert played["mixes"] > 200


@pytest.mark.parametrize(
    ("part", "field", "value", "fault"),
    [
        ("secrets", "stock", 0, "CARDS_NOT_CONSERVED"),
        ("public", "discard_size", 2, "SIZES_MISCOUNTED"),
        ("public", "stock_source", (1, 0, 0, 0), "STOCK_NOT_FROM_ITS_SHUFFLE"),
        ("public", "pending", 2, "TURN_IMPOSSIBLE"),
        ("public", "group_sizes", 9, "CLUES_EXCEED_THE_HAND"),
        ("public", "passes", 3, "OBSERVATION_OUT_OF_BOUNDS"),
        ("public", "winner", 0, "SCORE_WRONG"),
    ],
)
def test_a_damaged_table_is_noticed(part, field, value, fault):
    game = Game("uno", seed=0)
    space = observation_space(game.rules)
    game._table[0][part][field] = value
    found = find_fault(rulebook(game.rules), game._table, space.low, space.high)
    assert Fault(found).name == fault


def test_the_tests_run_with_bounds_checks_deep_in_the_engine():
    game = Game("uno", seed=0)
    with pytest.raises(IndexError):
        single.play(rulebook(game.rules), game._table, 100, False)
