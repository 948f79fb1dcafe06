"""No agent's move depends on what its seat cannot see.

The engine hands compiled agents pointers into the live table, so that is where they are tried.
"""

import copy
import ctypes
import random

import numpy as np
import pytest
from helpers import random_actions, random_rules, scramble

from wildsuit import load_agent, make_rules, make_tables
from wildsuit.agents.spec import BUILT_IN
from wildsuit.envs.agent_api.agent import CompiledAgent
from wildsuit.envs.batches.batch import Entrant
from wildsuit.envs.batches.kernel import RESUME
from wildsuit.envs.engine.episodes import LEARNER
from wildsuit.envs.engine.state import PILE
from wildsuit.envs.rules.rulebook import rulebook

AGENTS = [name for name in BUILT_IN if name not in ("reference", "expert")]
AGENTS += ["expert:simulations=40", "expert:objective=points,simulations=40"]
TABLES = 16


@pytest.fixture(scope="module")
def twins():
    """Pairs of batches in mid-game, which look alike to the seats that are to move."""
    rng, pairs = random.Random(1), []
    presets = map(make_rules, ("uno", "crazy-eights", "uno-official", "uno-party") * 2)
    for seed, rules in enumerate([*presets, *(random_rules(rng) for _ in range(12))]):
        tables = make_tables(rules, TABLES, seed=seed, skip_forced=True)
        turns = tables.reset()
        for _ in range(rng.randrange(20)):
            turns = tables.step(random_actions(turns.masks, np.random.default_rng(seed)))
        twin = copy.deepcopy(tables.batch)
        twin.episodes["deal_key"] = twin.episodes["deal_stream"] = rng.getrandbits(63)
        for n, seat in enumerate(turns.seats.tolist()):
            table = twin.episodes[n]["table"]
            scramble(rules, table, twin.events[n, : table["log"]["size"]], twin.known[n], seat, rng)
        pairs.append((tables.batch, twin))
    return pairs


def next_moves(batch, agent):
    """Give the agent each mover's seat, let the kernel play on, and read its move from the log."""
    batch = copy.deepcopy(batch)
    batch.seat_agents([LEARNER], [Entrant("agent", agent)])
    batch.episodes["policies"][batch.every_table, batch.seats()] = batch.setup["opponents"][0]
    batch.episodes["decided"], batch.setup["deals_again"] = True, False
    logged = batch.episodes["table"]["log"]["size"].copy()
    batch.run(np.full(TABLES, RESUME))
    assert (batch.episodes["table"]["log"]["size"] > logged).all()
    return batch.events[batch.every_table, logged]


def changed_moves(twins, make_agent):
    assert sum((batch.masks().sum(axis=1) > 1).sum() for batch, _ in twins) > 200
    moves = [[next_moves(batch, make_agent(batch.rules)) for batch in pair] for pair in twins]
    return sum((one != other).sum() for one, other in moves)


@pytest.mark.parametrize("name", AGENTS)
def test_no_move_depends_on_what_the_seat_cannot_see(name, twins):
    assert changed_moves(twins, lambda rules: load_agent(name, rules)) == 0


class Reader(CompiledAgent):
    """Chooses by the hand that lies so many places after its own in memory."""

    def __init__(self, rules, places):
        book = rulebook(rules)[0]

        def policy(_rules, _public, hand, _known, legal, _key, _settings):
            cards = ctypes.c_int64.from_address(hand + places * PILE.itemsize).value
            options = [option for option in range(63) if legal >> option & 1]
            option = options[cards.bit_length() % len(options)]
            variants = int(book["move_sets"][option])
            return int(book["move_of"][option]) + variants.bit_length() - 1

        super().__init__("reader", ctypes.CFUNCTYPE(*[ctypes.c_int64] * 8)(policy))

    def policy(self):
        return ctypes.cast(self.function, ctypes.c_void_p).value, 0, 0, True


def test_an_agent_that_reads_past_its_hand_is_found_out(twins):
    assert changed_moves(twins, lambda rules: Reader(rules, 0)) == 0
    assert changed_moves(twins, lambda rules: Reader(rules, -1)) > 20
