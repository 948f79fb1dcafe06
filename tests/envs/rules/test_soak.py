"""A short run of benchmarks/soak_engine.py, and proof that its checks can fail."""

import pytest
from engine_invariants import Fault, find_fault
from helpers import play, stacked
from soak_engine import PHASES, bounds_of, soak

from wildsuit import Game
from wildsuit.envs.engine import single
from wildsuit.envs.engine.state import PROVED


def fault_in(game):
    return Fault(find_fault(*game.table, bounds_of(game.rules))).name


def test_a_short_soak_finds_no_fault():
    played = soak(300_000, seed=1, moves_per_mix=1000)
    assert played["mixes"] > 200
    assert all(played[phase] > 0 for phase in PHASES), played


@pytest.mark.parametrize(
    ("part", "field", "value", "fault"),
    [
        ("secrets", "stock", 0, "CARDS_NOT_CONSERVED"),
        ("public", "discard_size", 2, "SIZES_MISCOUNTED"),
        ("public", "stock_source", (1, 0, 0, 0), "STOCK_NOT_FROM_ITS_SHUFFLE"),
        ("public", "pending", 2, "TURN_IMPOSSIBLE"),
        ("public", "skips", 1, "EFFECT_LEFT_OVER"),
        ("public", "exposed", 1, "EFFECT_LEFT_OVER"),
        ("public", "clues", (0, 9, 0, 0, 0, 0), "CLUES_EXCEED_THE_HAND"),
        ("public", "passes", 3, "OBSERVATION_OUT_OF_BOUNDS"),
        ("public", "kept", 250, "OBSERVATION_OUT_OF_BOUNDS"),
        ("public", "winner", 0, "SCORE_WRONG"),
    ],
)
def test_a_damaged_table_is_noticed(part, field, value, fault):
    game = Game("uno", seed=0)
    game.table.record[0][part][field] = value
    assert fault_in(game) == fault


def test_a_false_proof_is_noticed():
    game = play(stacked("crazy-eights", ["3C 5C", "6D 7D"], "4H", "9C"), "draw")
    assert fault_in(game) == "NONE"
    game.table.public["clues"][0]["lacks"][PROVED] |= 0b10100  # 3C and 5C.
    assert fault_in(game) == "PROVED_CLUE_FALSE"


def test_a_false_memory_is_noticed():
    game = play(stacked("uno-party", ["r7 r1 r2", "b1 b2 b3"], "r5"), "r7")
    assert fault_in(game) == "NONE"
    game.table.known[0]["held_by"][1]["twos"] = game.table.known[0]["held_by"][1]["ones"]
    assert fault_in(game) == "KNOWN_CARD_NOT_HELD"


def test_the_tests_run_with_bounds_checks_deep_in_the_engine():
    with pytest.raises(IndexError):
        single.play(*Game("uno", seed=0).table, 1000, False)
