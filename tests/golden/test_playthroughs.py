"""The same seeds give the games and arrays that the release gave."""

import json

import pytest
from playthroughs import DIGESTS, PLAYTHROUGHS

RELEASED = json.loads(DIGESTS.read_text())


@pytest.mark.parametrize("name", RELEASED | PLAYTHROUGHS)
def test_seeded_play_is_as_released(name):
    assert PLAYTHROUGHS[name]() == RELEASED[name]
