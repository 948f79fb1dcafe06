"""With `NUMBA_DISABLE_JIT=1` the engine is plain Python, and does what its machine code does."""

import json
import os
import random
import subprocess
import sys
import zlib

import numpy as np
import pytest
from helpers import ROOT, random_actions, random_move, random_rules

import wildsuit

CARD_KINDS = ("v0", "summary", "compact", "history")


def checksum(observation):
    parts = observation.values() if isinstance(observation, dict) else [observation]
    return [zlib.crc32((part + 0).tobytes()) for part in parts]  # -0.0 is 0.0.


def games():
    rng = random.Random(0)
    for seed in range(20):
        game = wildsuit.Game(random_rules(rng), seed=seed)
        while not game.over and game.move_count < 25:
            yield repr(game.play(random_move(game, rng, miscalls=0.1)))
        view = game.view(0)
        yield game.points, [checksum(view.observation(kind)) for kind in CARD_KINDS]


def scripted_agents():
    for agent, game in (("heuristic", "uno-party"), ("simple", "pesten"), ("beginner", "uno")):
        result = wildsuit.evaluate(agent, "random", game, games=4, seed=1, max_moves=40)
        yield result.moves, result.points


def environments():
    import gymnasium

    rng = np.random.default_rng(2)
    env = gymnasium.make("wildsuit/Uno-v1", opponent="heuristic", hand_size=2)
    _, info = env.reset(seed=2)
    for _ in range(30):
        observation, reward, done, _, info = env.step(random_actions(info["action_mask"], rng))
        yield checksum(observation), reward
        info = env.reset()[1] if done else info
    tables = wildsuit.make_tables("mau-mau", 3, seed=2, hand_size=2, copy=False)
    turns = tables.reset()
    for _ in range(30):
        turns = tables.step(random_actions(turns.masks, rng))
        yield checksum(turns.observations), turns.rewards.tolist(), turns.keys.tolist()


def interpreted(*arguments, typed=""):
    paths = os.pathsep.join(map(str, (ROOT, ROOT / "tests")))
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": paths}
    command = [sys.executable, "-W", "error::RuntimeWarning", *arguments]
    return subprocess.run(command, env=variables, input=typed, capture_output=True, text=True)


@pytest.mark.parametrize("work", [games, scripted_agents, environments])
def test_it_gives_what_the_machine_code_gives(work):
    done = interpreted(__file__, work.__name__)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads(json.dumps(list(work())))


def test_a_debugger_stops_in_the_rules_and_shows_the_table():
    script = "import pdb, wildsuit; game = wildsuit.Game(seed=0, hand_size=6);"
    script += "pdb.Pdb(skip=['*.interpreted']).runcall(game.play, game.legal_moves()[0])"
    typed = "break single.step\ncontinue\np table.public\ncontinue\n"
    done = interpreted("-c", script, typed=typed)
    assert done.returncode == 0, done.stderr
    assert ")step()" in done.stdout and "hand_sizes=[6, 6, 0," in done.stdout


@pytest.mark.parametrize("agent", ["trained", "expert"])
def test_what_needs_machine_code_says_so(agent):
    done = interpreted("-m", "wildsuit", "eval", agent, "random", "--games", "2", "--seed", "0")
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert "unset NUMBA_DISABLE_JIT" in done.stderr.splitlines()[-1]  # Progress may come first.


if __name__ == "__main__":
    print(json.dumps(list(globals()[sys.argv[1]]())))
