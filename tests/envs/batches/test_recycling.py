"""Memory is used again only once its user has let go of it."""

import pickle

import numpy as np
import pytest
import torch

from wildsuit import make_rules, make_tables
from wildsuit.envs.batches.recycling import new_arrays


def as_tensor(array):
    return torch.from_numpy(array)[1:]


@pytest.mark.parametrize(
    "keep", [np.asarray, lambda rows: rows[3, 5:].view(np.uint8), memoryview, as_tensor]
)
def test_memory_is_the_users_for_as_long_as_any_part_of_it_is_kept(keep):
    new = new_arrays((64, 1024), np.float32)
    first = new()
    address, kept = first.ctypes.data, keep(first)
    del first
    assert address not in [new().ctypes.data for _ in range(3)]
    del kept
    assert new().ctypes.data == address
    assert len(pickle.dumps(new)) < 1000


def test_an_edit_to_an_array_that_was_dropped_shows_in_no_later_one():
    mix = [make_rules("uno", players=players) for players in (2, 3)]
    edited, untouched = (make_tables(mix, 512, seed=0) for _ in range(2))
    ours, kept = edited.reset(), [untouched.reset()]
    for _ in range(4):
        actions = ours.masks.argmax(1)
        ours.observations[:], ours.masks[:] = 7, 7
        ours = edited.step(actions)
        kept.append(untouched.step(actions))
        assert np.array_equal(ours.observations, kept[-1].observations)
        assert np.array_equal(ours.masks, kept[-1].masks)
